package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/child"
)

// This file starts and ends the HTTP servers under `services`.

// servicePrefix is how the placeholder for a service's address begins.
const servicePrefix = "${services."

var serviceName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (r *reader) checkService(p Part) {
	if !serviceName.MatchString(p.Name) {
		r.report(p.at, "a service's name must begin with a letter and have only letters, digits and _, so that it can stand in ${services.NAME.url}")
	}
	if p.Has("ready") && !strings.HasPrefix(p.Text("ready"), "/") {
		r.report(append(p.at, "ready"), "ready must be a path that begins with a slash, such as /health")
	}
	if p.Has("command") && !p.Has("url") && !strings.Contains(p.String(), worldfile.Port) {
		r.report(append(p.at, "command"), "%s is not told where to listen; give it %s in its command or its env", p.Label, worldfile.Port)
	}
	if address := p.Text("url"); strings.Contains(address, servicePrefix) || strings.ContainsAny(address, "?#@") {
		r.report(append(p.at, "url"), "a service's url is its own address, with at most a path: no password, no query and no other service")
	}
}

// A front is the address at which programs reach a service. Proctor listens there and
// passes each request on.
type front struct {
	Service
	// url is the front's address, and own is the service's. port is the service's
	// ${port}, if the trial starts it.
	url, own, port string
	target         *url.URL
	server         *http.Server
	// ready starts the service when it is first called, and waits until it answers.
	ready func() error
	// refused holds the error of a request for which the service could not be reached.
	refused atomic.Pointer[error]
}

// openFronts gives each service its address, and opens the fence. A service starts after
// the set-up, which may have to prepare its database, or else as soon as it gets a request.
func (s *Site) openFronts(ctx context.Context, settings *Settings) (err error) {
	s.addressed = make(chan struct{})
	defer close(s.addressed)
	for _, p := range settings.services {
		f := &front{Service: Service{Part: p}}
		if p.Has("command") {
			if f.port, err = s.takePort(); err != nil {
				return err
			}
		}
		address := cmp.Or(p.Text("url"), "http://127.0.0.1:"+worldfile.Port)
		f.own = strings.TrimSuffix(s.fill(Part{Object: p.With("url", address)}, worldfile.Port, cmp.Or(f.port, s.port)).Text("url"), "/")
		if f.target, err = url.Parse(f.own); err != nil {
			return fmt.Errorf("%s has no valid url", p.Label)
		}
		f.ready = sync.OnceValue(func() error { return s.startService(ctx, f) })
		if f.server, f.url, err = s.serve(func(w http.ResponseWriter, r *http.Request) { s.relay(f, w, r) }); err != nil {
			return err
		}
		s.fronts = append(s.fronts, f)
	}
	if s.extras.Fenced || len(s.fronts) > 0 {
		err = s.openFence(settings.allowed)
	}
	return err
}

// awaitServices starts the services concurrently. If one fails, it calls giveUp to cancel the others.
func (s *Site) awaitServices(giveUp func()) error {
	group, failed := errgroup.WithContext(context.Background())
	context.AfterFunc(failed, giveUp)
	for _, f := range s.fronts {
		group.Go(f.ready)
	}
	return group.Wait()
}

func (s *Site) startService(ctx context.Context, f *front) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f.Object = s.fill(f.Part, worldfile.Port, cmp.Or(f.port, s.port)).With("url", f.own)
	if f.Has("command") {
		if f.Process, err = s.start(f.Part, child.Spec{Folder: s.folder}); err != nil {
			return fmt.Errorf("%s did not start: %w", f.Label, err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, f.Timeout)
	defer cancel()
	last := "nothing listened at its address"
	if err = f.AwaitPort(ctx); err == nil && f.Has("ready") {
		last = "it did not answer GET " + f.Text("ready")
		err = f.await(ctx, func() error {
			status, err := f.askIfReady(ctx)
			if err == nil && status >= http.StatusBadRequest {
				last = fmt.Sprintf("it answered GET %s with %d", f.Text("ready"), status)
				return errors.New(last)
			}
			return err
		})
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() == nil:
		return fmt.Errorf("%s did not start: %w", f.Label, err)
	case f.Process != nil && f.Process.Tail() != "":
		last += "; its log ends: " + f.Process.Tail()
	}
	return fmt.Errorf("%s was not ready within its timeout of %s: %s", f.Label, f.Timeout, last)
}

func (f *front) askIfReady(ctx context.Context) (status int, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.own+f.Text("ready"), nil)
	if err != nil {
		return 0, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.StatusCode, nil
}

// Service returns the service of that name, or nil.
func (s *Site) Service(name string) *Service {
	for _, f := range s.fronts {
		if f.Name == name {
			return &f.Service
		}
	}
	return nil
}

// lostService returns an error if a service has exited or could not be reached. The agent cannot be
// judged fairly without it.
func (s *Site) lostService() error {
	for _, f := range s.fronts {
		if f.hasEnded() {
			return fmt.Errorf("%s has stopped: %s", f.Label, f.Process.ExitReport())
		}
		if err := f.refused.Load(); err != nil {
			return fmt.Errorf("%s could not be reached: %w", f.Label, *err)
		}
	}
	return nil
}

// isNamedBy reports whether a step mentions the service's URL. It skips the step's variables, which
// include those of the whole world.
func (f *front) isNamedBy(step Part) bool {
	return strings.Contains(step.Without("env").String(), worldfile.ServiceURL(f.Name))
}

// close may be called more than once.
func (f *front) close() {
	f.server.Close()
	// The set-up is over, so this starts nothing. It waits for a start that is under way.
	_ = f.ready()
	if f.Process != nil {
		f.Process.Stop()
	}
}
