package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/proctor/proctor/internal/bundle"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/queue"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A stage is where a worker sets up the trials that it is sent.
type stage struct {
	*App
	flags   workerFlags
	db      *store.Store
	pool    *provider.Pool
	waiting func(string)

	mu      sync.Mutex
	players map[setup]*run.Player
	// stocks are those of a few recent rounds, by a setup with no scenario or agent.
	stocks map[setup]*stock
}

// A stock is the files of a run's scenarios, and those that were loaded from them.
type stock struct {
	bundles []bundle.Scenario
	loaded  map[string]*scenario.Scenario
}

// A setup has one scenario and one agent, so that a worker needs the secrets of no others.
type setup struct {
	run             string
	round           int
	scenario, agent string
}

// unfit is why this worker cannot set up a trial, however often it tries.
type unfit struct{ error }

// play makes an error of a trial that it cannot set up. To hand it back would
// leave the run waiting, with nobody told why.
func (s *stage) play(ctx context.Context, job queue.Job) (*record.Trial, error) {
	player, err := s.player(ctx, setup{job.Run, job.Round, job.Scenario, job.Agent})
	if cause, ok := errors.AsType[unfit](err); ok && ctx.Err() == nil {
		host, _ := os.Hostname() // the message does without
		return job.Abandon(job.Run, "worker_unfit", fmt.Sprintf("The worker on %s could not set the trial up: %v", host, cause)), nil
	} else if err != nil {
		return nil, err
	}
	return player.Play(ctx, job.Task)
}

func (s *stage) player(ctx context.Context, key setup) (*run.Player, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if player := s.players[key]; player != nil {
		return player, nil
	}
	head, err := s.db.Head(ctx, key.run)
	if err != nil {
		return nil, err
	}
	stock, err := s.stock(ctx, setup{run: key.run, round: key.round})
	if err != nil {
		return nil, err
	}
	played, err := stock.scenario(ctx, s.guardedLoader(), key.scenario)
	r := &run.Run{ID: key.run, Scenarios: []*scenario.Scenario{played}}
	if err == nil {
		err = s.cast(head, key.agent, r)
	}
	if err != nil {
		return nil, unfit{err}
	}
	if s.players == nil || len(s.players) >= 32 {
		s.players = map[setup]*run.Player{}
	}
	s.players[key] = r.Player()
	return s.players[key], nil
}

func (s *stage) stock(ctx context.Context, key setup) (*stock, error) {
	if s.stocks[key] == nil {
		bundles, err := s.db.Scenarios(ctx, key.run)
		if err != nil {
			return nil, err
		}
		if s.stocks == nil || len(s.stocks) >= 8 {
			s.stocks = map[setup]*stock{}
		}
		s.stocks[key] = &stock{bundles, map[string]*scenario.Scenario{}}
	}
	return s.stocks[key], nil
}

// scenario keeps all the cases of a file, since to load one is to load them all.
func (s *stock) scenario(ctx context.Context, loader *scenario.Loader, id string) (*scenario.Scenario, error) {
	if s.loaded[id] != nil {
		return s.loaded[id], nil
	}
	i := slices.IndexFunc(s.bundles, func(b bundle.Scenario) bool { return b.ID == id })
	if i < 0 || len(s.bundles[i].Files) == 0 {
		return nil, fmt.Errorf("no file of the scenario %s was stored", id)
	}
	own := s.bundles[i].Files[0]
	cases, err := loader.Restore(ctx, slices.DeleteFunc(slices.Clone(s.bundles), func(b bundle.Scenario) bool {
		return len(b.Files) == 0 || b.Files[0].Path != own.Path || b.Files[0].Suite != own.Suite
	})...)
	for _, c := range cases {
		s.loaded[c.ID] = c
	}
	return s.loaded[id], err
}

var errNoCommands = errors.New("it starts a program, and the worker was not given --allow-commands")

func (s *stage) cast(head *store.Run, agent string, r *run.Run) error {
	settings, err := settingsOf(head)
	if err != nil {
		return err
	}
	roster, err := s.storedRoster(settings, "", s.pool, s.waiting)
	if err != nil {
		return err
	}
	roster.specs = []string{agent}
	if err := settings.fill(roster, r); err != nil {
		return err
	}
	if r.Agents[0].Origin.Kind == "program" && !s.flags.commands {
		return fmt.Errorf("agent %s: %w", agent, errNoCommands)
	}
	return nil
}

// guardedLoader does not take the queue's word for what a trial needs. Its check
// comes before a world is defined, since that may start a server already.
func (s *stage) guardedLoader() *scenario.Loader {
	loader := s.loader()
	for name, define := range loader.Kinds {
		loader.Kinds[name] = func(ctx context.Context, settings value.Object) (*world.Definition, error) {
			switch {
			case !slices.Contains(s.flags.worlds, name):
				return nil, fmt.Errorf("the worker does not take %s worlds", name)
			case startsCommands(settings) && !s.flags.commands:
				return nil, errNoCommands
			}
			return define(ctx, settings)
		}
	}
	return loader
}

// startsCommands reports whether a world's settings name a program. Every world
// does so under the key "command"; what it is seeded with is only data. A folder or
// a database counts too, since it reaches the worker's own files.
func startsCommands(settings value.Object) bool {
	return holdsCommand(settings.Without("seed").Without("files"))
}

func holdsCommand(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsCommand)
	case value.Object:
		for key, item := range v.All() {
			if key == "command" || key == "folder" || key == "dsn" || holdsCommand(item) {
				return true
			}
		}
	}
	return false
}
