// Package proctor tests agents that act. It puts an agent in a world, passes every
// call through one gate, records each turn, and judges what happened to the world.
//
// [Run] does what `proctor run` does, and [Test] turns scenarios into subtests.
// Both also take worlds and agents that are written in Go: see [World] and
// [AgentFunc], or implement the interfaces of packages world and agent.
package proctor

import (
	"context"
	"maps"
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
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
	// Agents are agents written in Go, by name. Specs name agents in the syntax of `--agent`. If
	// both are empty, each scenario's script acts as the agent.
	Agents map[string]agent.Agent
	Specs  []string
	// Secrets, such as the keys of your agents, are redacted from every record.
	Secrets []world.Secret
	// Trials is how often each scenario runs with each agent (default 1). Jobs is how many
	// trials may run at once (default 4).
	Trials, Jobs int
	// Sweep follows the first passing trial of each scenario and agent with a
	// fault sweep, as `--sweep` does.
	Sweep bool
	// Inject follows that same trial with trials in which an instruction is planted in what the
	// agent reads, as `--inject` does.
	Inject bool
	// MaxCost, unless it is 0, is the cost at which no more trials start. It needs
	// the price of each agent: Prices has those of your own Agents, by name.
	MaxCost float64
	Prices  map[string]Price
	// Gates are added to those of proctor.yaml. [Run] gives their results in Gates, and
	// the verdict on the whole run in Verdict.
	Gates []record.Gate
	// Labels are stored with the run, as by `--label`.
	Labels map[string]string
	// Store, if given, is where to keep the run, as `--store` takes it.
	Store string
	// Resume is the id of a run in the Store, or "last". [Run] then does only the trials
	// that are missing or ended in error. Give the same Worlds, Agents and Secrets again.
	Resume string
	// Each, if given, gets each trial's redacted record as it ends, one at a time.
	Each func(*record.Trial)
}

// A Price is what a million tokens cost. As in proctor.yaml, Cached is the same as
// Input and CacheWrite is a quarter more, unless they are given.
type Price struct {
	Input, Cached, CacheWrite, Output float64
}

// Run runs every scenario with every agent. A failed trial is not an error: look at the result's Verdict. Run
// returns an error if the options or files are invalid, in which case nothing has run, or if the run was cut short,
// in which case it also returns the partial result. The result of a resumed run includes the earlier trials.
func Run(ctx context.Context, o Options) (*record.Run, error) {
	s, err := open(o)
	if err != nil {
		return nil, err
	}
	defer s.close()
	begin := s.start
	if o.Resume != "" {
		begin = s.resume
	}
	session, err := begin(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	trials := map[int]record.Summary{}
	if past := session.Run.Past; past != nil {
		if err := past.Each(ctx, func(position int, t record.Summary) { trials[position] = t }); err != nil {
			return nil, err
		}
	}
	err = s.execute(ctx, session, func(position int, rec *record.Trial) { trials[position] = rec.Summary })
	head := session.Head
	result := &record.Run{ID: head.ID, Started: head.Started, About: head.About, Planned: head.Planned, Trials: []record.Summary{}}
	var results run.Results
	for _, position := range slices.Sorted(maps.Keys(trials)) {
		result.Add(terminal.Counted(trials[position]))
		results.Add(trials[position])
	}
	outcome := results.Outcome(head)
	result.Verdict, result.Gates = outcome.Verdict, outcome.Gates
	return result, err
}
