// Package why explains failures. For one trial it finds the decisive model reply by
// experiment, with forks. For a run it compares the records of passing and failing trials.
package why

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/recorded"
	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/run/variant"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Budget limits what the forks of a trial may spend. A Cost of 0 means no limit.
type Budget struct {
	Requests int
	Cost     float64
}

// An Inquiry looks for the reply that decided one failed trial.
type Inquiry struct {
	Budget
	// Each is called with each fork as it ends.
	Each func(fork *record.Trial)
	// Difference is set if the search ended because the world does not answer as recorded.
	Difference *replay.Difference
	// Broke says that the search ended because forks could not be played.
	Broke bool

	db   *store.Store
	run  *run.Run
	fork replay.Fork
	// replies are the requests whose replies a fork can keep.
	replies []*recorded.Request

	played, requests int
	cost             float64
	// passing has a fork that passed for each number of kept replies.
	passing map[int]*record.Trial
}

// New prepares the forks of a trial, with the roster's one agent as their model. It refuses
// a trial that forks cannot explain.
func New(ctx context.Context, from *replay.Finder, rec *record.Trial, roster *agents.Roster, budget Budget) (*Inquiry, error) {
	s, err := from.FindOrRestore(ctx, rec)
	if err != nil {
		return nil, err
	}
	q := &Inquiry{Budget: budget, db: from.Store, passing: map[int]*record.Trial{}}
	q.fork = replay.Fork{Scenario: s, Record: rec, Ignore: from.Ignore, Until: record.Event{Seq: math.MaxInt, Turn: math.MaxInt}}
	if rec.Stop != nil {
		// What stopped the trial may not happen again, and the fork then goes on from there.
		q.fork.Until.Turn = rec.Stop.Turn
	}
	if q.fork.Requests, err = recorded.Requests(rec); err != nil {
		return nil, err
	}
	// A request that failed decided nothing, unless it is what the trial failed for.
	q.replies = slices.DeleteFunc(slices.Clone(q.fork.Requests), func(r *recorded.Request) bool {
		return r.Failed && !r.EndsTrial
	})
	if len(q.replies) == 0 {
		return nil, fmt.Errorf("trial %s holds no reply of a model, so it cannot be forked; `proctor why %s` compares the trials of its run", rec.ID, rec.Run)
	}
	if q.run, err = run.New([]*scenario.Scenario{s}, roster, run.Request{Trials: 1, Jobs: 1, MaxCost: budget.Cost}); err != nil {
		return nil, err
	}
	if live := q.run.Agents[0]; !recorded.IsModel(live.For(s)) {
		return nil, fmt.Errorf("a fork goes on with a model, and %s is none; name one with --agent PROVIDER/MODEL", live.Name)
	}
	if q.run.Cast.User == nil && slices.ContainsFunc(s.Turns, func(t scenario.Turn) bool { return t.Simulated != nil }) {
		return nil, errors.New("a model must play the scenario's user after the fork; name one with --user PROVIDER/MODEL")
	}
	// The run holds only forks, and cannot be resumed.
	q.run.Trials, q.run.Settings = 0, nil
	return q, q.fork.CheckSecrets(false)
}

// Check returns an error unless a trial is one that forks might explain.
func Check(rec *record.Trial) error {
	switch {
	case rec.Sweep != nil:
		return fmt.Errorf("trial %s is a variant of %s, and only a plain trial can be forked", rec.ID, rec.Sweep.Of)
	case rec.Verdict != record.Fail:
		return fmt.Errorf("the verdict of trial %s is %s, so it has no failure to explain; `proctor why %s` lists those of its run", rec.ID, rec.Verdict, rec.Run)
	}
	return nil
}

// Plan says what the inquiry will do, and the most that it will spend.
func (q *Inquiry) Plan() string {
	rec, live := q.fork.Record, q.run.Agents[0]
	text := fmt.Sprintf("Forking %s, which has %s, with %s. The budget is %s", rec.ID, phrase.Count(len(q.fork.Requests), "step"), live.Name, phrase.Count(q.Requests, "request"))
	if live.Price != nil && rec.Usage.Requests > 0 && rec.Usage.Input > 0 {
		text += fmt.Sprintf(", which would cost about %.2g", live.Price.Of(rec.Usage)/float64(rec.Usage.Requests)*float64(q.Requests))
	}
	if q.Cost > 0 {
		text += fmt.Sprintf(", and a cost of %g", q.Cost)
	}
	if rec.Hash != "" && rec.Hash != q.run.Bundles()[0].Hash {
		text += ". The scenario has changed since the trial, and the forks run it as it is now"
	}
	return text + "."
}

var (
	errBudget = errors.New("the budget is spent")
	errBroke  = errors.New("the forks could not be played")
)

// Run plays and stores the forks as a run of their own, and returns that run with its Why.
func (q *Inquiry) Run(ctx context.Context) (*record.Run, error) {
	session, err := run.Start(ctx, q.db, q.run)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	session.Head.Why = &record.Why{Trial: q.fork.Record.ID, Reason: "The search has not ended.", ByStep: []record.ForksAt{}}
	if err := q.db.UpdateRun(ctx, session.Head); err != nil {
		return nil, err
	}
	// A fork that keeps every reply needs no new replies, and confirms that the failure can be reproduced.
	all, found := len(q.replies), Finding{}
	var whole record.Passes
	passed, err := q.decide(ctx, all)
	if err == nil && passed {
		whole = record.Passes{Passed: 1, Of: 1}
	} else if err == nil {
		whole.Of = 1
		found, err = Search(all, func(keep int) (bool, error) { return q.decide(ctx, keep) })
	}
	if q.Broke = errors.Is(err, errBroke); err != nil && !q.Broke && !errors.Is(err, errBudget) {
		return nil, err
	}
	session.Head.Why = q.conclude(found, whole, err)
	return &session.Head.Run, q.db.UpdateRun(ctx, session.Head)
}

// conclude puts together what the forks showed. whole counts the one that kept every
// reply, and ended is what cut the search short.
func (q *Inquiry) conclude(found Finding, whole record.Passes, ended error) *record.Why {
	w := &record.Why{Trial: q.fork.Record.ID, Cause: record.Cause{Before: sum(found.Forks), After: whole, Requests: q.requests}, ByStep: []record.ForksAt{}}
	for keep, count := range found.Forks {
		if count.Of > 0 {
			w.ByStep = append(w.ByStep, record.ForksAt{Kept: q.kept(keep), Passes: count})
		}
	}
	if whole.Of > 0 {
		w.ByStep = append(w.ByStep, record.ForksAt{Kept: q.kept(len(q.replies)), Passes: whole})
	}
	switch {
	case q.Difference != nil:
		w.Reason = "The world does not answer the recorded replies as it did, so forks say nothing about this trial."
	case whole.Passed > 0:
		w.Reason = "A fork with all the recorded replies passes, so the failure does not follow from them."
	case found.Step > 0:
		decisive, fork := q.replies[found.Step-1], q.passing[found.Step-1]
		w.Step, w.Confidence, w.Before = &decisive.Number, found.Confidence, sum(found.Forks[:found.Step])
		w.After.Add(sum(found.Forks[found.Step:]))
		w.Did, w.Fork = describe(decisive), fork.ID
		others, _ := recorded.Requests(fork) // The part that the record holds will do.
		if others = slices.DeleteFunc(others, func(r *recorded.Request) bool { return r.Failed }); len(others) >= found.Step {
			w.Instead = describe(others[found.Step-1])
		}
	case found.AlwaysFails && w.Before.Passed > 0:
		w.Reason = fmt.Sprintf("Forks pass too rarely to tell the steps apart: %d of %d did. Look at those, and at the prompt and the tools.", w.Before.Passed, w.Before.Of)
	case found.AlwaysFails:
		w.Reason = "The scenario fails from the start with this model: forks fail whatever they keep. Look at the prompt, the tools and the expectations."
	case q.Broke:
		w.Reason = "The search was given up, because " + strings.TrimSuffix(ended.Error(), ".") + "."
	default:
		w.Reason = "The evidence is too thin: " + ended.Error() + ". A larger budget may find one."
	}
	return w
}

// kept returns the request number of the last reply that a fork keeps, given how many it keeps.
func (q *Inquiry) kept(replies int) int {
	if replies == 0 {
		return 0
	}
	return q.replies[replies-1].Number
}

func describe(r *recorded.Request) string {
	text, calls := r.Reply()
	var parts []string
	if text = strings.TrimSpace(text); text != "" || calls == nil {
		parts = append(parts, "said "+phrase.Value(text, 200))
	}
	for _, call := range calls {
		parts = append(parts, phrase.Call(call.Tool, call.Args, 200))
	}
	if r.Failed {
		parts = append(parts, "in a reply that was malformed")
	}
	return strings.Join(parts, ", ")
}

// mostErrors is how many forks in a row may end in error before the search is given up.
const mostErrors = 3

// decide plays forks that keep that many replies until one passes or fails.
func (q *Inquiry) decide(ctx context.Context, keep int) (passed bool, _ error) {
	for errs := 1; ; errs++ {
		rec, err := q.play(ctx, keep)
		switch {
		case err != nil:
			return false, err
		case rec.Verdict == record.Pass:
			q.passing[keep] = rec
			return true, nil
		case rec.Verdict == record.Fail:
			return false, nil
		case errs == mostErrors:
			return false, fmt.Errorf("%w: %s", errBroke, rec.Reason)
		}
	}
}

// play runs and stores one fork. If it returns an error, the fork is no evidence either way.
func (q *Inquiry) play(ctx context.Context, keep int) (*record.Trial, error) {
	// Reserve one request for each rubric, for the grader. Each fork counts as at least one
	// request, so that the search always ends.
	left := q.Requests - len(q.fork.Record.Grades) - max(q.requests, q.played-1)
	if keep < len(q.replies) && left <= 0 || q.Cost > 0 && q.cost >= q.Cost {
		return nil, errBudget
	}
	fork, asked := q.fork, new(atomic.Int64)
	if keep < len(q.replies) {
		fork.Until = record.Event{Seq: q.replies[keep].Seq, Turn: q.replies[keep].Turn}
	}
	fork.Permit = func() error {
		if asked.Add(1) > int64(left) {
			return errBudget
		}
		return nil
	}
	q.played++
	rec, err := fork.In(q.run).TaskRunner().Play(ctx, run.Task{
		Position: q.played, Scenario: fork.Scenario.ID, Agent: q.run.Agents[0].Name, Number: q.played,
		Variant: &variant.Variant{
			Variant: record.Variant{Kind: record.VariantFork, Change: value.NewObject("kept", q.kept(keep))},
			Label:   record.Sweep{Of: fork.Record.ID, Call: q.kept(keep), Fault: record.VariantFork},
		},
	})
	if err != nil {
		return nil, err
	}
	var unusable error
	if asked.Load() > int64(max(left, 0)) {
		rec.Sweep.Outcome, unusable = record.SweepNotReached, errBudget
	} else if len(rec.Turns) > 1 {
		// A fork that ended in error may have stopped before its last recorded reply. That does not
		// mean that the world differs.
		if d := fork.Difference(rec); d != nil && (rec.Verdict != record.Error || keep == len(q.replies)) {
			rec.Sweep.Outcome, q.Difference, unusable = record.SweepUndecided, d, errBroke
		}
	}
	// A proxied request that never reached a server is missing from the usage, so the permitted
	// requests are counted too.
	q.requests += max(rec.Usage.Requests+rec.UserUsage.Requests, min(int(asked.Load()), left)) + rec.GraderUsage.Requests
	if rec.Cost != nil {
		q.cost += *rec.Cost
	} else if q.Cost > 0 && unusable == nil {
		unusable = fmt.Errorf("%w within --max-cost, since the model reports no tokens", errBroke)
	}
	if err := q.db.PutTrial(context.WithoutCancel(ctx), 0, q.played, rec); err != nil {
		return nil, err
	}
	q.Each(rec)
	return rec, unusable
}
