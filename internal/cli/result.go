package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/record"
)

// conclude reports on what the store holds of a run, and returns its exit status.
func (a *App) conclude(ctx context.Context, db *store.Store, r *run.Run, f runFlags) error {
	result, err := a.openRun(ctx, db, r.ID)
	if err != nil {
		a.complain(err)
		return exitUndecided
	}
	err = errors.Join(a.printResult(ctx, result, f.json), f.outputs.write(ctx, result), writeEvidence(ctx, db, r, f.evidence))
	status := f.outputs.status(a, result, f.allowSkips)
	if err != nil {
		a.complain(err)
		if status == nil {
			return exitUndecided
		}
	}
	return status
}

// writeEvidence holds all the run's summaries, and so reads them only if asked to.
func writeEvidence(ctx context.Context, db *store.Store, r *run.Run, f evidenceFile) error {
	if f.path == "" {
		return nil
	}
	stored, err := db.Run(ctx, r.ID)
	if err != nil {
		return err
	}
	return f.write(ctx, db, &stored.Run, r.Agents)
}

// status is nil only if some trial ran, each that was planned passed or was
// allowed not to, and the agent recovered from each fault of a sweep that it met.
func (f outputFlags) status(a *App, r *export.Run, allowSkips bool) error {
	head := r.Head
	failed := head.Failed > r.KnownFailures()
	if f.minRate.set {
		gates := r.Gates(f.minRate.value)
		for _, g := range gates {
			standing, rate := "may or may not meet", terminal.Percent(g.Rate)
			if g.Met {
				standing = "meets"
			} else if g.Missed {
				standing = "is below"
			}
			if g.Floor < g.Rate {
				rate += " (" + terminal.Percent(g.Floor) + " if the errors were failures)"
			}
			a.printer(a.Stderr).Line("%s: a pass rate of %s, without the scenarios that it is known to fail, %s --min-pass-rate %s.",
				g.Agent, rate, standing, f.minRate.String())
		}
		failed = slices.ContainsFunc(gates, func(g stats.Gate) bool { return g.Missed })
	}
	swept := func(outcome string) bool {
		return slices.ContainsFunc(r.Sweep, func(t record.Summary) bool { return t.Sweep.Outcome == outcome })
	}
	switch {
	case failed || swept(record.SweepGaveUp) || swept(record.SweepAppliedTwice):
		return exitFailed
	case head.Errors > 0 || head.Skipped > 0 && !allowSkips || head.Total() < head.Planned || head.Passed+head.Failed == 0 || swept(record.SweepUndecided):
		return exitUndecided
	case f.minRate.set && len(r.Gates(0)) < len(r.ByAgent()):
		a.printer(a.Stderr).Line("An agent has no pass rate to set against --min-pass-rate.")
		return exitUndecided
	}
	return nil
}

func (a *App) openRun(ctx context.Context, db *store.Store, id string) (*export.Run, error) {
	r, err := export.Open(ctx, db, id)
	if err == nil {
		r.Commands.Store = a.storeFlags()
	}
	return r, err
}

func (a *App) printResult(ctx context.Context, r *export.Run, asJSON bool) error {
	if asJSON {
		return outfile.Buffered(a.Stdout, func(w io.Writer) error { return export.JSON(ctx, w, r) })
	}
	return a.printer(a.Stdout).Run(&r.Head.Run, r.Digest, r.Commands, func(id string) (*record.Trial, error) { return r.Store.Trial(ctx, id) })
}
