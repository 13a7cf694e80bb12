package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// Resume locks a stored run and reads its settings. The request may change options
// such as --jobs, but not the trials. Call Restore and then NextRound before the trials.
func Resume(ctx context.Context, db *store.Store, id string, choice agents.Choice, q Request) (*Session, error) {
	head, err := db.Head(ctx, id)
	if err != nil {
		return nil, err
	}
	if head.Settings == nil {
		// Every run that was made in this store has its scenario files there.
		if files, err := db.Scenarios(ctx, head.ID); err != nil {
			return nil, err
		} else if len(files) == 0 {
			return nil, fmt.Errorf("run %s %w; name those that it began with: `proctor run --resume %[1]s FILE... --agent SPEC`", head.ID, ErrImported)
		}
	}
	settings, err := SettingsOf(head)
	if err != nil {
		return nil, err
	}
	if err := settings.amend(choice, q); err != nil {
		return nil, fmt.Errorf("cannot resume run %s: %w", head.ID, err)
	}
	return resumed(ctx, db, head, &Run{Settings: settings, Criteria: q.Criteria, Labels: q.Labels})
}

// resumed locks a stored run, and makes r its continuation. The run keeps its gates unless r has some.
func resumed(ctx context.Context, db *store.Store, head *store.Run, r *Run) (*Session, error) {
	for key, text := range r.Labels {
		// A label that held a secret was stored without it, and so cannot be compared.
		if stored := head.Labels[key]; stored != text && !strings.Contains(stored, redact.MarkerPrefix) {
			return nil, fmt.Errorf("cannot resume run %s: it began with another --label; leave that out, or start a new run", head.ID)
		}
	}
	if r.Criteria.Gates == nil {
		r.Criteria.Gates = head.Criteria.Gates
	}
	r.Criteria = KeepRate(r.Criteria, head.Criteria)
	release, err := db.Lock(ctx, head.ID)
	if err != nil {
		return nil, err
	}
	r.ID, r.Past, r.budget = head.ID, storedRun{db, head.ID}, nil
	return &Session{Run: r, Head: head, db: db, release: release}, nil
}

// KeepRate carries over a stored minimum pass rate, unless a new one is given. It does so only if there are gates,
// which could let a run pass that missed the rate. Without gates, every failure counts anyway.
func KeepRate(now, stored store.Criteria) store.Criteria {
	if now.MinPassRate == nil && len(now.Gates) > 0 {
		now.MinPassRate = stored.MinPassRate
	}
	return now
}

// Restore loads the scenarios and the agents of a resumed run as they were stored.
func (s *Session) Restore(ctx context.Context, loader *scenario.Loader, roster *agents.Roster, own Own) error {
	r, settings := s.Run, s.Run.Settings
	bundles, err := s.db.Scenarios(ctx, r.ID)
	if err == nil {
		r.Scenarios, err = loader.RestoreOrReload(ctx, s.Reloaded, bundles...)
	}
	if err == nil {
		err = settings.Restore(roster, roster.BaseURL, settings.Originals())
	}
	if err == nil {
		err = settings.Fill(roster, own, r)
	}
	if err == nil && r.Size() != s.Head.Planned {
		err = fmt.Errorf("it was planned with %d trials, and its stored files give %d", s.Head.Planned, r.Size())
	}
	if err != nil {
		return fmt.Errorf("cannot resume run %s: %w", r.ID, err)
	}
	return nil
}

// NextRound stores the resumed run's new settings. From then on, the store rejects trials that other processes had begun.
func (s *Session) NextRound(ctx context.Context) error {
	// An imported run stays without settings.
	if s.Head.Settings != nil {
		s.Head.Settings = s.Run.Settings.encode()
	}
	s.Head.Criteria, s.Head.VariantsUnfinished = s.Run.Criteria, len(s.Run.Variants) > 0
	if err := s.db.NextRound(ctx, s.Head); err != nil {
		return err
	}
	if err := s.db.UpdateRun(ctx, s.Head); err != nil {
		return err
	}
	now, err := s.db.Head(ctx, s.Head.ID)
	if err == nil {
		s.Head.Tally = now.Tally
	}
	return err
}

// amend takes the new --jobs, --max-cost and --remote from a request. The flags that define the
// run may be repeated, as when --resume is added to the first command, but must not differ.
func (s *Settings) amend(c agents.Choice, q Request) error {
	brought := q.Own.names()
	for _, name := range s.Own {
		if !slices.Contains(brought, name) {
			return fmt.Errorf("its %s came from Go code; resume it with Options.Resume, and give the same worlds, agents and secrets", name)
		}
	}
	if len(q.Targets) > 0 && !slices.EqualFunc(q.Targets, s.Targets, samePath) {
		return errors.New("it has its own scenarios; name none, or start a new run")
	}
	for _, flag := range []struct {
		name string
		same bool
	}{
		{"only", slices.Equal(q.Only, s.Only)}, {"agent", slices.Equal(c.Specs, s.specs())},
		{"trials", q.Trials == s.Trials}, {"sweep", q.Sweep == s.Sweep}, {"inject", q.Inject == s.Inject},
		{"base-url", s.BaseURL.Fits([]byte(c.BaseURL))}, {"api-key-env", c.KeyEnv == s.KeyEnv},
		{"grader", c.Grader == s.Grader}, {"user", c.User == s.User}, {"config", samePath(c.Config, s.Config.Path)},
	} {
		if q.Given(flag.name) && !flag.same {
			return fmt.Errorf("it began with another --%s; leave that out, or start a new run", flag.name)
		}
	}
	if q.Given("jobs") {
		s.Jobs = q.Jobs
	}
	if q.Given("max-cost") {
		s.MaxCost = q.MaxCost
	}
	if q.Given("remote") {
		s.Remote = q.Remote
	}
	return nil
}

func samePath(a, b string) bool { return filepath.Clean(a) == filepath.Clean(b) }

// storedRun is a stored run as a [Past].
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
