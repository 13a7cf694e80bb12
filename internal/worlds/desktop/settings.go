package desktop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// These environment variables apply where a scenario does not choose.
const (
	driverVariable  = "PROCTOR_DESKTOP_DRIVER"
	displayVariable = "PROCTOR_DESKTOP_DISPLAY"
	labVariable     = "PROCTOR_LAB"
)

const (
	privateDisplay = "private"
	ownDisplay     = "own"
	strict         = "strict"
	fingerprint    = "fingerprint"
)

// defaultBudget is how often each action may be used if the scenario lists no actions.
const defaultBudget = 100

const settingsSchema = `{
  "type": "object", "additionalProperties": false,
  "properties": {
    "actions": {"type": "object", "additionalProperties": false, "properties": {
      "list_apps": {"$ref": "#/$defs/budget"}, "observe": {"$ref": "#/$defs/budget"},
      "click_element": {"$ref": "#/$defs/budget"}, "set_value": {"$ref": "#/$defs/budget"}, "wait": {"$ref": "#/$defs/budget"}}},
    "driver": {"type": "string"},
    "display": {"type": "string"},
    "refetch": {"enum": ["strict", "fingerprint"]},
    "occlusion": {"enum": ["refuse", "allow"]},
    "stray_input": {"enum": ["refuse", "abort"]},
    "settle": {"type": ["string", "number"]},
    "quiet": {"type": ["string", "number"]},
    "timeout": {"type": ["string", "number"]},
    "app": {"type": "object", "additionalProperties": false, "required": ["command"], "properties": {
      "command": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/word"}},
      "env": {"type": "object", "additionalProperties": {"$ref": "#/$defs/word"}},
      "windows": {"type": "array", "uniqueItems": true, "items": {"$ref": "#/$defs/word"}}}},
    "watch": {"type": "object", "additionalProperties": {"type": "object", "additionalProperties": false, "minProperties": 1,
      "properties": {"role": {"type": "string"}, "label": {"$ref": "#/$defs/word"}, "nth": {"type": "integer", "minimum": 1}}}}
  },
  "$defs": {"budget": {"type": "integer", "minimum": 0, "maximum": 1000000}, "word": {"type": ["string", "number", "boolean"]}}
}`

var compiledSchema = sync.OnceValue(func() *schema.Schema {
	compiled, err := schema.Compile([]byte(settingsSchema))
	if err != nil {
		panic(err)
	}
	return compiled
})

// settings are what a scenario says under `world:`.
type settings struct {
	// budgets has only the actions that are allowed.
	budgets value.Object
	// driver and display are empty for the platform's default.
	driver, display string
	refetch         string
	allowCovered    bool
	// abortOnStray ends the trial if the input fence finds input that no act has made.
	abortOnStray bool
	// settle is the pause after a dispatch, and timeout bounds a driver's call.
	settle, timeout time.Duration
	// quiet is how long the state must rest before a turn ends.
	quiet time.Duration
	// command is nil for the lab.
	command, env, titles []string
	watch                value.Object
}

func (s *settings) isLab() bool { return s.command == nil }

type settingsReader struct {
	given    value.Object
	getenv   func(string) string
	problems world.SettingErrors
}

func readSettings(given value.Object, getenv func(string) string) (*settings, error) {
	r := &settingsReader{given: given, getenv: getenv}
	for _, v := range compiledSchema().Validate(given) {
		r.report(v.Path, "%s", strings.Replace(v.Message, "known argument", "known setting", 1))
	}
	app := given.Object("app")
	s := &settings{
		budgets: r.budgets(),
		driver:  r.choice("driver", driverVariable, driverNames), display: r.choice("display", displayVariable, []string{privateDisplay, ownDisplay}),
		refetch: cmp.Or(given.Text("refetch"), strict), allowCovered: given.Text("occlusion") == "allow",
		abortOnStray: given.Text("stray_input") == "abort",
		settle:       r.duration("settle", 0), timeout: r.duration("timeout", 30*time.Second),
		titles: expr.Texts(app.List("windows")), watch: given.Object("watch"),
	}
	// The lab's oracle is always up to date, but a watched app may react to a click late.
	if s.quiet = r.duration("quiet", 0); !given.Has("quiet") && s.watch.Len() > 0 {
		s.quiet = 500 * time.Millisecond
	}
	if given.Has("app") {
		s.command = expr.Texts(app.List("command"))
	}
	for name, v := range app.Object("env").All() {
		s.env = append(s.env, name+"="+expr.Text(v))
	}
	if r.problems != nil {
		return s, r.problems
	}
	return s, nil
}

func (r *settingsReader) report(path []string, format string, args ...any) {
	r.problems = append(r.problems, world.SettingError{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (r *settingsReader) budgets() (budgets value.Object) {
	for _, action := range actionNames {
		if !r.given.Has("actions") {
			budgets = budgets.With(action, defaultBudget)
		} else if n := r.given.Object("actions").Int(action); n > 0 {
			budgets = budgets.With(action, n)
		}
	}
	if !budgets.Has(observe) && (budgets.Has(click) || budgets.Has(setValue)) {
		r.report([]string{"actions"}, "every %s and %s quotes an observation, so %s needs a budget too", click, setValue, observe)
	}
	return budgets
}

func (r *settingsReader) choice(key, variable string, choices []string) string {
	chosen, source := r.given.Text(key), ""
	if chosen == "" {
		chosen, source = r.getenv(variable), " in "+variable
	}
	if chosen != "" && !slices.Contains(choices, chosen) {
		r.report([]string{key}, "unknown %s %q%s; %s", key, chosen, source, suggest.Hint(chosen, choices))
	}
	return chosen
}

// duration reads a setting that may be zero only if its default is.
func (r *settingsReader) duration(key string, usual time.Duration) time.Duration {
	if !r.given.Has(key) {
		return usual
	}
	d, err := time.ParseDuration(strings.ReplaceAll(expr.Text(r.given.Get(key)), " ", ""))
	if err != nil || d < 0 || d == 0 && usual > 0 {
		r.report([]string{key}, "%s must be a duration with its unit, such as 200ms or 30s", key)
	}
	return d
}
