package controlplane_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/world"
)

func TestAllMistakesAreReportedTogether(t *testing.T) {
	def, err := controlplane.Define(ctx, parse(`chekout: false, checkout: maybe, wake: {taskId: task-9},
		policy: {deniedOperationIds: [finish], deniedClaims: ['cases:wrote']},
		opening: [{act: checkout_tsk}, {act: record_budget_usage, args: {cents: -1}}, 3],
		seed: {taks: {}, audit: {}, goals: [], actors: {actor-1: null, a: 5},
			tasks: {task-1: {titel: X, status: in-progress, priority: null, parentId: a, blockedBy: [a]},
				a: {id: b, identifier: MCK-1, assigneeActorId: actor1, parentId: task-1, blockedBy: [task-1], startedAt: soon},
				c: {title: C, identifier: MCK-1, checkoutRunId: r}},
			run: {r: {}}, documents: {plan: {}}, interactions: {i: {title: T, targetRevisionId: rev-1}}, annotations: {n: {body: B, documentKey: x}},
			approvals: {p: {taskIds: [task-1, nope], comments: [{bdy: x}]}}, budget: {nobody: {}}, secrets: {PIN: {value: 12345678}},
			routines: {r: R}, triggers: {t: {routineId: r}}}`))
	problems, _ := errors.AsType[world.SettingErrors](err)
	if def == nil || len(def.Tools) == 0 {
		t.Fatal("no definition came with the mistakes")
	}
	want := []string{
		`chekout: unknown key "chekout"; did you mean "checkout"?`,
		`checkout: must be true or false, not "maybe"`,
		`checkout: has no effect beside opening`,
		`wake: has no effect beside opening`,
		`wake.taskId: tasks has no "task-9"; did you mean "task-1"?`,
		`policy.deniedOperationIds.0: unknown tool "finish"`,
		`policy.deniedClaims.0: unknown claim "cases:wrote"; did you mean "cases:write"?`,
		`opening.0.act: unknown act "checkout_tsk"; did you mean "checkout_task"?`,
		`opening.1.args.cents: must be from 0 to`,
		`opening.2: must be a map, not 3`,
		`seed.taks: unknown collection "taks"; did you mean "tasks"?`,
		`seed.audit: only the control plane writes audit`,
		`seed.goals: must be a map from ids`,
		`seed.actors.actor-1: cannot be removed`,
		`seed.actors.a: must be a map of fields`,
		`seed.tasks.task-1.titel: unknown key "titel"; did you mean "title"?`,
		`seed.tasks.task-1.status: unknown value "in-progress"; did you mean "in_progress"?`,
		`seed.tasks.task-1.priority: must be text, not null`,
		`seed.tasks.task-1.parentId: makes the task its own ancestor`,
		`seed.tasks.task-1.blockedBy: waiting for a makes task-1 wait for itself`,
		`seed.tasks.a: title is required`,
		`seed.tasks.a.id: differs from the key`,
		`seed.tasks.a.assigneeActorId: actors has no "actor1"; did you mean "actor-1"?`,
		`seed.tasks.a.startedAt: "soon" is not a time`,
		`seed.tasks.a.parentId: makes the task its own ancestor`,
		`seed.tasks.a.blockedBy: waiting for task-1`,
		`seed.tasks.c.identifier: a has the identifier "MCK-1" too`,
		`seed.tasks.c.checkoutRunId: only a running run on this task`,
		`seed.documents.plan: needs a body`,
		`seed.interactions.i.targetRevisionId: the task's documents have no revision "rev-1"`,
		`seed.annotations.n: its task has no document with the key "x"`,
		`seed.approvals.p.taskIds.1: tasks has no "nope"`,
		`seed.approvals.p.comments.0.bdy: unknown key "bdy"; did you mean "body"?`,
		`seed.approvals.p.comments.0: body is required`,
		`seed.budget.nobody: is for "nobody", which actors lacks`,
		`seed.secrets.PIN: needs a value, as text`,
		`seed.triggers.t.cronExpression: a schedule needs a cron expression`,
	}
	for _, line := range want {
		if !strings.Contains("\n"+problems.Error(), "\n"+line) {
			t.Errorf("not reported: %s", line)
		}
	}
	if t.Failed() || len(problems) != len(want) || strings.Contains(problems.Error(), "12345678") {
		t.Errorf("got %d mistakes, want %d and no secret:\n%v", len(problems), len(want), err)
	}
}

func TestRemovingTheDefaultTaskLeavesNoDanglingDefault(t *testing.T) {
	_, err := controlplane.Define(ctx, parse("seed: {tasks: {task-1: null}, comments: {c: Hello}}"))
	if err == nil || !strings.Contains(err.Error(), "seed.comments.c: taskId is required") {
		t.Errorf("got %v", err)
	}
}

func TestGeneratedNamesAvoidSeededOnes(t *testing.T) {
	f := open(t, `seed: {tasks: {task-7: Seven, x: {title: X, identifier: MCK-103}, y: {title: Y, identifier: MCK-105}},
		blockers: {blocker-1: {blockedByTaskId: x}}, run: {run-1: {status: failed}}}`)
	f.has("tasks.task-7", "identifier: MCK-104")
	f.has("run.run-2", "status: running, attempt: 2")
	f.do("create_task", "title: New", "id: task-8, identifier: MCK-106")
	f.do("set_dependencies", "blockedByTaskIds: [y]")
	f.has("blockers.blocker-2", "blockedByTaskId: y")
}

func TestTrialsShareNothingThatChanges(t *testing.T) {
	first := open(t, "seed: {approvals: {p: {comments: [{body: Old}]}}}")
	second := start(t, first.def)
	first.do("comment_on_approval", "approvalId: p, body: First, idempotencyKey: a")
	second.do("comment_on_approval", "approvalId: p, body: Second, idempotencyKey: a")
	first.has("approvals.p", "comments: [{body: Old}, {body: First}]")
}
