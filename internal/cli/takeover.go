package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// takeOver runs one trial whose first turns are played from a record, as a run
// of its own.
func (a *App) takeOver(ctx context.Context, from *replayer, id string, f replayFlags) error {
	var old *record.Trial
	for rec, err := range records(ctx, from.db, id) {
		if err != nil {
			return err
		} else if old != nil {
			return fmt.Errorf("--from-turn takes one trial, such as %s, and not a run of several", old.ID)
		}
		old = rec
	}
	if old == nil {
		return fmt.Errorf("run %s has no trial", id)
	}
	s, err := from.scenario(ctx, old)
	if err != nil {
		return err
	}
	pool := &provider.Pool{}
	defer pool.Close()
	r := &run.Run{ID: run.NewID(), Started: time.Now(), Scenarios: []*scenario.Scenario{s}, Trials: 1, Jobs: 1}
	roster, err := a.roster(f.Choice, pool, terminal.NewProgress(a.printer(a.Stderr), false).Waiting)
	if err == nil {
		r.Agents, r.Cast, err = roster.Resolve(r.Scenarios)
	}
	if err != nil {
		return err
	}
	if r.Size() == 0 {
		return fmt.Errorf("%s is tagged %s: it tests the world, and only scripts run it", s.ID, scenario.HarnessTag)
	}
	live := &r.Agents[0]
	handover, err := replay.From(ctx, s, old, f.from, live.For(s), r.Cast.User)
	if err != nil {
		return fmt.Errorf("--from-turn %d: %w", f.from, err)
	}
	if handover.Difference != nil {
		a.printer(a.Stderr).Line("The world now answers the earlier turns differently. The agent is told the new answers.")
		a.printer(a.Stderr).Difference(handover.Difference)
	}
	live.For, r.Cast.User = func(*scenario.Scenario) agent.Agent { return handover }, handover

	// Without settings it cannot be resumed, which would run all its turns live.
	head := store.Run{Run: record.Run{ID: r.ID, Started: r.Started, Planned: 1}, Flags: roster.Rerun(r.Agents, r.Cast)}
	if err := from.db.AddRun(ctx, head, r.Bundles()...); err != nil {
		return err
	}
	spans, lasting := a.spans(ctx, r.Agents...), context.WithoutCancel(ctx)
	defer spans.Close()
	err = r.Execute(ctx, func(position int, rec *record.Trial) error {
		spans.Trial(rec)
		return from.db.AddTrial(lasting, position, rec)
	})
	if err != nil {
		return err
	}
	return a.conclude(lasting, from.db, r, runFlags{json: f.json})
}
