package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/cast"
	"github.com/proctor/proctor/internal/agents/command"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/config"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/suggest"
)

// agentFlags choose the agents of a run, and the models beside them.
type agentFlags struct {
	specs                                 []string
	baseURL, keyEnv, grader, user, config string
}

func (f *agentFlags) addFlags(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.specs, "agent", nil, "the agent to test, as `SPEC`: scripted (the default), PROVIDER/MODEL, codex, claude-code or a name from "+config.Name+" (repeatable)")
	c.Flags().StringVar(&f.baseURL, "base-url", "", "the `URL` of the model's server, with its /v1")
	c.Flags().StringVar(&f.keyEnv, "api-key-env", "", "the `NAME` of the environment variable that holds the server's key")
	c.Flags().StringVar(&f.grader, "grader", "", "the model that grades rubrics, as `SPEC`")
	c.Flags().StringVar(&f.user, "user", "", "the model that plays a simulated user, as `SPEC`")
	c.Flags().StringVar(&f.config, "config", "", "the `FILE` of named agents and prices (default ./"+config.Name+")")
}

// A roster turns specs into agents. It finds all that is wrong with them before
// any trial starts.
type roster struct {
	agentFlags
	file   *config.Config
	getenv func(string) string
	pool   *provider.Pool
	// waiting is told what holds a model's requests up.
	waiting func(string)
	// addressed says that --base-url and --api-key-env went to some model, and
	// served has those of them that are under test.
	addressed bool
	served    []string
}

func (a *App) roster(f agentFlags, pool *provider.Pool, waiting func(string)) (*roster, error) {
	file, err := config.Choose(f.config)
	return &roster{agentFlags: f, file: file, getenv: a.secret, pool: pool, waiting: waiting}, err
}

// fill sets the agents and the cast of a run.
func (r *roster) fill(into *run.Run) error {
	specs := r.specs
	if specs == nil {
		specs = []string{"scripted"}
	}
	for i, spec := range specs {
		if slices.Contains(specs[:i], spec) {
			return fmt.Errorf("--agent %s is given twice; --trials N runs it N times", spec)
		}
		a, err := r.agent(spec)
		if err == nil && a.Price == nil && into.MaxCost > 0 {
			err = errNoPrice
		}
		if err != nil {
			return r.blame("--agent", spec, err)
		}
		into.Agents = append(into.Agents, a)
	}
	if err := r.cast(into); err != nil {
		return err
	}
	if !r.addressed && !r.castAddressed() && r.baseURL+r.keyEnv != "" {
		// The script would pass, and be taken for the model.
		return errors.New("--base-url and --api-key-env are for a model given on the command line, as in --agent chat/MODEL; a named agent has its own")
	}
	return nil
}

var errNoPrice = errors.New("--max-cost needs its price; add it under `prices` in " + config.Name)

func (r *roster) blame(flag, spec string, err error) error {
	if slices.Contains(r.file.Names(), spec) {
		return fmt.Errorf("%s: agent %s: %w", r.file.At(spec), spec, err)
	}
	return fmt.Errorf("%s %s: %w", flag, spec, err)
}

var retries = map[string]scripted.Retry{"scripted": scripted.Never, "scripted/same-key": scripted.SameKey, "scripted/new-key": scripted.NewKey}

func (r *roster) agent(spec string) (run.Agent, error) {
	if retry, ok := retries[spec]; ok {
		return run.Retrying(spec, retry), nil
	}
	s, err := r.settings(spec, true)
	if err != nil {
		return run.Agent{}, err
	}
	a := run.Agent{Name: spec, Price: r.price(spec, s)}
	if s.Model != nil {
		m, err := model.New(*s.Model, r.getenv)
		if err != nil {
			return a, err
		}
		a.For, a.Secrets = always(m), slices.Concat(m.Secrets(), s.Secrets)
		a.Origin = run.Origin{Kind: "model", Provider: s.Model.Provider, Model: s.Model.Model, Endpoint: m.Origin(), Vendor: m.AtVendor(), Live: s.Live}
		return a, nil
	}
	p, err := command.New(*s.Program, r.getenv)
	if err != nil {
		return a, err
	}
	a.For, a.Secrets = always(p), slices.Concat(p.Secrets(), s.Secrets)
	a.Origin = run.Origin{Kind: "program", Provider: s.Program.Preset, Model: s.Program.Model, Live: s.Live}
	return a, nil
}

func always(a agent.Agent) func(*scenario.Scenario) agent.Agent {
	return func(*scenario.Scenario) agent.Agent { return a }
}

// settings reads a spec. The flags for a server go to an agent under test, and to
// another model only if it names a bare protocol, which has no address of its own.
func (r *roster) settings(spec string, tested bool) (s *config.Agent, err error) {
	name, id, hasModel := strings.Cut(spec, "/")
	baseURL, keyEnv := r.baseURL, r.keyEnv
	if !tested && !isBare(spec) {
		baseURL, keyEnv = "", ""
	}
	switch {
	case slices.Contains(r.file.Names(), spec):
		baseURL, keyEnv = "", ""
		s, err = r.file.Agent(spec, r.getenv)
	case slices.Contains(command.Presets(), name):
		s = &config.Agent{Program: &command.Settings{Preset: name, Model: id, BaseURL: baseURL, KeyEnv: keyEnv}}
	case hasModel && name != "scripted":
		s = &config.Agent{Model: &provider.Settings{Provider: name, Model: id, BaseURL: baseURL, KeyEnv: keyEnv}}
	default:
		known := slices.Concat([]string{"scripted", "scripted/same-key", "scripted/new-key", "PROVIDER/MODEL"}, command.Presets(), r.file.Names())
		return nil, fmt.Errorf("unknown agent; %s", suggest.Hint(spec, known))
	}
	if baseURL+keyEnv != "" {
		if r.addressed = true; tested {
			r.served = append(r.served, spec)
		}
	}
	if err == nil && s.Model != nil {
		s.Model.Pool, s.Model.Waiting = r.pool, r.waiting
	}
	return s, err
}

func isBare(spec string) bool {
	name, _, hasModel := strings.Cut(spec, "/")
	return hasModel && slices.Contains([]string{"chat", "messages", "responses"}, name)
}

func (r *roster) castAddressed() bool { return isBare(r.grader) || isBare(r.user) }

func (r *roster) price(spec string, s *config.Agent) *run.Price {
	if s.Model != nil {
		return r.file.Price(spec, s.Model.Provider+"/"+s.Model.Model)
	}
	return r.file.Price(spec, s.Program.Preset+"/"+s.Program.Model)
}

// cast sets up the grader and the user, each only if a scenario needs it, so
// that its key is not asked for in vain.
func (r *roster) cast(into *run.Run) error {
	var graded, simulated bool
	for _, s := range into.Scenarios {
		graded = graded || scenario.Uses(s.Expectations(), "rubric")
		simulated = simulated || slices.ContainsFunc(s.Turns, func(t scenario.Turn) bool { return t.Simulated != nil })
	}
	simulated = simulated && slices.ContainsFunc(into.Agents, func(a run.Agent) bool { return a.Origin.Kind != "scripted" })
	if spec := cmp.Or(r.grader, r.file.Grader()); spec != "" && graded {
		m, price, err := r.member(spec, into)
		if err != nil {
			return r.blame("--grader", spec, err)
		}
		into.Cast.Grader, into.Cast.GraderPrice = m, price
		if isBare(spec) {
			r.grader = spec
		}
	}
	if spec := cmp.Or(r.user, r.file.User()); spec != "" && simulated {
		m, price, err := r.member(spec, into)
		if err != nil {
			return r.blame("--user", spec, err)
		}
		into.Cast.User, into.Cast.UserPrice = m, price
		if isBare(spec) {
			r.user = spec
		}
	}
	return nil
}

func (r *roster) member(spec string, into *run.Run) (cast.Model, *run.Price, error) {
	s, err := r.settings(spec, false)
	if err != nil {
		return cast.Model{}, nil, err
	}
	if s.Model == nil {
		return cast.Model{}, nil, errors.New("it must be a model, not a program")
	}
	client, err := provider.New(*s.Model, r.getenv)
	if err != nil {
		return cast.Model{}, nil, err
	}
	into.Cast.Secrets = slices.Concat(into.Cast.Secrets, client.Secrets(), s.Secrets)
	price := r.price(spec, s)
	if price == nil && into.MaxCost > 0 {
		err = errNoPrice
	}
	return cast.Model{Spec: spec, Client: client}, price, err
}

// rerun returns the flags that a rerun needs, without any credential in the URL,
// in the form of [report.Commands].
func (r *roster) rerun(of *run.Run) []string {
	var flags []string
	for _, flag := range [][2]string{{"--base-url", r.baseURL}, {"--api-key-env", r.keyEnv}, {"--grader", r.grader}, {"--user", r.user}, {"--config", r.config}} {
		if flag[1] != "" {
			flags = append(flags, flag[0], redact.New(of.Secrets()...).Text(flag[1]))
		}
	}
	if !r.castAddressed() && len(r.served) < len(of.Agents) {
		for _, spec := range r.served {
			flags = append(flags, "--agent", spec)
		}
	}
	return flags
}
