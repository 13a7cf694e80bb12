package agents

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/suggest"
)

// A Choice holds the command-line flags that choose the agents.
type Choice struct {
	// Specs name the agents.
	Specs []string
	// BaseURL and KeyEnv say where a model that a spec names is served.
	BaseURL, KeyEnv string
	// Grader and User are specs too, and Config is the path of a file.
	Grader, User, Config string
}

// A Roster turns a Choice into agents. It validates them before any trial starts.
type Roster struct {
	Choice
	File   *Config
	Getenv func(string) string
	// VendorEnv, if set, replaces Getenv for a model with no base URL and no key variable
	// of its own. Its key is the vendor's usual one, and goes only to that vendor.
	VendorEnv func(string) string
	Pool      *provider.Pool
	// KeepAsking is passed on to the [provider.Settings] of every model.
	KeepAsking bool
	// NeedPrices refuses a model whose price is not known, as a run with a cost cap must.
	NeedPrices bool
	// Waiting is called with the reason when a model's requests are delayed.
	Waiting func(string)
	// Addressed is true if --base-url or --api-key-env applied to some model. served lists the tested agents that they applied to.
	Addressed bool
	served    []string
}

// Resolve returns the agents under test, and the cast that the scenarios need. The
// agents in own are ready made and come first. With no agent at all, the script plays.
func (r *Roster) Resolve(scenarios []*scenario.Scenario, own ...Agent) (tested []Agent, cast Cast, err error) {
	specs := r.Specs
	if specs == nil && own == nil {
		specs = []string{"scripted"}
	}
	for _, a := range own {
		if a.Price == nil && r.NeedPrices {
			return nil, cast, fmt.Errorf("a cost cap needs the price of the agent %s; add it to Options.Prices", a.Name)
		}
		tested = append(tested, a)
	}
	for i, spec := range specs {
		if slices.Contains(specs[:i], spec) {
			return nil, cast, fmt.Errorf("--agent %s is given twice; --trials N runs it N times", spec)
		}
		a, err := r.agent(spec)
		if err == nil && a.Price == nil && r.NeedPrices {
			err = errNoPrice
		}
		if err != nil {
			return nil, cast, r.Locate("--agent", spec, err)
		}
		tested = append(tested, a)
	}
	if cast, err = r.Cast(scenarios, tested); err != nil {
		return nil, cast, err
	}
	if !r.Addressed && !r.castAddressed() && r.BaseURL+r.KeyEnv != "" {
		// Otherwise the script would play, and the user would take its passes for the model's.
		return nil, cast, errors.New("--base-url and --api-key-env are for a model given on the command line, as in --agent chat/MODEL; a named agent has its own")
	}
	return tested, cast, nil
}

var errNoPrice = errors.New("--max-cost needs its price, as does a gate with max_cost; add it under `prices` in " + ConfigName)

// Locate prefixes an error with where the spec was given: its position in the file, or the flag.
func (r *Roster) Locate(flag, spec string, err error) error {
	if slices.Contains(r.File.Names(), spec) {
		return fmt.Errorf("%s: agent %s: %w", r.File.At(spec), spec, err)
	}
	return fmt.Errorf("%s %s: %w", flag, spec, err)
}

var retries = map[string]scripted.Retry{"scripted": scripted.Never, "scripted/same-key": scripted.SameKey, "scripted/new-key": scripted.NewKey}

// Builtin returns the specs that need neither a model's name nor a file.
func Builtin() []string {
	return slices.Concat(slices.Sorted(maps.Keys(retries)), []string{Obeying}, program.Presets())
}

func (r *Roster) agent(spec string) (Agent, error) {
	if retry, ok := retries[spec]; ok {
		return Retrying(spec, retry), nil
	} else if spec == Obeying {
		return obeying(), nil
	}
	if spec == App && !slices.Contains(r.File.Names(), spec) {
		return r.app()
	}
	s, err := r.settings(spec, true)
	if err != nil {
		return Agent{}, err
	}
	a := Agent{Name: spec, Price: r.price(spec, s)}
	if s.Model != nil {
		m, err := model.New(*s.Model, r.envOf(s.Model))
		if err != nil {
			return a, err
		}
		a.For, a.Secrets = always(m), slices.Concat(m.Secrets(), s.Secrets)
		a.Origin = Origin{Kind: "model", Provider: s.Model.Provider, Model: s.Model.Model, Endpoint: m.Origin(), Vendor: m.AtVendor(), Live: s.Live}
		return a, nil
	}
	s.Program.KeepAsking = r.KeepAsking
	p, err := program.New(*s.Program, r.Getenv)
	if err != nil {
		return a, err
	}
	a.For, a.Secrets = always(p), slices.Concat(p.Secrets(), s.Secrets)
	a.Origin = Origin{Kind: "program", Provider: s.Program.Preset, Model: s.Program.Model, Live: s.Live}
	return a, nil
}

// App is the spec of the model that the program of an app world asks for.
const App = "app"

func (r *Roster) app() (Agent, error) {
	s := provider.Settings{BaseURL: r.BaseURL, KeyEnv: r.KeyEnv, Pool: r.Pool, KeepAsking: r.KeepAsking}
	if s.BaseURL+s.KeyEnv != "" {
		r.Addressed, r.served = true, append(r.served, App)
	}
	m, err := model.NewApp(s, r.envOf(&s))
	if err != nil {
		return Agent{}, err
	}
	return Agent{Name: App, For: always(m), Secrets: m.Secrets, Price: r.File.Price(App), Origin: Origin{Kind: "model", Provider: App, Vendor: s.BaseURL == ""}}, nil
}

func (r *Roster) envOf(s *provider.Settings) func(string) string {
	if r.VendorEnv != nil && s.BaseURL+s.KeyEnv == "" {
		return r.VendorEnv
	}
	return r.Getenv
}

func always(a agent.Agent) func(*scenario.Scenario) agent.Agent {
	return func(*scenario.Scenario) agent.Agent { return a }
}

// settings resolves a spec. --base-url and --api-key-env apply to an agent under test. They apply to a grader or user
// only if its spec names a bare protocol, which has no address of its own.
func (r *Roster) settings(spec string, tested bool) (s *settings, err error) {
	name, id, hasModel := strings.Cut(spec, "/")
	baseURL, keyEnv := r.BaseURL, r.KeyEnv
	if !tested && !namesOnlyAProtocol(spec) {
		baseURL, keyEnv = "", ""
	}
	switch {
	case slices.Contains(r.File.Names(), spec):
		baseURL, keyEnv = "", ""
		s, err = r.File.settings(spec, r.Getenv)
	case slices.Contains(program.Presets(), name):
		s = &settings{Program: &program.Settings{Preset: name, Model: id, BaseURL: baseURL, KeyEnv: keyEnv}}
	case hasModel && name != "scripted":
		s = &settings{Model: &provider.Settings{Provider: name, Model: id, BaseURL: baseURL, KeyEnv: keyEnv}}
	default:
		known := slices.Concat([]string{"scripted", "scripted/same-key", "scripted/new-key", Obeying, App, "PROVIDER/MODEL"}, program.Presets(), r.File.Names())
		return nil, fmt.Errorf("unknown agent; %s", suggest.Hint(spec, known))
	}
	if baseURL+keyEnv != "" {
		r.Addressed = true
		if tested {
			r.served = append(r.served, spec)
		}
	}
	if err == nil && s.Model != nil {
		s.Model.Pool, s.Model.Waiting, s.Model.KeepAsking = r.Pool, r.Waiting, r.KeepAsking
	}
	return s, err
}

func namesOnlyAProtocol(spec string) bool {
	name, _, hasModel := strings.Cut(spec, "/")
	return hasModel && slices.Contains([]string{"chat", "messages", "responses"}, name)
}

func (r *Roster) castAddressed() bool {
	return namesOnlyAProtocol(r.Grader) || namesOnlyAProtocol(r.User)
}

func (r *Roster) price(spec string, s *settings) *Price {
	if s.Model != nil {
		return r.File.Price(spec, s.Model.Provider+"/"+s.Model.Model)
	}
	return r.File.Price(spec, s.Program.Preset+"/"+s.Program.Model)
}

// Rerun returns the flags that a rerun needs, without any credential in the URL,
// in the form of report.Commands.
func (r *Roster) Rerun(tested []Agent, cast Cast) []string {
	var flags []string
	for _, flag := range [][2]string{{"--base-url", r.BaseURL}, {"--api-key-env", r.KeyEnv}, {"--grader", r.Grader}, {"--user", r.User}, {"--config", r.Config}} {
		if flag[1] != "" {
			flags = append(flags, flag[0], redact.New(Secrets(tested, cast)...).Text(flag[1]))
		}
	}
	if !r.castAddressed() && len(r.served) < len(tested) {
		for _, spec := range r.served {
			flags = append(flags, "--agent", spec)
		}
	}
	return flags
}
