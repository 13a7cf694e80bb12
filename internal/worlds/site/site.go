// Package site is what the worlds made of real programs have in common: a scratch
// folder for each trial, its files, set-up and tear-down, services, and the observers
// that give the state. It knows nothing about tools.
//
// A world reads its settings with a [Format], and adds its tools to
// [Settings.Definition]. For each trial it calls [Settings.SetUp], connects to its
// servers, and calls [Site.Begin]. It embeds the [Site] and adds a Call method, which
// must end with [Site.AfterCall]. docs/reference/mcp-world.md and docs/reference/services.md describe the settings.
package site

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/unread"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/sys/loopback"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Site is what one trial has to itself. It has every method of a [world.World] except Call.
type Site struct {
	// Servers are in the order of the settings.
	Servers []*Service

	settings *Settings
	extras   Extras
	// fronts has one entry for each service, and fence is nil if no program is fenced.
	fronts []*front
	fence  *fence
	// addressed is closed once fronts and fence are set. No request is answered before that.
	addressed chan struct{}
	traffic   traffic
	// ports are those that the trial has taken.
	ports []loopback.Port
	// lingering holds the processes of finished steps, which may have left daemons running.
	lingering []*child.Process

	// folder holds the scratch folder. A home and a folder for temporary files lie
	// beside that, so that they are no part of the state.
	folder                     *child.Folder
	scratch, tmp, unique, port string
	observers                  []*observer
	teardown                   []Part

	// baseline is set on an untrusted site once an observer has run a command.
	baseline *baseline

	state world.State
	// called says that a tool has run since the state was last observed.
	called bool
	// opened says that the opening turn has ended, and endFailed that the last EndTurn failed.
	opened, endFailed bool
	// diskFull stays set once the disk of the scratch folder has run out of room.
	diskFull error
}

// Extras are what a world adds to a site for one trial.
type Extras struct {
	// Env has variables for the servers, the services and the world's own program.
	// The scenario's variables take precedence.
	Env map[string]string
	// Placeholders has the values of further placeholders in the settings. Each value
	// must be unique to the trial, since [Site.Abbreviate] replaces it wherever it appears.
	Placeholders map[string]string
	// Fenced lets the HTTP clients of the world's servers and program reach only the
	// services, the Reachable URLs and the allowed hosts. Services are always fenced.
	Fenced    bool
	Reachable []string
	// Sandbox confines the programs of an untrusted site. Without one they are not confined.
	Sandbox *sandbox.Sandbox
	// IsTest, if set, says which files of an untrusted site are tests. An observer's command
	// must then succeed with those as they were at the start.
	IsTest func(path string) bool
	// Prepare fills the scratch folder before the files are written.
	Prepare func(ctx context.Context, scratch string) error
}

// SetUp makes a scratch folder, writes the files, runs the set-up, and starts the
// services and the servers. It waits until the services are ready, but not for the servers.
func (s *Settings) SetUp(ctx context.Context, extras Extras) (*Site, error) {
	folder, err := child.NewFolder("world")
	if err != nil {
		return nil, err
	}
	extras.Fenced = extras.Fenced || s.fenced
	site := &Site{settings: s, extras: extras, folder: folder, scratch: filepath.Join(folder.Path, "scratch"), unique: "t" + strings.ToLower(rand.Text()[:15])}
	if err := site.setUp(ctx, s); err != nil {
		return nil, errors.Join(site.AbbreviateError(err), site.traffic.refusedHosts(), site.Close())
	}
	return site, nil
}

func (s *Site) setUp(ctx context.Context, settings *Settings) (err error) {
	if err := s.makeFolders(); err != nil {
		return err
	}
	if s.port, err = s.takePort(); err != nil {
		return err
	}
	// This ends the start of any service that is still under way when the set-up fails.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := s.openFronts(ctx, settings); err != nil {
		return err
	}
	if s.extras.Prepare != nil {
		if err := s.extras.Prepare(ctx, s.scratch); err != nil {
			return err
		}
	}
	if err := layOut(settings.files, s.scratch, strings.NewReplacer(s.public()...)); err != nil {
		return err
	}
	// From here on there may be something to tear down, even if a step fails.
	s.teardown = settings.teardown
	for _, p := range settings.setup {
		if err := s.step(ctx, s.fill(p)); err != nil {
			return err
		}
	}
	if err := s.awaitServices(cancel); err != nil {
		return err
	}
	for _, p := range settings.observers {
		addresses := s.direct()
		if settings.untrusted && p.kind == "command" {
			// It may run the agent's code, whose requests must all be recorded.
			addresses = nil
		}
		o := newObserver(s.fill(p, addresses...), s)
		if f, ok := o.source.(*folder); ok {
			f.searcher = unread.NewSearcher(ctx, o.Name, s.Abbreviate)
		}
		s.observers = append(s.observers, o)
	}
	for _, p := range settings.Servers {
		server := &Service{Part: s.fill(p)}
		if p.Has("command") {
			if server.Process, err = s.start(server.Part, child.Spec{Pipes: !p.Has("url"), Folder: s.folder}); err != nil {
				return fmt.Errorf("%s did not start: %w", p.Label, err)
			}
		}
		s.Servers = append(s.Servers, server)
	}
	return nil
}

// Begin takes the first reading of the observers that run only at the end of a turn.
// The world calls it once its servers are ready.
func (s *Site) Begin(ctx context.Context) error {
	for _, o := range s.observers {
		s.state = s.state.With(o.Name, value.Object{})
	}
	return s.observe(ctx, (*observer).atTurnEnd)
}

// AfterCall tells the site that a tool has run, and with which error.
func (s *Site) AfterCall(err error) {
	s.called = true
	if err != nil && noRoom.MatchString(err.Error()) {
		// A failed write may have been undone, which leaves the disk nearly full but not quite.
		s.checkRoom(maxOutput)
	}
}

// Act implements [world.World]. A site defines no act, so the gate asks for none.
func (s *Site) Act(_ context.Context, act string, _ value.Object) (any, error) {
	return nil, fmt.Errorf("there is no act %s", act)
}

// Observe implements [world.World]. If no call came just before, the turn is ending and the gate is
// waiting for the state to settle. Cheap observers with `at: turn_end` then run too, so that the
// gate also waits for their late changes.
func (s *Site) Observe(ctx context.Context) (world.State, error) {
	ending := s.opened && !s.called
	err := s.observe(ctx, func(o *observer) bool { return !o.atTurnEnd() || ending && o.isCheap() })
	s.called = s.called && err != nil
	return s.state, err
}

// EndTurn implements [world.TurnEnder]. It observes in a turn with no call too,
// since an agent may have tools of its own.
func (s *Site) EndTurn(ctx context.Context) error {
	if !s.opened {
		// This is the opening turn, and Begin has only just run the observers.
		s.opened = true
		return nil
	}
	for _, o := range s.observers {
		if f, ok := o.source.(*folder); ok {
			f.thorough = true
		}
	}
	// When the gate tries again, the observers that worked need not run a second time.
	again := s.endFailed
	err := s.observe(ctx, func(o *observer) bool { return o.atTurnEnd() && (o.failed || !again) })
	s.endFailed = err != nil
	return err
}

// observe runs the chosen observers. One that fails does not hold up the others.
func (s *Site) observe(ctx context.Context, chosen func(*observer) bool) error {
	// On a full disk even a correct write fails, so the state says nothing about the agent.
	if s.checkRoom(minRoom); s.diskFull != nil {
		return &world.ObserveError{Err: s.diskFull, Outage: true}
	}
	var failure *world.ObserveError
	lost := s.lostService()
	for _, o := range s.observers {
		if !chosen(o) {
			continue
		}
		collection, err := o.observe(ctx, lost != nil || slices.ContainsFunc(s.Servers, (*Service).isDown))
		switch {
		case errors.Is(err, errAbsent):
			s.state = s.state.Without(o.Name)
		case err == nil:
			s.accept(o, collection)
		case failure == nil || failure.Outage && !isOutage(err):
			failure = &world.ObserveError{Err: s.AbbreviateError(fmt.Errorf("%s failed: %w", o.Label, err)), Outage: isOutage(err)}
		}
	}
	if lost != nil && (failure == nil || failure.Outage) {
		failure = &world.ObserveError{Err: s.AbbreviateError(lost), Outage: true}
	}
	if failure == nil {
		return nil
	}
	failure.Seen = s.state
	return failure
}

// accept puts what an observer has read into the state.
func (s *Site) accept(o *observer, collection value.Object) {
	if f, ok := o.source.(*folder); !ok {
		collection = s.Abbreviate(collection).(value.Object)
	} else {
		if ledger := o.ignoredLedger(); ledger != "" {
			s.state = s.state.With(ledger, f.ignored)
		}
		if f.searcher != nil {
			s.state = s.state.With(unread.Ledger(o.Name), f.searcher.Answers)
		}
	}
	if !value.Equal(collection, s.state.Get(o.Name)) {
		s.state = s.state.With(o.Name, collection)
	}
}

// Close implements [world.World]. Every step of the tear-down runs, whatever failed before.
func (s *Site) Close() (err error) {
	// No fault may strike the requests of the tear-down.
	s.Intercept(nil, 0)
	for _, o := range s.observers {
		if q, ok := o.source.(*query); ok {
			q.database.close()
		}
	}
	for _, server := range s.Servers {
		if server.Process != nil {
			server.Process.Stop()
		}
	}
	// A service may keep open what the tear-down removes, so stop it first unless a step needs it.
	for _, f := range s.fronts {
		if !slices.ContainsFunc(s.teardown, f.isNamedBy) {
			f.close()
		}
	}
	for _, p := range s.teardown {
		// Only the text is kept, so that a program missing from the tear-down does not skip the trial.
		if failure := s.step(context.Background(), s.fill(p)); failure != nil {
			err = errors.Join(err, errors.New(failure.Error()))
		}
	}
	for _, f := range s.fronts {
		f.close()
	}
	s.fence.close()
	for _, process := range s.lingering {
		process.Stop()
	}
	for _, port := range s.ports {
		port.Release()
	}
	return s.AbbreviateError(errors.Join(err, s.folder.Remove()))
}
