package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/command"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/server"
	"github.com/proctor/proctor/world"
)

// chatAgents sets all the agents that a chat could have, and the grader. One that
// cannot be had is listed with the reason.
func (a *App) chatAgents(f agentFlags, config *server.Config) error {
	r, err := a.roster(f, &provider.Pool{}, func(string) {})
	if err != nil {
		return err
	}
	// --base-url and --api-key-env are for no preset that was not asked for.
	unasked := *r
	unasked.baseURL, unasked.keyEnv = "", ""
	for _, spec := range slices.Concat([]string{run.Scripted().Name}, f.specs, r.file.Names(), command.Presets()) {
		if slices.ContainsFunc(config.Agents, func(known server.Agent) bool { return known.Name == spec }) {
			continue
		}
		from := &unasked
		if slices.Contains(f.specs, spec) {
			from = r
		}
		agent := from.chatAgent(spec)
		if config.Agents = append(config.Agents, agent); from == r && agent.Unavailable != "" {
			a.printer(a.Stderr).Line("proctor: --agent %s is unavailable: %s", spec, agent.Unavailable)
		}
	}
	if spec := cmp.Or(f.grader, r.file.Grader()); spec != "" {
		var cast run.Run
		switch grader, _, err := r.member(spec, &cast); {
		case err == nil:
			config.Grader, config.Secrets = grader, cast.Cast.Secrets
		case f.grader != "":
			return r.blame("--grader", spec, err)
		default:
			a.printer(a.Stderr).Line("proctor: the grader %s is unavailable, so no rubric is graded: %v", spec, err)
		}
	}
	if !r.addressed && f.baseURL+f.keyEnv != "" {
		return errors.New("--base-url and --api-key-env are for a model given on the command line, as in --agent chat/MODEL")
	}
	return nil
}

func (r *roster) chatAgent(spec string) server.Agent {
	a, err := r.agent(spec)
	if err != nil {
		a.Name, a.Origin.Kind = spec, "model"
		if preset, _, _ := strings.Cut(spec, "/"); slices.Contains(command.Presets(), preset) {
			a.Origin.Kind = "program"
		}
		return server.Agent{Agent: a, Unavailable: err.Error()}
	}
	if a.Origin.Kind == "program" {
		// A program is the same for every scenario.
		if p, ok := a.For(nil).(interface{ Missing() *world.Unavailable }); ok && p.Missing() != nil {
			return server.Agent{Agent: a, Unavailable: p.Missing().Error()}
		}
	}
	return server.Agent{Agent: a}
}
