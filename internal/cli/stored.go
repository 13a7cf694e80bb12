package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// records yields those of a run, or the one of a trial. An error comes last.
func records(ctx context.Context, db *store.Store, id string) iter.Seq2[*record.Trial, error] {
	return func(yield func(*record.Trial, error) bool) {
		head, err := db.Head(ctx, id)
		if errors.Is(err, store.ErrNotFound) {
			rec, err := db.Trial(ctx, id)
			if errors.Is(err, store.ErrNotFound) {
				err = fmt.Errorf("the store holds no run or trial %q; `proctor show last` gives the ids of the last run", id)
			}
			yield(rec, err)
			return
		}
		if err != nil {
			yield(nil, err)
			return
		}
		for rec, err := range db.Records(ctx, head.ID) {
			if !yield(rec.Trial, err) {
				return
			}
		}
	}
}

// A finder finds the scenarios of stored trials as their files are now.
type finder struct {
	app *App
	// targets, if given, are where to look in place of the files that the records name.
	targets []string
	loaded  map[string][]*scenario.Scenario
}

// errGone is the error for a scenario that is not where it is looked for.
var errGone = errors.New("is not there")

func (s *finder) find(ctx context.Context, rec *record.Trial) (*scenario.Scenario, error) {
	targets := s.targets
	if len(targets) == 0 && rec.Suite != "" {
		targets = []string{rec.Suite}
	} else if len(targets) == 0 {
		if _, err := os.Stat(rec.File); err != nil {
			return nil, fmt.Errorf("%s %w", rec.File, errGone)
		}
		targets = []string{rec.File}
	}
	isRecorded := func(sc *scenario.Scenario) bool { return sc.ID == rec.Scenario }
	all, ok := s.loaded[targets[0]]
	// A shared world is not set up when it is loaded beside another scenario.
	if i := slices.IndexFunc(all, isRecorded); !ok || i >= 0 && all[i].World.Reserve != nil && all[i].World.ToolsErr != nil {
		var err error
		if all, err = s.app.loader().LoadAll(scenario.ToPlay(ctx, rec.Scenario), targets); err != nil {
			return nil, err
		}
		s.loaded[targets[0]] = all
	}
	if i := slices.IndexFunc(all, isRecorded); i >= 0 {
		return all[i], nil
	}
	return nil, fmt.Errorf("the scenario %s %w", rec.Scenario, errGone)
}

func (a *App) finder(targets []string) *finder {
	return &finder{app: a, targets: targets, loaded: map[string][]*scenario.Scenario{}}
}
