package cli

import (
	"context"
	"errors"
	"io"

	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/record"
)

// play runs, stores and reports a run that cannot be resumed. If each is not nil, it is called for every trial.
func (a *App) play(ctx context.Context, db *store.Store, r *run.Run, asJSON bool, each func(int, *record.Trial)) error {
	session, err := run.Start(ctx, db, r)
	if err == nil {
		defer session.Close()
		err = session.Execute(ctx, each)
	}
	if err == nil {
		return a.reportRun(context.WithoutCancel(ctx), db, r, outputFlags{json: asJSON})
	}
	if ctx.Err() == nil {
		a.printError(err)
	}
	return exitUndecided
}

// reportRun prints the stored run's result, writes its report files, and returns its exit status.
func (a *App) reportRun(ctx context.Context, db *store.Store, r *run.Run, f outputFlags) error {
	result, err := a.openRun(ctx, db, r.ID)
	if err != nil {
		a.printError(err)
		return exitUndecided
	}
	err = errors.Join(a.printResult(ctx, result, f.json), f.write(ctx, result), f.writeEvidence(ctx, db, r))
	status := a.status(result)
	if err != nil {
		a.printError(err)
		if status == nil {
			return exitUndecided
		}
	}
	return status
}

// status returns the exit status for a run's outcome, and explains what the report does not show.
func (a *App) status(r *export.Run) error {
	p := a.printer(a.Stderr)
	for _, g := range r.Outcome.Rates {
		_, sentence := g.Against(*r.Head.Criteria.MinPassRate)
		p.Line("%s", sentence)
	}
	if r.Head.VariantsUnfinished && r.Head.Total() == r.Head.Planned {
		p.Line("%s", r.Outcome.Unfinished)
	} else if r.Outcome.Verdict == record.Error && r.Outcome.Reason != "" {
		p.Line("%s", r.Outcome.Reason)
	}
	return exitFor(r.Outcome.Verdict)
}

func exitFor(v record.Verdict) error {
	switch v {
	case record.Pass:
		return nil
	case record.Fail:
		return exitFailed
	}
	return exitUndecided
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
	return a.printer(a.Stdout).Run(r.Digest, r.Commands, func(id string) (*record.Trial, error) { return r.Store.Trial(ctx, id) })
}
