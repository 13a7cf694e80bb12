package site

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const (
	defaultTimeout = 30 * time.Second
	defaultQuiet   = 500 * time.Millisecond
)

//go:embed settings.schema.json
var commonSchema []byte

// A Format describes the settings of one kind of world that is built on a site.
type Format struct {
	schema     func() *schema.Schema
	serversKey string
	untrusted  bool
}

// NewFormat adds a world's own settings to those that every site has. ownSchema is a
// JSON Schema, which may use the $defs of this package's. serversKey names the
// setting that lists the programs to which the world itself connects, and is "" if it has none.
func NewFormat(ownSchema []byte, serversKey string) Format {
	return Format{serversKey: serversKey, schema: sync.OnceValue(func() *schema.Schema {
		var common, own value.Object
		err := errors.Join(common.UnmarshalJSON(commonSchema), own.UnmarshalJSON(ownSchema))
		compiled, compileErr := schema.Compile(value.AppendJSON(nil, value.Merge(common, own)))
		if err := errors.Join(err, compileErr); err != nil {
			panic(err)
		}
		return compiled
	})}
}

// Settings are the part of a scenario's `world:` section that describes the site.
type Settings struct {
	// Servers are the programs and the addresses to which the world itself connects.
	Servers []Part
	// Timeout is the default timeout of a part.
	Timeout time.Duration

	// untrusted is true if the agent runs code in the scratch folder. hidden then lists the sources
	// of the observers' own files, which the agent must not see.
	untrusted bool
	hidden    []string
	// env has the variables of every command.
	env value.Object

	// services are the HTTP servers that the world's programs use.
	services []Part
	// allowed are the hosts that `allow_hosts` names. fenced says that the scenario has that key.
	allowed []string
	fenced  bool

	files                      []file
	setup, observers, teardown []Part
	// quiet is how long the state must stay unchanged before a turn ends.
	quiet   time.Duration
	secrets []world.Secret
	// shared are the places outside the trial that the settings name.
	shared []place
}

type reader struct {
	ctx      context.Context
	given    value.Object
	settings Settings
	problems world.SettingErrors
}

// Read checks all of a world's settings against the format, and reads the common ones.
// Settings that have problems can describe a world, but must not be set up.
func (f Format) Read(ctx context.Context, given value.Object) (*Settings, world.SettingErrors) {
	r := &reader{ctx: ctx, given: given}
	for _, v := range f.schema().Validate(given) {
		r.report(v.Path, "%s", strings.Replace(v.Message, "known argument", "known setting", 1))
	}
	s := &r.settings
	s.untrusted, s.env = f.untrusted, r.fillHere(given.Object("env"), "env").(value.Object)
	s.files = r.readFiles(given.Object("files"), "files")
	r.checkEnv([]string{"env"}, given.Object("env"))
	s.Timeout = r.timeout(nil, given, defaultTimeout)
	s.setup, s.teardown = r.parts(steps(given, "setup")), r.parts(steps(given, "teardown"))
	s.Servers, s.observers, s.services = r.parts(f.servers(given)), r.parts(observers(given)), r.parts(services(given))
	for _, p := range s.services {
		r.checkService(p)
	}
	r.readAllowedHosts()
	for _, p := range s.observers {
		r.checkObserver(p)
	}
	r.checkPort()
	if quiet := r.duration(given, []string{"quiet"}, defaultQuiet, 0, "500ms or 2s"); len(s.observers) > 0 {
		s.quiet = quiet
	}
	s.secrets, s.shared = secretsIn(given), sharedPlaces(given, s)
	for _, p := range slices.Concat(s.services, s.Servers) {
		s.learnEnvFiles(p.Text("dir"))
	}
	return s, r.problems
}

// Needs says what a site with these settings needs from the machine. It reads no
// file and starts nothing, and the settings need not be valid.
func (f Format) Needs(given value.Object) (needs machine.Needs) {
	for _, p := range slices.Concat(steps(given, "setup"), steps(given, "teardown"), f.servers(given), services(given), observers(given)) {
		needs.Commands = needs.Commands || p.Has("command")
		// PostgreSQL counts too, since its client reads password files and uses local sockets.
		needs.Files = needs.Files || p.Has("folder") || p.Has("dsn")
		needs.Network = needs.Network || p.Has("url") && !strings.HasPrefix(p.Text("url"), servicePrefix) || isPostgres(p.Text("dsn"))
	}
	needs.Network = needs.Network || len(Words(given.Get("allow_hosts"))) > 0
	return needs
}

func steps(given value.Object, key string) (parts []Part) {
	for i, spec := range walk.Objects(given.List(key)) {
		parts = append(parts, Part{Object: spec, Label: fmt.Sprintf("step %d of %s", i+1, key), at: []string{key, fmt.Sprint(i)}, role: stepRole})
	}
	return parts
}

func (f Format) servers(given value.Object) []Part {
	return namedParts(given, f.serversKey, strings.TrimSuffix(f.serversKey, "s"), serverRole)
}

func services(given value.Object) []Part {
	return namedParts(given, "services", "service", serviceRole)
}

func observers(given value.Object) []Part {
	return namedParts(given, "observe", "observer", observerRole)
}

func namedParts(given value.Object, key, noun string, role role) (parts []Part) {
	for name := range given.Object(key).All() {
		parts = append(parts, Part{Object: given.Object(key).Object(name), Name: name, Label: "the " + noun + " " + name, at: []string{key, name}, role: role})
	}
	return parts
}

func (r *reader) report(at []string, format string, args ...any) {
	r.problems = append(r.problems, world.SettingError{Path: slices.Clone(at), Message: fmt.Sprintf(format, args...)})
}

func (r *reader) checkEnv(at []string, env value.Object) {
	for name := range env.All() {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			r.report(append(slices.Clip(at), name), "%q cannot be the name of a variable", name)
		}
	}
}

func (r *reader) checkObserver(p Part) {
	at := func(key string) []string { return []string{"observe", p.Name, key} }
	for _, pattern := range Words(p.Get("exclude")) {
		if _, err := path.Match(pattern, ""); err != nil {
			r.report(at("exclude"), "%q is no pattern; write one like *.log or build/cache", pattern)
		} else if strings.Trim(path.Clean(pattern), "*") == "" {
			r.report(at("exclude"), "%q excludes every file, so no change would be seen; write a pattern like *.log or build/cache", pattern)
		}
	}
	for _, name := range Words(p.Get("include")) {
		if !p.Bool("gitignore") {
			r.report(at("include"), "include names what to observe in spite of .gitignore, so it needs `gitignore: true`")
		} else if !filepath.IsLocal(name) || path.Clean(name) == "." || strings.Contains(name, "*") {
			r.report(at("include"), "%q is no path of a file or folder inside the observed one; write one like .env or build/reports", name)
		}
	}
	if p.kind == "command" && !p.givesEntities() && (p.Has("ids") || p.Has("referrers")) {
		r.report(at("command"), "ids and referrers need `format: json`")
	}
	collections := r.given.Object("observe").Keys()
	for _, referrer := range Words(p.Get("referrers")) {
		if collection, field, _ := strings.Cut(referrer, "."); field == "" {
			r.report(at("referrers"), "write a referrer as COLLECTION.FIELD, such as tasks.owner")
		} else if !slices.Contains(collections, collection) {
			r.report(at("referrers"), "unknown collection %q; %s", collection, suggest.Hint(collection, collections))
		}
	}
	if p.Timeout > time.Minute && p.Has("timeout") && !p.atTurnEnd() {
		r.report(at("timeout"), "an observer that may take more than a minute needs `at: turn_end`")
	}
}

func (r *reader) checkPort() {
	listeners := 0
	for _, p := range r.settings.Servers {
		if p.Has("command") && strings.Contains(p.Text("url"), worldfile.Port) {
			listeners++
			if listeners == 2 {
				r.report(append(p.at, "url"), "a trial has one %s, and another server listens on it", worldfile.Port)
			}
		}
	}
}

func (r *reader) timeout(at []string, spec value.Object, usual time.Duration) time.Duration {
	return r.duration(spec, append(at, "timeout"), usual, time.Nanosecond, "30s or 2m")
}

// duration reads a duration from spec. at is the setting's full path, and ends with its key.
func (r *reader) duration(spec value.Object, at []string, usual, least time.Duration, examples string) time.Duration {
	key := at[len(at)-1]
	if !spec.Has(key) {
		return usual
	}
	d, err := time.ParseDuration(strings.ReplaceAll(expr.TextOrEmpty(spec.Get(key)), " ", ""))
	if err != nil || d < least {
		r.report(at, "%s must be a duration with its unit, such as %s", key, examples)
	}
	return d
}
