package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// ErrImported is wrapped by the error of [Resume] for a run that needs [ResumeImported].
var ErrImported = errors.New("was imported, and an export holds no scenario files or agents")

// ResumeImported locks an imported run, so that r can play the trials that it lacks.
// r comes from [New], and must have the stored trials at their positions. Its files and
// settings are not stored, since the imported records would then look as if this store had made them.
// Call NextRound before the trials.
func ResumeImported(ctx context.Context, db *store.Store, id string, r *Run, q Request) (*Session, error) {
	head, err := db.Head(ctx, id)
	if err != nil {
		return nil, err
	}
	s, err := resumed(ctx, db, head, r)
	if err != nil {
		return nil, err
	}
	if err := r.fit(ctx, head, q); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot resume run %s: %w", head.ID, err)
	}
	return s, nil
}

// fit takes the number of trials and the kinds of variant from an imported run, and checks that r has the same scenarios and agents.
func (r *Run) fit(ctx context.Context, head *store.Run, q Request) error {
	const remedy = "name the scenarios and the agents that it began with, in the same order"
	if q.Remote {
		return errors.New("workers need its scenario files in the store, and an imported run has none; leave out --remote")
	}
	cells := slices.Collect((&agenda{Run: r}).cells)
	if !q.Given("trials") && len(cells) > 0 {
		r.Trials = max(1, head.Planned/len(cells))
	}
	if err := r.checkSize(); err != nil {
		return err
	}
	if r.Size() != head.Planned {
		return fmt.Errorf("it was planned with %d trials, and what you named gives %d; %s", head.Planned, r.Size(), remedy)
	}
	var misfit error
	hashes := map[string]string{}
	for _, b := range r.Bundles() {
		hashes[b.ID] = b.Hash
	}
	swept, injected, plain := q.Sweep, q.Inject, map[string]cell{}
	err := r.Past.Each(ctx, func(position int, t record.Summary) {
		c := cell{t.Scenario, t.Agent}
		swept = swept || t.Sweep != nil && t.Sweep.Kind() == record.VariantSweep || t.NotSwept != ""
		injected = injected || t.Sweep != nil && t.Sweep.Kind() == record.VariantInject || t.NotInjected != ""
		switch {
		case misfit != nil:
		case position > head.Planned && t.Sweep != nil && plain[t.Sweep.Of] == c:
		case position > head.Planned || t.Sweep != nil:
			misfit = fmt.Errorf("its trial %s has no place among the %d that were planned", t.ID, head.Planned)
		default:
			plain[t.ID] = c
			if want, number := cells[(position-1)/r.Trials], (position-1)%r.Trials+1; c != want || t.Number != number {
				misfit = fmt.Errorf("%s is trial %d of %s with %s, and what you named puts trial %d of %s with %s there; %s",
					t.ID, t.Number, c.scenario, c.agent, number, want.scenario, want.agent, remedy)
			} else if t.Hash != "" && t.Hash != hashes[t.Scenario] {
				misfit = fmt.Errorf("the scenario %s has changed since its trial %s; name the file as it was then, or start a new run", t.Scenario, t.ID)
			}
		}
	})
	if r.Variants = variantKinds(swept, injected); r.Variants == nil && head.VariantsUnfinished {
		err = errors.Join(err, errors.New("the export does not say which variants it was to have; give --sweep or --inject, as it began with"))
	}
	return errors.Join(err, misfit)
}
