package run

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// A Session is one process's work on a run, from [Start] or [Resume] until Close.
// It holds the run's lock all that time, so that no other process deletes the run,
// resumes it or judges it again.
type Session struct {
	Run  *Run
	Head *store.Run
	// Reloaded, if set, lets Restore use a scenario's present file when its stored copy
	// is refused, and is told of each such file.
	Reloaded func(file string)

	// db is nil for a run that is not stored.
	db      *store.Store
	release func()
}

// Start gives a new run its id, locks it, and stores its head and the files of its
// scenarios. With a nil db nothing is stored.
func Start(ctx context.Context, db *store.Store, r *Run) (s *Session, err error) {
	r.ID = newID()
	s = &Session{Run: r, db: db, release: func() {}, Head: &store.Run{
		Run:   record.Run{ID: r.ID, Started: time.Now(), About: r.about(ctx), Planned: r.Size()},
		Flags: r.Flags, Settings: r.Settings.encode(), Criteria: r.Criteria, VariantsUnfinished: len(r.Variants) > 0,
	}}
	if db == nil {
		return s, nil
	}
	// The lock comes first, so that nobody ever sees the run without it.
	if s.release, err = db.Lock(ctx, r.ID); err != nil {
		return nil, err
	}
	if err := db.AddRun(ctx, *s.Head, r.Bundles()...); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// newID returns a short id for a run, without letters that look like digits.
func newID() string {
	return strings.NewReplacer("i", "8", "l", "9", "o", "0").Replace(strings.ToLower(rand.Text()[:8]))
}

// Close gives up the lock.
func (s *Session) Close() { s.release() }

// Left counts the trials that were missing or in error when the session began,
// not counting variants.
func (s *Session) Left() int { return s.Head.Planned - s.Head.Total() + s.Head.Errors }

// Execute plays the trials in this process. It stores each as it ends, and then
// gives it to each, which may be nil. An error means that the run was cut short.
func (s *Session) Execute(ctx context.Context, each func(position int, rec *record.Trial)) error {
	if err := s.Run.Execute(ctx, s.storing(ctx, each)); err != nil {
		return err
	}
	return s.finish(ctx)
}

func (s *Session) storing(ctx context.Context, each func(int, *record.Trial)) func(int, *record.Trial) error {
	return func(position int, rec *record.Trial) error {
		if s.db != nil {
			// A trial that has ended is kept even if the run is being interrupted.
			if err := s.db.PutTrial(context.WithoutCancel(ctx), s.Head.Round, position, rec); err != nil {
				return err
			}
		}
		if each != nil {
			each(position, rec)
		}
		return nil
	}
}

// finish records that the variants are complete. Unlike the plain trials, their number is not known in advance, so
// counting them would not show that.
func (s *Session) finish(ctx context.Context) error {
	changed := s.Head.VariantsUnfinished
	if s.Head.VariantsUnfinished = false; s.db == nil || !changed {
		return nil
	}
	return s.db.UpdateRun(context.WithoutCancel(ctx), s.Head)
}
