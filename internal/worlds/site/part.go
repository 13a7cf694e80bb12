package site

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/value"
)

// A Part is a server, a service, an observer, a step of the set-up or the tear-down, or
// the world's own program. Its Object holds what the scenario says about it.
type Part struct {
	value.Object
	// Name is the key of a server, a service or an observer, and Label is what messages call the part.
	Name, Label string
	Timeout     time.Duration

	role role
	// at is the path to the part's settings, below `world:`.
	at []string
	// kind is the key that says what the part does, such as "command" or "sql".
	kind string
	// files are an observer's own `files`, which are added to its copy of the scratch folder.
	files []file
	// leaveOut lists the paths to omit from an observer's copy of the scratch folder.
	leaveOut []string
}

type role int

const (
	stepRole role = iota
	serverRole
	serviceRole
	programRole
	observerRole
)

// kindsByRole lists the kinds of part that can have each role, with the keys that only they take.
var kindsByRole = map[role]map[string][]string{
	stepRole:    {"command": {"env"}, "sql": {"dsn"}},
	serverRole:  {"command": {"env"}, "url": {"headers"}},
	serviceRole: {"command": {"env", "dir"}, "url": {}},
	programRole: {"command": {"env", "dir"}, "url": {"headers"}},
	observerRole: {
		"folder": {"exclude", "folders", "gitignore", "include"}, "sql": {"dsn", "key", "ids", "referrers"},
		"command": {"env", "files", "format", "key", "ids", "referrers"}, "url": {"headers", "key", "ids", "referrers"},
	},
}

func (r *reader) parts(parts []Part) []Part {
	for i, p := range parts {
		parts[i] = r.part(p)
	}
	return parts
}

// part checks a part, and returns it with its kind, its timeout and its paths worked out.
func (r *reader) part(p Part) Part {
	at, spec, kinds := slices.Clip(p.at), p.Object, kindsByRole[p.role]
	p.Timeout = r.timeout(at, spec, r.settings.Timeout)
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
	// A server or a service with both is started, and then reached at its address.
	if len(stated) == 0 || len(stated) > 1 && p.role != serverRole && p.role != serviceRole {
		r.report(at, "%s needs one of %s", p.Label, strings.Join(all, ", "))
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
		address = wholeURL.ReplaceAllString(address, "http://host")
		if u, err := url.Parse(placeholder.ReplaceAllString(address, "1")); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
			r.report(append(at, "url"), "the url must be a whole address that begins with http:// or https://")
		}
	}
	headers := map[string]string{}
	for name, v := range spec.Object("headers").All() {
		if twin, taken := headers[strings.ToLower(name)]; taken {
			r.report(append(at, "headers", name), "%q and %q are one header; keep one of the two", twin, name)
		}
		headers[strings.ToLower(name)] = name
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.TrimSpace(expr.TextOrEmpty(v))) {
			r.report(append(at, "headers", name), "the header %q cannot be sent: its name must be one word, and its value one line", name)
		}
	}
	r.checkEnv(append(at, "env"), spec.Object("env"))
	if dsn := spec.Text("dsn"); dsn != "" && !isPostgres(dsn) {
		// This is done before ${scratch} is filled in, whose leading slash would be read as part of the URL.
		spec = spec.With("dsn", sqlitePath(dsn))
	}
	p.files = r.readFiles(spec.Object("files"), append(at, "files")...)
	p.Object = r.locate(at, spec.Without("files"), p.role == serviceRole || p.role == programRole)
	return p
}

var (
	placeholder = regexp.MustCompile(`\$\{[\w.]+\}`)
	// wholeURL fits the placeholders that stand for an address of the trial's own.
	wholeURL = regexp.MustCompile(`\$\{[\w.]+\.url\}`)
)

// Headers returns the headers to send to the part's URL.
func (p Part) Headers() http.Header {
	headers := http.Header{}
	for name, v := range p.Object.Object("headers").All() {
		headers.Set(name, strings.TrimSpace(expr.TextOrEmpty(v)))
	}
	return headers
}

// Within calls f with the part's timeout.
func Within[T any](ctx context.Context, p Part, f func(context.Context) (T, error)) (T, error) {
	late := fmt.Errorf("it took longer than its timeout of %s", p.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, p.Timeout, late)
	defer cancel()
	result, err := f(ctx)
	if err != nil && ctx.Err() != nil && !errors.Is(err, context.Cause(ctx)) {
		err = context.Cause(ctx)
	}
	return result, err
}

func (p Part) atTurnEnd() bool { return p.Text("at") == "turn_end" }

// givesEntities reports whether a command's output is read as a collection.
func (p Part) givesEntities() bool {
	return p.Text("format") == "json" || p.Has("key") && !p.Has("format")
}

// keys returns the fields that identify an entity.
func (p Part) keys() []string {
	if keys := Words(p.Get("key")); len(keys) > 0 {
		return keys
	}
	return []string{"id"}
}

// Words reads a setting that is a list of scalars, or a single one.
func Words(v any) (texts []string) {
	list, ok := v.([]any)
	if !ok && v != nil {
		list = []any{v}
	}
	for _, item := range list {
		texts = append(texts, expr.TextOrEmpty(item))
	}
	return texts
}
