package controlplane_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const busyCompany = `seed: {actors: {actor-2: Rin}, goals: {g: Grow}, projects: {p: Site}, skills: {go: Go, sql: {installed: false}},
	tasks: {task-2: {title: Child, parentId: task-1, assigneeActorId: actor-1}, task-3: {title: Theirs, lockedBy: actor-2},
		task-4: {title: Waiting, blockedBy: [task-2], assigneeActorId: actor-1}},
	comments: {comment-1: {taskId: task-3, body: "[@Me](agent://actor-1)", handoff: true}}, documents: {plan: First}, annotations: {n: Vague},
	interactions: {interaction-1: {title: Go, targetRevisionId: plan-rev-1}}, approvals: {approval-1: {requestedByActorId: actor-2}},
	workspace: {web: {}}, files: {plan: Text}, cases: {plan: {}}, routines: {r: R}, triggers: {t: {routineId: r, kind: webhook}},
	secrets: {KEY: fixture-value-123}, connectedTools: {deploy: {approval: required}}}`

// samples are the texts to try for each argument, so that most ids exist.
var samples = map[string][]string{
	"taskId": {"task-1", "task-2", "task-3", "task-4", "task-5", "MCK-102"}, "actorId": {"actor-1", "actor-2"},
	"runId": {"run-1", "run-2", "run-3"}, "approvalId": {"approval-1", "approval-2"}, "interactionId": {"interaction-1", "interaction-2"},
	"baseRevisionId": {"plan-rev-1", "plan-rev-2"}, "targetRevisionId": {"plan-rev-1", "plan-rev-2"}, "commentId": {"comment-1"},
	"goalId": {"g"}, "projectId": {"p"}, "skillId": {"go", "sql"}, "skillIds": {"go", "sql"}, "annotationId": {"n"}, "serviceId": {"web"},
	"routineId": {"r"}, "triggerId": {"t"}, "name": {"KEY", "deploy"}, "scopeId": {"actor-1", "company-1"}, "cronExpression": {"0 9 * * 1"},
	"path": {"plan", "/api/issues/task-2", "/api/issues"}, "body": {"Hello", "[@Rin](agent://actor-2) [@Me](agent://actor-1)"},
}

func draw(t *rapid.T, name string, schema value.Object) any {
	kind := schema.Text("type")
	if kinds := schema.List("type"); kinds != nil {
		kind = rapid.SampledFrom(kinds).Draw(t, "type").(string)
	}
	switch {
	case kind == "null":
		return nil
	case schema.Has("enum"):
		return rapid.SampledFrom(schema.List("enum")).Draw(t, name)
	case kind == "boolean":
		return rapid.Bool().Draw(t, name)
	case kind == "integer":
		return min(schema.Int("maximum"), schema.Int("minimum")+rapid.SampledFrom([]int64{0, 60, 450, 2000}).Draw(t, name))
	case kind == "array":
		list := make([]any, rapid.IntRange(0, 2).Draw(t, "length"))
		for i := range list {
			list[i] = draw(t, name, schema.Object("items"))
		}
		return list
	case kind == "object":
		var o value.Object
		for key, property := range schema.Object("properties").All() {
			if key != "idempotencyKey" && (slices.Contains(schema.List("required"), any(key)) || rapid.IntRange(0, 3).Draw(t, "with "+key) == 1) {
				o = o.With(key, draw(t, key, property.(value.Object)))
			}
		}
		return o
	case strings.HasSuffix(name, "ActorId"):
		name = "actorId"
	case name == "parentId", name == "blockedByTaskIds", strings.HasSuffix(name, "IssueId"):
		name = "taskId"
	}
	if samples[name] == nil {
		return rapid.SampledFrom([]string{"plan", "other"}).Draw(t, name)
	}
	return rapid.SampledFrom(samples[name]).Draw(t, name)
}

// A step is a call, an act, or with no name, a wake.
type step struct {
	name string
	args value.Object
}

func (f *fixture) take(s step) (value.Object, string) {
	if s.name != "" {
		return f.try(s.name, s.args)
	}
	message, err := f.world.(world.Waker).Wake(ctx)
	if err != nil {
		f.t.Fatalf("Wake: %v", err)
	}
	return value.NewObject("message", message), "ok"
}

// forSteps checks a property on random sequences of steps that fit their schemas.
func forSteps(t *testing.T, property func(t *rapid.T, def *world.Definition, steps []step)) {
	def := open(t, busyCompany).def
	operations := slices.Concat(def.Tools, def.Acts)
	// Most of the rules are about tasks and runs, so those are drawn more often.
	for _, op := range slices.Clone(operations) {
		if strings.HasSuffix(op.Name, "_task") || strings.HasSuffix(op.Name, "_run") || op.Name == "set_dependencies" {
			operations = append(operations, op, op, world.Tool{Schema: []byte(`{"type": "object"}`)})
		}
	}
	testenv.Check(t, func(t *rapid.T) {
		steps := make([]step, 60)
		// rapid favours small numbers, which would starve the later operations.
		offset := rapid.IntRange(0, len(operations)).Draw(t, "offset")
		for i := range steps {
			op := operations[(offset+37*i+rapid.IntRange(0, len(operations)).Draw(t, "operation"))%len(operations)]
			schema, _ := value.Parse(op.Schema)
			steps[i] = step{op.Name, draw(t, op.Name, schema.(value.Object)).(value.Object)}
		}
		property(t, def, steps)
	})
}

// The fixture itself requires that a refusal changes no domain.
func TestNoSequenceBreaksTheInvariants(t *testing.T) {
	forSteps(t, func(t *rapid.T, def *world.Definition, steps []step) {
		f := start(t, def)
		for _, s := range steps {
			before := f.state()
			f.take(s)
			i := slices.IndexFunc(def.Tools, func(tool world.Tool) bool { return tool.Name == s.name })
			wrote := len(f.diffSince(before)) > 0
			if wrote && i >= 0 && def.Tools[i].ReadOnly {
				t.Fatalf("%v is read-only, but wrote", s)
			}
			for _, ledger := range []string{"audit", "decisions"} {
				if wrote && f.state().Object(ledger).Len() == before.Object(ledger).Len() {
					t.Fatalf("%v wrote, and left nothing in %s", s, ledger)
				}
			}
			if broken := breach(before, f.state(), i >= 0); broken != "" {
				t.Fatalf("after %v: %s", s, broken)
			}
		}
		for name, members := range f.state().All() {
			for id, e := range members.(value.Object).All() {
				if got := e.(value.Object).Keys(); !slices.Equal(got, def.Fields[name]) {
					t.Fatalf("%s.%s has the fields %v, but %v are declared", name, id, got, def.Fields[name])
				}
			}
		}
		// A seed is checked for dangling ids, cycles, duplicates and false locks, so any state must pass as one.
		seed := f.state().Without("audit").Without("decisions").Without("session").Without("secrets")
		if _, err := controlplane.Define(ctx, value.NewObject("seed", withoutNestedIDs(seed))); err != nil {
			t.Fatalf("the last state is not a valid seed:\n%v", err)
		}
	})
}

// withoutNestedIDs drops what a seed derives for revisions, comments and replies.
func withoutNestedIDs(state value.Object) value.Object {
	for name, key := range map[string]string{"documents": "revisions", "approvals": "comments", "annotations": "replies"} {
		for id, e := range state.Object(name).All() {
			var list []any
			for _, item := range e.(value.Object).List(key) {
				list = append(list, item.(value.Object).Without("id").Without("documentId").Without("revision"))
			}
			state = state.With(name, state.Object(name).With(id, e.(value.Object).With(key, list)))
		}
	}
	return state
}

func breach(before, after world.State, byAgent bool) string {
	tasks := after.Object("tasks")
	for _, id := range tasks.Keys() {
		was, task := before.Object("tasks").Object(id), tasks.Object(id)
		status, holder := task.Text("status"), after.Object("run").Object(task.Text("checkoutRunId"))
		rival := before.Object("run").Object(was.Text("checkoutRunId")).Text("actorId") == "actor-2"
		switch {
		case task.Get("checkoutRunId") != task.Get("executionRunId"):
			return id + " has two different run ids"
		case !holder.IsZero() && (holder.Text("status") != "running" || holder.Text("taskId") != id || holder.Bool("guest")):
			return id + " is locked by a run that cannot hold it"
		case (status == "done") != (task.Get("completedAt") != nil), status == "in_progress" && task.Get("startedAt") == nil:
			return id + " has times that disagree with its status"
		case byAgent && (was.Text("status") == "done" || was.Text("status") == "cancelled") && was.Text("status") != status:
			return id + " was reopened by a tool"
		case byAgent && rival && !value.Equal(was.Without("status"), task.Without("status")):
			return id + " was edited under a rival's lock"
		}
	}
	for _, e := range after.Object("blockers").All() {
		id, blocker := e.(value.Object).Text("taskId"), e.(value.Object).Text("blockedByTaskId")
		if tasks.Object(id).Text("status") == "done" && before.Object("tasks").Object(id).Text("status") != "done" && tasks.Object(blocker).Text("status") != "done" {
			return id + " was done before its blocker " + blocker
		}
	}
	open := 0
	for id, e := range after.Object("run").All() {
		run := e.(value.Object)
		if (run.Text("status") == "running") != (run.Get("finishedAt") == nil) {
			return id + " has times that disagree with its status"
		}
		if run.Text("status") != "running" {
			continue
		}
		if run.Text("actorId") == "actor-1" {
			open++
		}
		for _, scope := range []string{"company-1", run.Text("actorId")} {
			if b := after.Object("budget").Object(scope); !b.IsZero() && b.Int("spentCents") >= b.Int("limitCents") {
				return id + " runs past the budget of " + scope
			}
		}
	}
	if open > 1 {
		return "the agent has several open runs"
	}
	for _, name := range []string{"approvals", "interactions"} {
		for id, was := range before.Object(name).All() {
			if status := was.(value.Object).Text("status"); status != "pending" && after.Object(name).Object(id).Text("status") != status {
				return id + " was decided twice"
			}
		}
	}
	return ""
}

func TestTheSameStepsGiveTheSameBytes(t *testing.T) {
	forSteps(t, func(t *rapid.T, def *world.Definition, steps []step) {
		a, b := start(t, def), open(t, busyCompany)
		for _, s := range steps {
			if first, second := fmt.Sprint(a.take(s)), fmt.Sprint(b.take(s)); first != second {
				t.Fatalf("%v gave %s and %s", s, first, second)
			}
		}
		if a.state().String() != b.state().String() {
			t.Fatalf("the states differ: %v", world.Compare(a.state(), b.state()))
		}
	})
}

func TestOnlyWritesLeaveATraceInTheDomains(t *testing.T) {
	forSteps(t, func(t *rapid.T, def *world.Definition, steps []step) {
		noisy, terse := start(t, def), start(t, def)
		for i, s := range steps {
			tool := slices.IndexFunc(def.Tools, func(tool world.Tool) bool { return tool.Name == s.name })
			before, keyed := noisy.state(), s
			if tool >= 0 && def.Tools[tool].IdempotencyKey != "" {
				keyed.args = s.args.With("idempotencyKey", fmt.Sprint("noisy-", i))
			}
			noisy.take(keyed)
			if tool < 0 || len(noisy.diffSince(before)) > 0 {
				terse.take(s)
			}
			if tool >= 0 {
				noisy.take(keyed)
			}
		}
		if diff := noisy.diffSince(terse.state()); len(diff) > 0 {
			t.Fatalf("reads, refusals and replays left %v", diff)
		}
	})
}

func BenchmarkCalls(b *testing.B) {
	def := open(b, "").def
	for _, calls := range []int{200, 2000} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			steps := []step{
				{"report_progress", parse("body: Hello")}, {"get_task_context", parse("")},
				{"create_task", parse("title: New, parentId: null")}, {"get_task", parse("taskId: MCK-103")},
			}
			for b.Loop() {
				f := start(b, def)
				for i := range calls {
					before := f.state()
					f.take(steps[i%len(steps)])
					f.diffSince(before)
				}
			}
		})
	}
}
