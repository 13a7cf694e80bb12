package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// Stored drafts from the stored trial with this id, for a file that is to be saved at out.
// If asWrong is set and out is "", the draft is the trial's own scenario file with a wrong script added.
func Stored(ctx context.Context, finder *replay.Finder, id string, asWrong bool, out string) (*Draft, error) {
	rec, err := finder.Store.One(ctx, id)
	if err != nil {
		return nil, err
	}
	inPlace := asWrong && out == ""
	if inPlace && (rec.Suite == "" || len(finder.Targets) > 0) {
		if !WentWrong(rec) {
			return nil, fmt.Errorf("trial %s did not fail: its verdict is %s; with --out FILE, its script goes into a copy of the scenario all the same", rec.ID, rec.Verdict)
		}
		s, err := finder.Find(ctx, rec)
		switch {
		case errors.Is(err, replay.ErrGone):
			return nil, fmt.Errorf("%w; name its file or folder after the id", err)
		case err != nil:
			return nil, err
		case s.Suite == "":
			return AddWrong(ctx, finder.Loader, rec, s)
		}
	}
	if rec, err = withTrustedWorld(ctx, finder, rec); err != nil {
		return nil, err
	}
	out = cmp.Or(out, "draft.yaml")
	if !asWrong && !WentWrong(rec) {
		return From(ctx, finder.Loader, rec, out)
	}
	d, err := Wrong(ctx, finder.Loader, rec, out)
	if err == nil && inPlace {
		d.Notes = append(d.Notes, "A built-in scenario cannot be edited, so this is a copy of it. Save it with --out FILE.")
	}
	return d, err
}

// withTrustedWorld returns a record whose world is safe to set up. An imported record
// could name any command, so its settings are replaced by those of the local file that
// a replay would load. If targets are named, that is done for any record.
func withTrustedWorld(ctx context.Context, finder *replay.Finder, rec *record.Trial) (*record.Trial, error) {
	if len(finder.Targets) == 0 {
		if own, err := finder.Store.Scenarios(ctx, rec.Run, rec.Scenario); err != nil || len(own) > 0 {
			return rec, err
		}
	}
	s, err := finder.Find(ctx, rec)
	if errors.Is(err, replay.ErrGone) && len(finder.Targets) == 0 {
		return nil, fmt.Errorf("%w, and the store has no copy; name its file or folder after the id", err)
	} else if err != nil {
		return nil, err
	}
	local := *rec
	local.File, local.Suite, local.Source = s.File, s.Suite, run.Plan(s).Redactor().Value(s.Source).(value.Object)
	return &local, nil
}
