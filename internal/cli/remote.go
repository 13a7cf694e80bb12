package cli

import (
	"context"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/worlds/builtin"
)

// secret reads a variable that holds a secret. A run that only queues its trials has
// no use for the value, which each worker takes from its own environment.
func (a *App) secret(name string) string {
	value := a.Getenv(name)
	if value == "" && a.delegating && !strings.HasPrefix(name, bundle.VariablePrefix) {
		return "left-to-the-workers"
	}
	return value
}

// delegate has workers run the trials. An interrupt cancels those that are left.
func (s *runner) delegate(ctx context.Context) error {
	q, err := queue.Open(ctx, s.db, s.storePath())
	if err != nil {
		return err
	}
	defer q.Close()
	s.printer(s.Stderr).Line("Queueing run %s for workers.", s.session.Head.ID)
	s.progress.Start(s.session.Left())
	d := s.dispatch(q)
	d.Done = func(e store.Entry) { s.tell(e.Summary) }
	defer s.cancelOnInterrupt(ctx, d)
	return s.session.Delegate(ctx, d)
}

func (s *runner) cancelOnInterrupt(ctx context.Context, d *queue.Dispatch) {
	if err := d.CancelIfInterrupted(ctx); err != nil {
		s.complain(err)
	}
}

func (s *runner) dispatch(q *queue.Queue) *queue.Dispatch {
	d := q.Dispatch(s.session, builtin.Needs)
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

// settleQueue deals with the tasks that a runner left behind when it was killed.
// Workers may be on them, so a remote resume lets them finish.
func (s *runner) settleQueue(ctx context.Context) error {
	q, err := queue.Open(ctx, s.db, s.storePath())
	if err != nil {
		return err
	}
	defer q.Close()
	if !s.session.Run.Settings.Remote {
		return q.NextRound(ctx, s.session.Head)
	}
	d := s.dispatch(q)
	n, err := d.Unfinished(ctx)
	if err != nil {
		return err
	}
	if n > 0 {
		s.printer(s.Stderr).Line("Waiting for the %s still queued.", phrase.Count(n, "trial"))
	}
	defer s.cancelOnInterrupt(ctx, d)
	return d.Wait(ctx, 0)
}
