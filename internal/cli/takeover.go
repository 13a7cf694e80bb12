package cli

import (
	"context"
	"fmt"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// takeOver runs one trial whose first turns are played from a record, as a run
// of its own.
func (a *App) takeOver(ctx context.Context, from *replay.Finder, id string, f replayFlags) error {
	old, err := from.Store.One(ctx, id)
	if err != nil {
		return err
	}
	s, err := from.FindOrRestore(ctx, old)
	if err != nil {
		return err
	}
	pool := &provider.Pool{}
	defer pool.Close()
	roster, err := a.roster(f.Choice, pool, terminal.NewProgress(a.printer(a.Stderr), false).Waiting)
	if err != nil {
		return err
	}
	r, err := run.New([]*scenario.Scenario{s}, roster, run.Request{Trials: 1, Jobs: 1})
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

	// The run must not be resumed, since that would play all its turns live.
	r.Settings = nil
	session, err := run.Start(ctx, from.Store, r)
	if err != nil {
		return err
	}
	defer session.Close()
	spans := a.spans(ctx, r.Agents...)
	defer spans.Close()
	if err := session.Execute(ctx, func(_ int, rec *record.Trial) { spans.Trial(rec) }); err != nil {
		return err
	}
	return a.conclude(context.WithoutCancel(ctx), from.Store, r, outputFlags{json: f.json})
}
