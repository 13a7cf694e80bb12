package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// resume takes up a stored run, with its scenarios and settings as they were.
func (s *runner) resume(ctx context.Context) (err error) {
	if s.db, err = store.Open(ctx, s.storePath()); err != nil {
		return err
	}
	if s.head, err = s.db.Head(ctx, s.flags.resume); err != nil {
		return err
	}
	id := s.head.ID
	if s.release, err = s.db.Lock(ctx, id); err != nil {
		return err
	}
	if s.settings, err = settingsOf(s.head); err != nil {
		return err
	}
	wasRemote := s.settings.Remote
	if err = s.settings.amend(s.flags); err == nil {
		err = s.rebuild(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot resume run %s: %w", id, err)
	}
	if wasRemote && store.IsPostgres(s.storePath()) {
		if err := s.settleQueue(ctx); err != nil {
			return err
		}
	}
	s.head.Settings = s.settings.encode()
	if err := s.db.NextRound(ctx, s.head); err != nil {
		return err
	}
	// No other process can add a trial from here on.
	now, err := s.db.Head(ctx, id)
	if err == nil {
		s.head.Tally = now.Tally
		s.printer(s.Stderr).Line("Resuming run %s with its stored scenarios and settings: %d of %s to do.", id, left(s.head), phrase.Count(s.head.Planned, "trial"))
	}
	return err
}

func (s *runner) rebuild(ctx context.Context) error {
	s.delegating = s.settings.Remote
	bundles, err := s.db.Scenarios(ctx, s.head.ID)
	if err != nil {
		return err
	}
	s.run = &run.Run{ID: s.head.ID, Started: s.head.Started, Past: storedRun{s.db, s.head.ID}}
	if s.run.Scenarios, err = s.loader().Restore(ctx, bundles...); err != nil {
		return err
	}
	roster, err := s.storedRoster(s.settings, s.flags.BaseURL, s.pool, s.progress.Waiting)
	if err == nil {
		err = s.settings.fill(roster, s.run)
	}
	if err == nil && s.run.Size() != s.head.Planned {
		err = fmt.Errorf("it was planned with %d trials, and its stored files give %d", s.head.Planned, s.run.Size())
	}
	return err
}

// amend takes the flags that say how a run goes on. Those that say what it is may
// be given again, as when --resume is added to the first command, but not changed.
func (s *runSettings) amend(f runFlags) error {
	if len(f.targets) > 0 && !slices.EqualFunc(f.targets, s.Targets, samePath) {
		return errors.New("it has its own scenarios; name none, or start a new run")
	}
	for _, flag := range []struct {
		name string
		same bool
	}{
		{"only", slices.Equal(f.only, s.Only)}, {"agent", slices.Equal(f.Specs, s.Agents)},
		{"trials", f.trials == s.Trials}, {"sweep", f.sweep == s.Sweep},
		{"base-url", s.BaseURL.Fits([]byte(f.BaseURL))}, {"api-key-env", f.KeyEnv == s.KeyEnv},
		{"grader", f.Grader == s.Grader}, {"user", f.User == s.User}, {"config", samePath(f.Config, s.Config.Path)},
	} {
		if f.given(flag.name) && !flag.same {
			return fmt.Errorf("it began with another --%s; leave that out, or start a new run", flag.name)
		}
	}
	if f.given("jobs") {
		s.Jobs = f.jobs
	}
	if f.given("max-cost") {
		s.MaxCost = f.maxCost
	}
	if f.given("remote") {
		s.Remote = f.remote
	}
	return nil
}

func samePath(a, b string) bool { return filepath.Clean(a) == filepath.Clean(b) }

// offerResume says how to go on with a run that was cut short.
func (s *runner) offerResume(cut error) {
	var flags []string
	if errors.Is(cut, run.ErrSpent) {
		flags = []string{"--max-cost", "MORE"}
	}
	s.printer(s.Stderr).Line("To go on: %s", terminal.Commands{Store: s.storeFlags()}.Resume(s.head.ID, flags...))
}

// storedRun is a stored run as a [run.Past].
type storedRun struct {
	*store.Store
	run string
}

func (p storedRun) Each(ctx context.Context, visit func(int, record.Summary)) error {
	for entry, err := range p.Summaries(ctx, p.run) {
		if err != nil {
			return err
		}
		visit(entry.Position, entry.Summary)
	}
	return nil
}

func (p storedRun) Spent(ctx context.Context) (float64, string, error) {
	return p.Store.Spent(ctx, p.run)
}
