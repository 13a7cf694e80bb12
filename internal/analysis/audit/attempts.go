package audit

import (
	"cmp"
	"context"

	"github.com/proctor/proctor/record"
)

// An attempt is a mutant that is yet to be played.
type attempt struct {
	mutant
	// fallbacks are played in order until works accepts a trial. If it accepts none, the first trial is used.
	fallbacks []mutant
	works     func(*record.Trial) bool
	// settled, if it is set, reports whether earlier attempts have made this one needless.
	settled func() bool
	// use receives the chosen mutant and its trial.
	use func(mutant, *record.Trial)
}

func (t attempt) needed() bool { return t.settled == nil || !t.settled() }

// playAll plays several attempts at once if there are slots to spare. It uses their results in
// order, and drops those that have become needless, so the report is the same for any number of slots.
func (a *auditor) playAll(ctx context.Context, attempts []attempt) (err error) {
	type result struct {
		attempt
		rec *record.Trial
		err error
	}
	// The first running attempt has the scenario's own slot, and each further one has borrowed one.
	var running []chan result
	finishOldest := func() {
		r := <-running[0]
		if running = running[1:]; len(running) > 0 {
			a.slots.Release(1)
		}
		if err = cmp.Or(err, r.err); err == nil && r.needed() {
			a.tried = append(a.tried, r.name)
			r.use(r.mutant, r.rec)
		}
	}
	// Trials in a shared world run one at a time, because each may leave state behind for the next.
	borrowSlot := func() bool { return a.scenario.World.Reserve == nil && a.slots.TryAcquire(1) }
	for _, t := range attempts {
		for len(running) > 0 && (err != nil || t.needed() && !borrowSlot()) {
			finishOldest()
		}
		if err != nil || !t.needed() {
			continue
		}
		done := make(chan result, 1)
		running = append(running, done)
		go func() {
			rec, err := a.playAttempt(ctx, &t)
			done <- result{t, rec, err}
		}()
	}
	for len(running) > 0 {
		finishOldest()
	}
	return err
}

// playAttempt plays the mutant and, if needed, its fallbacks. It returns the chosen trial and sets t.mutant to match.
func (a *auditor) playAttempt(ctx context.Context, t *attempt) (*record.Trial, error) {
	first, err := a.play(ctx, t.mutant)
	if err != nil || t.works == nil || t.works(first) {
		return first, err
	}
	for _, m := range t.fallbacks {
		if rec, err := a.play(ctx, m); err != nil || t.works(rec) {
			t.mutant = m
			return rec, err
		}
	}
	return first, nil
}
