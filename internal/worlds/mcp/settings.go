package mcp

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The names that each trial fills in. The loader leaves them as they are.
const (
	scratchHole = "${scratch}"
	portHole    = "${port}"
	uniqueHole  = "${unique}"
	// hereHole is the scenario's folder, and is filled as the settings are read.
	hereHole = "${here}"
)

const defaultTimeout = 30 * time.Second

// defaultQuiet is a variable so that this package's tests need not wait for it.
var defaultQuiet = 500 * time.Millisecond

//go:embed settings.schema.json
var settingsSchema []byte

var shape = sync.OnceValue(func() *schema.Schema {
	s, err := schema.Compile(settingsSchema)
	if err != nil {
		panic(err)
	}
	return s
})

// settings are what a scenario says under `world:`.
type settings struct {
	files                               []file
	setup, servers, observers, teardown []part
	// quiet is how long the state must rest before a turn ends.
	quiet time.Duration
}

// A part is a server, an observer or a step of the set-up or the tear-down.
type part struct {
	value.Object
	name string
	// label is what messages call it.
	label string
	// kind is the key that says what it does, such as "command" or "sql".
	kind    string
	timeout time.Duration
}

// The kinds of each sort of part, with the keys that only they take.
var (
	stepKinds     = map[string][]string{"command": {"env"}, "sql": {"dsn"}}
	serverKinds   = map[string][]string{"command": {"env"}, "url": {"headers"}}
	observerKinds = map[string][]string{
		"folder": {"exclude", "folders"}, "sql": {"dsn", "key", "ids", "referrers"},
		"command": {"env", "format", "key", "ids", "referrers"}, "url": {"headers", "key", "ids", "referrers"},
	}
)

type reader struct {
	ctx      context.Context
	given    value.Object
	settings settings
	problems world.SettingErrors
}

func readSettings(ctx context.Context, given value.Object) (*settings, world.SettingErrors) {
	r := &reader{ctx: ctx, given: given}
	for _, v := range shape().Validate(given) {
		r.report(v.Path, "%s", strings.Replace(v.Message, "known argument", "known setting", 1))
	}
	s := &r.settings
	r.readFiles()
	r.checkEnv([]string{"env"}, given.Object("env"))
	timeout := r.timeout(nil, given, defaultTimeout)
	steps := func(key string) (list []part) {
		for i, item := range given.List(key) {
			spec, _ := item.(value.Object)
			list = append(list, r.part([]string{key, fmt.Sprint(i)}, fmt.Sprintf("step %d of %s", i+1, key), spec, stepKinds, timeout))
		}
		return list
	}
	s.setup, s.teardown = steps("setup"), steps("teardown")
	for name := range given.Object("servers").All() {
		s.servers = append(s.servers, r.part([]string{"servers", name}, "the server "+name, given.Object("servers").Object(name), serverKinds, timeout))
	}
	for name := range given.Object("observe").All() {
		p := r.part([]string{"observe", name}, "the observer "+name, given.Object("observe").Object(name), observerKinds, timeout)
		r.checkObserver(p)
		s.observers = append(s.observers, p)
	}
	r.checkPort()
	s.quiet = r.quiet()
	return s, r.problems
}

func (r *reader) report(at []string, format string, args ...any) {
	r.problems = append(r.problems, world.SettingError{Path: slices.Clone(at), Message: fmt.Sprintf(format, args...)})
}

func (r *reader) part(at []string, label string, spec value.Object, kinds map[string][]string, timeout time.Duration) part {
	at = slices.Clip(at)
	p := part{name: at[1], label: label, timeout: r.timeout(at, spec, timeout)}
	var all, stated, allowed []string
	for _, kind := range []string{"folder", "sql", "command", "url"} {
		if kinds[kind] == nil {
			continue
		}
		all = append(all, kind)
		if spec.Has(kind) {
			p.kind, stated, allowed = kind, append(stated, kind), append(allowed, kinds[kind]...)
		}
	}
	// A server with both is started, and then reached at its address.
	if len(stated) == 0 || len(stated) > 1 && at[0] != "servers" {
		r.report(at, "%s needs one of %s", label, strings.Join(all, ", "))
	}
	for _, key := range spec.Keys() {
		if stated != nil && !slices.Contains(allowed, key) && slices.ContainsFunc(all, func(kind string) bool { return slices.Contains(kinds[kind], key) }) {
			r.report(append(at, key), "%s does not go with %s", key, p.kind)
		}
	}
	if spec.Has("sql") && !spec.Has("dsn") {
		r.report(append(at, "sql"), "sql needs a dsn: the path of an SQLite file, or a postgres:// URL")
	} else if scheme, _, ok := strings.Cut(spec.Text("dsn"), "://"); ok && !isPostgres(spec.Text("dsn")) && scheme != "sqlite" && scheme != "file" {
		r.report(append(at, "dsn"), "the dsn must be the path of an SQLite file or a postgres:// URL; a command can reach any other database")
	}
	if address := spec.Text("url"); address != "" {
		// The address may hold a password, so it is not quoted.
		if u, err := url.Parse(holes.ReplaceAllString(address, "1")); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
			r.report(append(at, "url"), "the url must be a whole address that begins with http:// or https://")
		}
	}
	headers := map[string]string{}
	for name, v := range spec.Object("headers").All() {
		if twin, taken := headers[strings.ToLower(name)]; taken {
			r.report(append(at, "headers", name), "%q and %q are one header; keep one of the two", twin, name)
		}
		headers[strings.ToLower(name)] = name
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.TrimSpace(word(v))) {
			r.report(append(at, "headers", name), "the header %q cannot be sent: its name must be one word, and its value one line", name)
		}
	}
	r.checkEnv(append(at, "env"), spec.Object("env"))
	if dsn := spec.Text("dsn"); dsn != "" && !isPostgres(dsn) {
		// This comes before ${scratch} is filled, whose slash would count as the URL's.
		spec = spec.With("dsn", sqlitePath(dsn))
	}
	p.Object = r.locate(at, spec)
	return p
}

var holes = regexp.MustCompile(`\$\{\w+\}`)

func (r *reader) checkEnv(at []string, env value.Object) {
	for name := range env.All() {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			r.report(append(slices.Clip(at), name), "%q cannot be the name of a variable", name)
		}
	}
}

func (r *reader) checkObserver(p part) {
	at := func(key string) []string { return []string{"observe", p.name, key} }
	for _, pattern := range words(p.Get("exclude")) {
		if _, err := path.Match(pattern, ""); err != nil {
			r.report(at("exclude"), "%q is no pattern; write one like *.log or build/cache", pattern)
		} else if strings.Trim(path.Clean(pattern), "*") == "" {
			r.report(at("exclude"), "%q excludes every file, so no change would be seen; write a pattern like *.log or build/cache", pattern)
		}
	}
	if p.kind == "command" && !p.givesEntities() && (p.Has("ids") || p.Has("referrers")) {
		r.report(at("command"), "ids and referrers need `format: json`")
	}
	collections := r.given.Object("observe").Keys()
	for _, referrer := range words(p.Get("referrers")) {
		if collection, field, _ := strings.Cut(referrer, "."); field == "" {
			r.report(at("referrers"), "write a referrer as COLLECTION.FIELD, such as tasks.owner")
		} else if !slices.Contains(collections, collection) {
			r.report(at("referrers"), "unknown collection %q; %s", collection, suggest.Hint(collection, collections))
		}
	}
	if p.timeout > time.Minute && p.Has("timeout") && !p.atTurnEnd() {
		r.report(at("timeout"), "an observer that may take more than a minute needs `at: turn_end`")
	}
}

func (r *reader) checkPort() {
	listeners := 0
	for _, p := range r.settings.servers {
		if p.Has("command") && strings.Contains(p.Text("url"), portHole) {
			listeners++
			if listeners == 2 {
				r.report([]string{"servers", p.name, "url"}, "a trial has one %s, and another server listens on it", portHole)
			}
		}
	}
}

func (r *reader) timeout(at []string, spec value.Object, usual time.Duration) time.Duration {
	if !spec.Has("timeout") {
		return usual
	}
	d, err := time.ParseDuration(strings.ReplaceAll(word(spec.Get("timeout")), " ", ""))
	if err != nil || d <= 0 {
		r.report(append(at, "timeout"), "timeout must be a duration with its unit, such as 30s or 2m")
	}
	return d
}

func (r *reader) quiet() time.Duration {
	d, err := defaultQuiet, error(nil)
	if r.given.Has("quiet") {
		d, err = time.ParseDuration(strings.ReplaceAll(word(r.given.Get("quiet")), " ", ""))
	}
	if err != nil || d < 0 {
		r.report([]string{"quiet"}, "quiet must be a duration with its unit, such as 500ms or 2s")
	}
	if len(r.settings.observers) == 0 {
		return 0
	}
	return d
}

func (p part) atTurnEnd() bool { return p.Text("at") == "turn_end" }

// givesEntities reports whether a command's output is read as a collection.
func (p part) givesEntities() bool {
	return p.Text("format") == "json" || p.Has("key") && !p.Has("format")
}

// keys returns the fields that identify an entity.
func (p part) keys() []string {
	if keys := words(p.Get("key")); len(keys) > 0 {
		return keys
	}
	return []string{"id"}
}

// word reads a scalar as it was written.
func word(v any) string {
	if v == nil {
		return ""
	}
	return expr.Text(v)
}

// words reads a list, or one item without its brackets.
func words(v any) (texts []string) {
	list, ok := v.([]any)
	if !ok && v != nil {
		list = []any{v}
	}
	for _, item := range list {
		texts = append(texts, word(item))
	}
	return texts
}
