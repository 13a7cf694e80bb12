package tau

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
)

// AgentName is what a run calls the agent of the recordings.
const AgentName = "recorded"

// A Playback is a file of recordings, ready to be played.
type Playback struct {
	// Scenarios has one for each task, with the criteria that the recordings state.
	Scenarios []*scenario.Scenario
	// Caveat, if set, says why verdicts may differ from the recorded rewards.
	Caveat string
	// Results counts the recorded tool results that have been compared so far, and Differences
	// lists those for which the world gave another result.
	Results     int
	Differences []string

	recordings []*recording
	// indexOf gives the index in Scenarios of each task's scenario.
	indexOf map[*task]int
}

// Playback reads recordings in the format of either release. loader must know the
// starlark world.
func (d *Data) Playback(ctx context.Context, name string, loader *scenario.Loader) (*Playback, error) {
	recordings, f, err := d.recordings(name)
	if err != nil {
		return nil, err
	}
	p := &Playback{recordings: recordings, indexOf: map[*task]int{}}
	if f != d.format {
		p.Caveat = fmt.Sprintf("These recordings are of %s, and the %s world follows %s, whose tools differ a little.", f, d.name, d.format)
	}
	messages := liveMessages
	for _, r := range recordings {
		messages = max(messages, len(r.exchanges)+1)
	}
	others, err := d.sharedFiles(true)
	if err != nil {
		return nil, err
	}
	// The scenarios get paths below the recordings file, where no real file can exist. A replay
	// therefore never mistakes a scenario on disk for one of these.
	inMemory := func(f File) bundle.File { return bundle.File{Path: filepath.Join(name, f.Path), Text: f.Content} }
	var bundles []bundle.Scenario
	for i, t := range tasksOf(recordings) {
		own, err := d.scenario(t, messages)
		if err != nil {
			return nil, err
		}
		b := bundle.Scenario{ID: d.id(t), Files: []bundle.File{inMemory(own)}}
		for _, f := range others {
			b.Files = append(b.Files, inMemory(f))
		}
		p.indexOf[t], bundles = i, append(bundles, b)
	}
	p.Scenarios, err = loader.Restore(ctx, bundles...)
	return p, err
}

// Len returns the number of recordings.
func (p *Playback) Len() int { return len(p.recordings) }

// Play plays each recording as a trial of r, in file order, and passes its record to done. The
// scenarios of r must be p.Scenarios.
func (p *Playback) Play(ctx context.Context, r *run.Run, done func(position int, rec *record.Trial) error) error {
	plans, trials := make([]*trial.Plan, len(p.Scenarios)), make([]int, len(p.Scenarios))
	for n, recording := range p.recordings {
		i := p.indexOf[recording.task]
		s := p.Scenarios[i]
		trials[i]++
		if plans[i] == nil {
			plans[i] = run.Plan(s.WithoutRubrics())
		}
		var results comparison
		rec, err := results.play(ctx, recording, s, plans[i], nil)
		// The rubrics are graded only if everything else passed. A trial that has already failed
		// must not be skipped because there is no grader.
		if err == nil && rec.Verdict == record.Pass && scenario.Uses(s.Expect, "rubric") {
			rec, err = new(comparison).play(ctx, recording, s, run.Plan(s, agents.Agent{Secrets: r.Secrets()}), r.Cast.Grader)
		}
		if err != nil {
			return err
		}
		rec.ID, rec.Run, rec.Agent, rec.Number, rec.Hash = fmt.Sprintf("%s-%d", r.ID, n+1), r.ID, AgentName, trials[i], r.Bundles()[i].Hash
		if rec.Grades == nil {
			rec.Cost = new(0.0)
		}
		p.Results += results.compared
		for _, difference := range results.differences {
			p.Differences = append(p.Differences, rec.ID+": "+difference)
		}
		if err := done(n+1, rec); err != nil {
			return err
		}
	}
	return nil
}
