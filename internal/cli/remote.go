package cli

import (
	"context"
	"strings"

	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/worlds/builtin"
)

// secret reads an environment variable that holds a secret. If it is unset and the run only queues its
// trials, a dummy value is returned, since each worker reads the real one from its own environment.
func (a *App) secret(name string) string {
	value := a.Getenv(name)
	if value == "" && a.delegating && !strings.HasPrefix(name, bundle.VariablePrefix) {
		return "left-to-the-workers"
	}
	return value
}

// delegate has workers run the trials.
func (s *runner) delegate(ctx context.Context) error {
	s.printer(s.Stderr).Line("Queueing run %s for workers.", s.session.Head.ID)
	s.progress.Start(s.session.Left())
	d := s.dispatch()
	d.Done = func(e store.Entry) { s.reportTrial(e.Summary) }
	return d.Delegate(ctx)
}

func (s *runner) dispatch() *queue.Dispatch {
	d := queue.NewDispatch(s.db, s.session, builtin.Needs)
	d.Warn = s.printError
	d.Idle = func(need *queue.Need) {
		reason := ""
		if need != nil {
			reason = "Waiting for a `proctor worker --worlds " + need.World
			if need.Commands {
				reason += " --allow-commands"
			}
			reason += "`"
		}
		s.progress.Waiting(reason)
	}
	return d
}
