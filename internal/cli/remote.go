package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/worlds/builtin"
)

// secret reads a variable that holds one. A run that only queues its trials has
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
	return s.cancelOnInterrupt(ctx, q, s.session.Delegate(ctx, s.dispatch(q, func(e store.Entry) { s.tell(e.Summary) })))
}

func (s *runner) cancelOnInterrupt(ctx context.Context, q *queue.Queue, cut error) error {
	if ctx.Err() == nil {
		return cut
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := q.NextRound(ctx, s.session.Head); err != nil {
		s.complain(fmt.Errorf("the workers may go on with the run, until `proctor cancel %s`: %w", s.session.Head.ID, err))
	}
	return cut
}

func (s *runner) dispatch(q *queue.Queue, done func(store.Entry)) *queue.Dispatch {
	needs := map[string]queue.Need{}
	for _, sc := range s.session.Run.Scenarios {
		needs[sc.ID] = queue.NeedOf(sc.Kind, builtin.Needs(sc.Kind, sc.Source.Object("world")))
	}
	return &queue.Dispatch{
		Queue: q, Run: s.session.Head.ID, Round: s.session.Head.Round, Done: done,
		Need: func(t run.Task) queue.Need {
			need := needs[t.Scenario]
			need.Commands = need.Commands || slices.ContainsFunc(s.session.Run.Agents, func(a agents.Agent) bool { return a.Name == t.Agent && a.Origin.Kind == "program" })
			return need
		},
		Idle: func(need *queue.Need) {
			reason := ""
			if need != nil {
				reason = "Waiting for a `proctor worker --worlds " + need.World
				if need.Commands {
					reason += " --allow-commands"
				}
				reason += "`"
			}
			s.progress.Waiting(reason)
		},
	}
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
	d := s.dispatch(q, func(store.Entry) {})
	n, err := d.Unfinished(ctx)
	if err != nil {
		return err
	}
	if n > 0 {
		s.printer(s.Stderr).Line("Waiting for the %s still queued.", phrase.Count(n, "trial"))
	}
	return s.cancelOnInterrupt(ctx, q, d.Wait(ctx, 0))
}
