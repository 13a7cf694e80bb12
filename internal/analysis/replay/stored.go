package replay

import (
	"context"
	"errors"

	"github.com/proctor/proctor/record"
)

// Replay plays a stored trial again. Its outcome is Unknown if its scenario cannot be found.
func (f *Finder) Replay(ctx context.Context, rec *record.Trial) (*Result, error) {
	s, err := f.FindOrRestore(ctx, rec)
	if errors.Is(err, ErrGone) {
		return &Result{Trial: rec.ID, Scenario: rec.Scenario, Agent: rec.Agent, Outcome: Unknown, Was: rec.Verdict, Remarks: []string{err.Error()}}, nil
	} else if err != nil {
		return nil, err
	}
	return Trial(ctx, s, rec, f.Ignore...)
}
