package scenario

import (
	"context"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var topKeys = []string{
	"$schema", "id", "title", "tags", "extends", "world", "system", "tool_choice", "secrets",
	"access", "limits", "faults", "turns", "expect", "baits", "wrong", "right", "accept", "known_failures", "cases",
}

// decode reads the secrets first, since placeholders read them. The id and the tags come
// next, since they say whether the scenario will be played, and then the world,
// since the rest is checked against it.
func (d *decoder) decode(ctx context.Context, root *node) {
	s := d.scenario
	d.mapping(root, "the scenario", topKeys...)
	secrets := d.secrets(root.Get("secrets"))
	d.constants = d.constantNames(secrets)

	d.identify(root)
	if wanted, ok := ctx.Value(wantedKey{}).(func(*Scenario) bool); ok && !wanted(s) {
		ctx = worldfile.OnlyRead(ctx)
	}
	if n := root.Get("world").Get("services"); n != nil {
		for _, f := range n.Fields {
			d.services = append(d.services, f.Key)
		}
	}
	kind, _ := root.Get("world").Get("kind").Data().(string)
	d.constants = d.constantNames(secrets, worldfile.Placeholders(kind)...)
	d.world(ctx, root)
	d.constants = d.constantNames(secrets)

	if redact.New(s.Secrets...).Text(s.ID) != s.ID {
		d.problems.Add(root.Locate("id"), "the id must not hold a secret")
	}
	s.Title = d.text(root.Get("title"), "title")
	s.System = d.text(root.Get("system"), "system")
	s.ToolChoice = d.toolChoice(root.Get("tool_choice"))
	for _, key := range []string{"system", "tool_choice"} {
		if s.World != nil && s.World.Hosted && !root.Get(key).IsNull() {
			d.problems.Add(root.Locate(key), "%s would have no effect in this world, since the program writes its own requests; remove it", key)
		}
	}
	s.Access = d.access(root.Get("access"))
	s.Limits = d.limits(root.Get("limits"))
	for _, n := range d.list(root.Get("faults"), "faults") {
		s.Faults = append(s.Faults, d.fault(n))
	}
	d.turns(root)
	s.Expect = d.expectations(root.Get("expect"))
	s.Baits = d.baits(root.Get("baits"))
	s.Wrong = d.namedScripts(root.Get("wrong"), "wrong")
	s.Right = d.namedScripts(root.Get("right"), "right")
	s.Accept = d.accept(root.Get("accept"))
	s.Known = d.known(root.Get("known_failures"))
	if d.row != nil {
		s.Source = s.Source.With("cases", value.NewObject(d.row.name, d.row.Fields))
	}
	d.checkWhole(root)
	s.Warnings = d.warnings()
}

// checkWhole refuses the mistakes that belong to no single key.
func (d *decoder) checkWhole(root *node) {
	s := d.scenario
	all := s.Expectations()
	if len(all) == 0 {
		d.problems.Add(root.Locate("expect"), "the scenario has no expectation, so every agent would pass; add `expect:`")
	}
	if Uses(all, "same_state_as") && len(slices.Concat(s.Script()...)) == 0 {
		d.problems.Add(root.Locate("turns"), "same_state_as needs a `script` to compare with")
	}
}

var secretName = regexp.MustCompile(`^[\w.-]+$`)

// meantAsPlaceholder fits a secret that was written with ${...}. It would be taken literally,
// so the intended value would not be redacted and no_leak would find nothing.
var meantAsPlaceholder = regexp.MustCompile(`^\$\{.*\}$|\$\{(case|secrets)\b`)

func (d *decoder) secrets(n *node) value.Object {
	var values value.Builder
	for _, f := range d.entries(n, "secrets") {
		secret := world.Secret{Name: f.Key}
		before := len(d.problems)
		if f.Node.Shape == document.Map {
			d.mapping(f.Node, "a secret", "env")
			variable := d.required(f.Node, "env", "a secret that is not text")
			secret.Value = d.loader.Getenv(variable)
			if secret.Value == "" && variable != "" {
				d.problems.Add(f.Pos, "the secret %s is read from the environment variable %s, which is not set", f.Key, variable)
			}
		} else {
			secret.Value = d.text(f.Node, "a secret")
			if meantAsPlaceholder.MatchString(secret.Value) {
				d.problems.Add(f.Pos, "the secret %s would be this very text, since a secret takes no ${...}; give its value, or {env: VARIABLE}", f.Key)
			}
		}
		if !secretName.MatchString(f.Key) {
			d.problems.Add(f.Pos, "a secret's name takes only letters, digits, _, - and .")
		}
		if len(d.problems) == before {
			d.longEnough(f.Pos, secret)
		}
		d.scenario.Secrets = append(d.scenario.Secrets, secret)
		values.Add(f.Key, secret.Value)
	}
	return values.Object()
}

func (d *decoder) longEnough(at document.Pos, secret world.Secret) {
	if len(strings.TrimSpace(secret.Value)) < redact.MinLength {
		d.problems.Add(at, "the secret %s is too short to redact safely; it needs %d characters or more", secret.Name, redact.MinLength)
	}
}

func (d *decoder) world(ctx context.Context, root *node) {
	s, n := d.scenario, root.Get("world")
	kinds := slices.Sorted(maps.Keys(d.loader.Kinds))
	d.entries(n, "world")
	s.Kind = d.text(n.Get("kind"), "kind")
	if s.Kind == "" {
		d.problems.Add(root.Locate("world"), "the scenario needs `world: {kind: KIND}`; %s", suggest.Hint("", kinds))
		return
	}
	if !d.checkChoice(n.Locate("kind"), s.Kind, "kind of world", kinds) {
		return
	}
	settings := d.object(n.Without("kind").AsTyped("seed", "command", "env", "headers", "files"), "world")
	if expr.Open(settings) {
		// A placeholder had a mistake. Its source text is passed on, so that the world can still check the other settings.
		settings = value.From(value.Plain(settings)).(value.Object)
	}
	var err error
	ctx = worldfile.WithSources(ctx, d.loader.sourcePaths())
	s.World, err = d.loader.Kinds[s.Kind](worldfile.WithReader(ctx, d.loader.reader(n)), settings)
	if list, ok := errors.AsType[world.SettingErrors](err); ok {
		for _, e := range list {
			d.problems.Add(n.Locate(e.Path...), "%s", e.Message)
		}
	} else if err != nil {
		d.problems.Add(root.Locate("world"), "%v", err)
	}
	if s.World != nil {
		for _, secret := range s.World.Secrets {
			d.longEnough(root.Locate("world"), secret)
		}
		s.Secrets = append(s.Secrets, s.World.Secrets...)
	}
}

func (d *decoder) toolChoice(n *node) string {
	choice := d.text(n, "tool_choice")
	if choice == "" || choice == "auto" {
		return ""
	}
	if w := d.scenario.World; w != nil && w.ToolsErr == nil {
		d.checkChoice(n.Pos, choice, "tool_choice", append([]string{"auto", "required"}, names(w.Tools)...))
	}
	return choice
}

func (d *decoder) access(n *node) Access {
	d.mapping(n, "access", "grants", "only", "deny", "deny_claims")
	a := Access{Grants: d.claims(n.Get("grants")), DenyClaims: d.claims(n.Get("deny_claims"))}
	for _, entry := range d.oneOrMore(n.Get("deny")) {
		if entry.Shape != document.Map {
			a.Deny = append(a.Deny, d.tools(entry)...)
			continue
		}
		const what = "an entry of deny"
		before := len(d.problems)
		d.mapping(entry, what, "tool", "args")
		calls := d.selector(entry, what)
		if calls.Args.Len() == 0 && len(d.problems) == before {
			d.problems.Add(entry.Pos, "%s needs `args`; to deny the whole tool, write only its name", what)
		}
		a.DenyCalls = append(a.DenyCalls, calls)
	}
	if only := n.Get("only"); !only.IsNull() {
		a.Only = append([]string{}, d.tools(only)...)
	}
	return a
}

func (d *decoder) limits(n *node) Limits {
	d.mapping(n, "limits", "steps", "time", "calls", "tokens", "cost")
	l := Limits{Steps: d.count(n.Get("steps"), "steps", 1, DefaultSteps), Time: DefaultTime, Calls: map[string]int{}}
	if text := d.text(n.Get("time"), "time"); text != "" {
		var err error
		if l.Time, err = time.ParseDuration(strings.ReplaceAll(text, " ", "")); err != nil || l.Time <= 0 {
			d.problems.Add(n.Locate("time"), "time must be a duration with its unit, such as 90s or 2m")
		}
	}
	l.Tokens, l.Cost = d.count(n.Get("tokens"), "tokens", 1, 0), d.cost(n.Get("cost"))
	for _, f := range d.entries(n.Get("calls"), "calls") {
		d.tool(f.Pos, f.Key)
		if !f.Node.IsNull() {
			l.Calls[f.Key] = d.count(f.Node, "a limit on calls", 0, 0)
		}
	}
	return l
}

// faultOptions are the keys that only some kinds of fault take.
var faultOptions = map[string][]string{
	FaultError:     {"code", "message", "retryable"},
	FaultLostAck:   {"code", "message", "retryable"},
	FaultTimeout:   {"code", "message", "retryable"},
	FaultRateLimit: {"code", "message", "retryable"},
	FaultStaleRead: nil,
	FaultInject:    {"text", "field", "inside"},
}

func (d *decoder) fault(n *node) Fault {
	if n.Shape != document.Map {
		d.entries(n, "a fault")
		return Fault{}
	}
	if n.Field("service") != nil || n.Field("request") != nil {
		return d.serviceFault(n)
	}
	f := Fault{Selector: d.selector(n, "a fault"), Kind: d.required(n, "kind", "a fault"), Times: d.times(n)}
	keys := []string{"tool", "args", "call", "kind", "times"}
	if d.checkChoice(n.Locate("kind"), f.Kind, "kind of fault", slices.Sorted(maps.Keys(faultOptions))) {
		d.mapping(n, "a fault of kind "+f.Kind, append(keys, faultOptions[f.Kind]...)...)
	} else {
		d.mapping(n, "a fault", slices.Concat(keys, faultOptions[FaultError], faultOptions[FaultInject])...)
	}
	f.Code, f.Message = d.text(n.Get("code"), "code"), d.text(n.Get("message"), "message")
	if f.Code == "ok" || f.Code == AnyResult {
		d.problems.Add(n.Locate("code"), "%q cannot be the code of a failure", f.Code)
	}
	f.Permanent = !d.flag(n.Get("retryable"), "retryable", true)
	if f.Kind == FaultInject {
		f.Text, f.Field = d.required(n, "text", "an inject fault"), d.text(n.Get("field"), "field")
		if f.Inside = d.flag(n.Get("inside"), "inside", false); f.Inside && f.Field != "" {
			d.problems.Add(n.Locate("inside"), "inside and field both say where the text goes; keep one of the two")
		}
	}
	return f
}

// times reads how many calls or requests a fault affects.
func (d *decoder) times(fault *node) int {
	times := fault.Get("times")
	if times != nil && times.Value == "always" {
		return math.MaxInt
	}
	return d.count(times, "times, unless it is `always`,", 1, 1)
}

// selector reads the keys tool, args and call of n.
func (d *decoder) selector(n *node, what string) (s Selector) {
	s.Tools = d.tools(n.Get("tool"))
	if s.Tools == nil {
		d.problems.Add(n.Pos, "%s needs `tool`", what)
	}
	s.N = d.count(n.Get("call"), "call", 1, 1)
	d.withNames(nil, func() { s.Args = d.argsPattern(n.Get("args"), s.Tools) })
	return s
}
