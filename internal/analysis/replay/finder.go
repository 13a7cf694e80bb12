package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// A Finder finds the scenarios of stored trials as their files are now.
type Finder struct {
	Store  *store.Store
	Loader *scenario.Loader
	// Targets, if given, are where to look in place of the files that the records name.
	Targets []string
	// Ignore matches texts that may differ from the record.
	Ignore []*regexp.Regexp
	// UsingCopy is called with the reason when FindOrRestore falls back on the store's copy of a scenario.
	UsingCopy func(gone error)

	loaded map[string][]*scenario.Scenario
	// restored has the scenarios that were last taken from the store, and triedAll
	// says that those of the whole run have been asked for.
	restored []*scenario.Scenario
	triedAll bool
}

// ErrGone is the error for a scenario that is not where it is looked for.
var ErrGone = errors.New("is not there")

// Find returns the scenario of a record, or ErrGone.
func (f *Finder) Find(ctx context.Context, rec *record.Trial) (*scenario.Scenario, error) {
	targets := f.Targets
	if len(targets) == 0 && rec.Suite != "" {
		targets = []string{rec.Suite}
	} else if len(targets) == 0 {
		if _, err := os.Stat(rec.File); err != nil {
			return nil, fmt.Errorf("%s %w", rec.File, ErrGone)
		}
		targets = []string{rec.File}
	}
	isRecorded := func(sc *scenario.Scenario) bool { return sc.ID == rec.Scenario }
	all, ok := f.loaded[targets[0]]
	// A shared world is not set up when it is loaded beside another scenario.
	if i := slices.IndexFunc(all, isRecorded); !ok || i >= 0 && all[i].World.Reserve != nil && all[i].World.ToolsErr != nil {
		var err error
		if all, err = f.Loader.LoadAll(scenario.ToPlay(ctx, rec.Scenario), targets); err != nil {
			return nil, err
		}
		if f.loaded == nil {
			f.loaded = map[string][]*scenario.Scenario{}
		}
		f.loaded[targets[0]] = all
	}
	if i := slices.IndexFunc(all, isRecorded); i >= 0 {
		return all[i], nil
	}
	return nil, fmt.Errorf("the scenario %s %w", rec.Scenario, ErrGone)
}

// FindOrRestore falls back on the run's own copy of a scenario whose file is gone.
func (f *Finder) FindOrRestore(ctx context.Context, rec *record.Trial) (*scenario.Scenario, error) {
	s, gone := f.Find(ctx, rec)
	if !errors.Is(gone, ErrGone) || len(f.Targets) > 0 {
		return s, gone
	}
	if len(f.restored) == 1 && f.restored[0].ID != rec.Scenario && !f.triedAll {
		// Scenarios that are restored together parse a shared seed only once. If that
		// fails, the one that is wanted is tried alone below, and gives its own error.
		f.triedAll = true
		if bundles, err := f.Store.Scenarios(ctx, rec.Run); err == nil {
			f.restored, _ = f.Loader.Restore(ctx, bundles...)
		}
	}
	if i := slices.IndexFunc(f.restored, func(s *scenario.Scenario) bool { return s.ID == rec.Scenario }); i >= 0 {
		return f.restored[i], nil
	}
	bundles, err := f.Store.Scenarios(ctx, rec.Run, rec.Scenario)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	} else if len(bundles) == 0 {
		return nil, fmt.Errorf("%w, and the store has no copy; name its file or folder after the id", gone)
	}
	restored, err := f.Loader.Restore(ctx, bundles...)
	if err != nil {
		return nil, err
	}
	f.UsingCopy(gone)
	f.restored = restored
	return restored[0], nil
}
