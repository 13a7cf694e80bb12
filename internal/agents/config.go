package agents

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

// ConfigName is the project's file, which [ChooseConfig] finds.
const ConfigName = "proctor.yaml"

//go:embed proctor.schema.json
var fileSchema []byte

// A Config is a validated proctor.yaml. The zero Config means that there is no file.
type Config struct {
	path  string
	root  *document.Node
	data  value.Object
	gates []Gate
}

// LoadConfig reads the file at path. Mistakes in it come as a [document.Problems].
func LoadConfig(path string) (*Config, error) {
	content, err := document.Read(path, document.MaxFile)
	if err != nil {
		return nil, err
	}
	return ParseConfig(path, content)
}

// ParseConfig is LoadConfig for content that was read from path before.
func ParseConfig(path string, content []byte) (*Config, error) {
	var problems document.Problems
	root := document.Parse(path, content, &problems)
	if root.IsNull() {
		return &Config{path: path}, problems.Err()
	}
	s, err := schema.Compile(fileSchema)
	if err != nil {
		return nil, err
	}
	data := withoutEmpty(root.AsTyped("body", "command", "env", "headers").Data(), 0)
	for _, v := range s.Validate(data) {
		message := strings.Replace(v.Message, "known argument", "known key", 1)
		if len(v.Path) == 3 && v.Path[0] == "agents" && strings.HasSuffix(message, "known key") {
			message += " (" + suggest.Hint(v.Path[2], slices.Concat(sharedKeys, modelKeys, programKeys)) + ")"
		}
		problems.Add(root.Locate(v.Path...), "%s", message)
	}
	c := &Config{path: path, root: root}
	c.data, _ = data.(value.Object)
	for name := range c.data.Object("agents").All() {
		c.checkAgent(name, &problems)
	}
	c.readGates(&problems)
	return c, problems.Err()
}

// withoutEmpty drops keys with a null value, down to the level of an agent's settings. Deeper nulls are kept, because
// they remove a field from a request's body.
func withoutEmpty(v any, depth int) any {
	o, ok := v.(value.Object)
	if !ok || depth > 2 {
		return v
	}
	var b value.Builder
	for key, item := range o.All() {
		if item != nil {
			b.Add(key, withoutEmpty(item, depth+1))
		}
	}
	return b.Object()
}

var (
	sharedKeys  = []string{"model", "base_url", "api_key_env", "headers", "live"}
	modelKeys   = []string{"system", "temperature", "reasoning_effort", "max_tokens", "images", "body", "retry"}
	programKeys = []string{"command", "url", "preset", "env", "pass_env", "dir"}
	agentName   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)
)

func (c *Config) checkAgent(name string, problems *document.Problems) {
	a := c.data.Object("agents").Object(name)
	if !agentName.MatchString(name) || name == "scripted" || name == "mcp" {
		problems.Add(c.root.Locate("agents", name), "%q cannot name an agent; use letters, digits, _, - and ., and not `scripted` or `mcp`", name)
	}
	foreign, kind := programKeys, "a model"
	if isProgram(a) {
		foreign, kind = modelKeys, "a program"
	} else if !strings.Contains(a.Text("model"), "/") {
		problems.Add(c.root.Locate("agents", name, "model"), "%s needs `model: PROVIDER/MODEL`, or a command, a url or a preset", name)
	}
	for _, key := range foreign {
		if a.Has(key) {
			problems.Add(c.root.Locate("agents", name, key), "%s is %s, which takes no %s", name, kind, key)
		}
	}
	headers := map[string]string{}
	for key := range a.Object("headers").All() {
		if twin, taken := headers[strings.ToLower(key)]; taken {
			problems.Add(c.root.Locate("agents", name, "headers", key), "%q and %q are one header; keep one of the two", twin, key)
		}
		headers[strings.ToLower(key)] = key
	}
	for key, v := range a.Object("retry").All() {
		if text, ok := v.(string); ok && key != "attempts" {
			if d, err := time.ParseDuration(text); err != nil || d <= 0 {
				problems.Add(c.root.Locate("agents", name, "retry", key), "%s must be a duration with its unit, such as 30s", key)
			}
		}
	}
}

func isProgram(a value.Object) bool { return a.Has("command") || a.Has("url") || a.Has("preset") }

// Names lists the named agents.
func (c *Config) Names() []string { return c.data.Object("agents").Keys() }

// Grader returns the spec of the model that grades, or "".
func (c *Config) Grader() string { return c.data.Text("grader") }

// User returns the spec of the model that plays the user, or "".
func (c *Config) User() string { return c.data.Text("user") }

// CacheWriteFactor is how much more than other input both Anthropic and OpenAI
// charge for tokens that are written to a cache.
const CacheWriteFactor = 1.25

// Price returns the price under the first of the names that has one, or nil.
// Cached tokens cost as much as others unless the file says less.
func (c *Config) Price(names ...string) *Price {
	for _, name := range names {
		if p, ok := c.data.Object("prices").Get(name).(value.Object); ok {
			price := &Price{Input: number(p, "input"), Cached: number(p, "input"), Output: number(p, "output")}
			price.CacheWrite = CacheWriteFactor * price.Input
			if p.Has("cache_write") {
				price.CacheWrite = number(p, "cache_write")
			}
			if p.Has("cached") {
				price.Cached = number(p, "cached")
			}
			return price
		}
	}
	return nil
}

func number(o value.Object, key string) float64 {
	n, _ := o.Get(key).(value.Number)
	f, _ := n.Float64() // the schema has seen that it is a number
	return f
}

// Path returns the file that was read, or ConfigName if there was none.
func (c *Config) Path() string { return cmp.Or(c.path, ConfigName) }

// At says where a named agent is defined.
func (c *Config) At(name string) string { return fmt.Sprint(c.root.Locate("agents", name)) }
