// Package proctor tests agents that act. It puts an agent in a world, passes every
// call through one gate, records each turn, and judges what happened to the world.
//
// [Run] does what `proctor run` does, and [Test] turns scenarios into subtests.
// Both also take worlds and agents that are written in Go: see [World] and
// [AgentFunc], or implement the interfaces of packages world and agent.
package proctor

import (
	"context"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// Options say what to run. The zero Options are those of `proctor run` with no
// arguments, but store nothing.
type Options struct {
	// Scenarios are files, folders and built-in suites, and Only keeps those
	// whose id fits one of its globs.
	Scenarios, Only []string
	// Worlds are kinds of world, by the name that a scenario gives as its
	// `kind`, in addition to the built-in ones.
	Worlds map[string]world.Kind
	// Agents are your own, by name, and Specs are as `--agent` takes them. With
	// neither, each scenario's script plays.
	Agents map[string]agent.Agent
	Specs  []string
	// Secrets, such as the keys of your agents, are redacted from every record.
	Secrets []world.Secret
	// Trials is the number for each scenario and agent: 1. Jobs is how many may
	// be under way at once: 4.
	Trials, Jobs int
	// Store, if given, is where to keep the run, as `--store` takes it.
	Store string
	// Each, if given, gets each trial's redacted record as it ends, one at a time.
	Each func(*record.Trial)
}

// Run runs every scenario with every agent. A trial that fails is no error: look
// at the result. An error is for options or files that are wrong, and then
// nothing has run, or for a run that was cut short, whose result is returned too.
func Run(ctx context.Context, o Options) (*record.Run, error) {
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	defer s.close()
	trials := make([]record.Summary, s.run.Size())
	err = s.execute(ctx, s.run, func(position int, rec *record.Trial) { trials[position-1] = rec.Summary })
	result := &record.Run{ID: s.run.ID, Started: s.run.Started, Planned: len(trials), Trials: []record.Summary{}}
	for _, t := range trials {
		if t.ID != "" {
			result.Add(t)
		}
	}
	return result, err
}
