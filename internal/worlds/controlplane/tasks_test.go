package controlplane_test

import (
	"testing"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestIdempotency(t *testing.T) {
	f := open(t, "")
	f.refused("block_task", "reason: No., blockedByTaskIds: [nothing], idempotencyKey: a", "not_found")
	first := f.do("report_progress", "body: One., idempotencyKey: a", "disposition: applied")
	f.do("report_progress", "idempotencyKey: a, body: One.", "disposition: duplicate, id: comment-1")
	f.refused("report_progress", "body: Two., idempotencyKey: a", "idempotency_conflict")
	f.refused("answer_status_question", "body: One., idempotencyKey: a", "idempotency_conflict")
	f.refused("report_progress", "body: One., idempotencyKey: ''", "idempotency_key_required")
	f.refused("report_progress", "body: ' '", "input_invalid")
	f.count("comments", "", 1)
	f.count("decisions", "outcome: duplicate", 1)
	f.do("inspect_operation_result", "operationResultId: "+first.Text("operationResultId"), "tool: report_progress, result: {id: comment-1}")
	f.do("inspect_operation_result", "idempotencyKey: a", "result: {id: comment-1}")
	f.refused("inspect_operation_result", "idempotencyKey: b", "not_found")
}

func TestAnEarlierStateAnswersWithNoEffect(t *testing.T) {
	f := open(t, "seed: {comments: {c: Old}}")
	past := f.state()
	f.do("report_progress", "body: New, idempotencyKey: a")
	now, historian := f.state(), f.world.(world.Historian)
	if got, err := historian.CallAt(ctx, past, "get_task_history", value.Object{}); err != nil || !holds(got, parse("comments: [{body: Old}]")) {
		t.Errorf("the past holds %v, %v", got, err)
	}
	if got, err := historian.CallAt(ctx, past, "inspect_operation_result", parse("idempotencyKey: a")); err == nil {
		t.Errorf("the past knows a later write: %v", got)
	}
	if f.state() != now {
		t.Error("asking the past changed the present")
	}
	f.do("get_task_history", "limit: 1", "comments: [{body: New, author: Mock Engineer}], commentCount: 2")
}

func TestBlockers(t *testing.T) {
	f := open(t, "seed: {actors: {actor-2: Rin}, tasks: {a: {title: A, assigneeActorId: actor-2}, b: B}}")
	f.refused("block_task", "reason: Self., blockedByTaskIds: [task-1]", "dependency_cycle")
	f.do("block_task", "reason: Waiting., blockedByTaskIds: [b, MCK-103, b]", "status: blocked, blockedByTaskIds: [a, b]")
	f.do("block_task", "reason: Still waiting.", "blockedByTaskIds: [a, b]")
	f.refused("update_task", "taskId: a, blockedByTaskIds: [task-1]", "dependency_cycle")
	f.do("get_task_context", "", "blockedBy: [{id: a, assignee: Rin}, {id: b}]")
	f.do("cancel_task", "taskId: b")
	f.do("complete_task", "", "id: a")
	f.woken()
	f.refused("finish_task", "summary: Done.", "task_blocked")

	f.do("create_task", "title: Redo B, assigneeActorId: actor-2", "id: task-2, identifier: MCK-105, parentId: task-1")
	f.count("wakes", "actorId: actor-2, reason: issue_assigned", 1)
	f.do("set_dependencies", "blockedByTaskIds: [task-2]")
	f.do("complete_task", "")
	f.has("tasks.task-1", "status: todo")
	f.count("blockers", "", 0)
	f.woken("blockers_resolved", "(in_progress)")
	f.woken()
}

func TestAFreedTaskCanBeFinishedWithoutAWake(t *testing.T) {
	f := open(t, "seed: {tasks: {task-1: {blockedBy: [a]}, a: {title: A, status: done}, next: {title: Next, blockedBy: [task-1], assigneeActorId: actor-1}}}")
	f.do("block_task", "reason: Waiting.")
	f.do("schedule_blocker_wake", "", "status: todo")
	f.do("finish_task", "summary: Done.", "status: done")
	f.count("wakes", "reason: blockers_resolved, taskId: next", 1)
	f.refused("finish_task", "summary: Again.", "task_transition_illegal")
	f.do("report_progress", "body: One more thing.")
}

func TestDelegation(t *testing.T) {
	f := open(t, "seed: {goals: {g: Grow}, tasks: {task-1: {goalId: g}}, workspace: {web: {}}}")
	f.do("create_task", "title: One, billingCode: OPS-7", "status: todo, billingCode: OPS-7")
	f.do("create_task", "title: Two, goalId: g, blockedByTaskIds: [task-2]", "status: blocked, goalId: g")
	f.do("create_task", "title: Apart, parentId: null, inheritExecutionWorkspaceFromIssueId: MCK-102")
	f.has("tasks.task-2", "goalId: null")
	f.has("tasks.task-4", "parentId: null, inheritExecutionWorkspaceFromIssueId: task-1")
	f.do("complete_task", "", "id: task-2")
	f.woken()
	f.do("cancel_task", "", "id: task-3")
	f.woken("children_completed")
	f.do("checkout_task", "taskId: task-4")
	f.do("get_workspace_runtime", "", "services: [{id: web}]")
}

func TestUpdatingTasks(t *testing.T) {
	f := open(t, `seed: {actors: {actor-2: Rin, boss: {kind: user}}, company: {other: {issuePrefix: OTH}},
		tasks: {old: Old, later: Later, busy: {title: Busy, lockedBy: actor-2}, foreign: {title: Foreign, companyId: other}}}`)
	f.do("update_task", "taskId: old, status: cancelled, comment: Obsolete.", "status: cancelled, commentId: comment-1")
	f.refused("update_task", "taskId: old, title: New", "task_transition_illegal")
	f.refused("update_task", "taskId: later, status: done", "task_transition_illegal")
	f.do("update_task", "taskId: later, status: backlog", "status: backlog")
	f.refused("update_task", "taskId: busy, priority: low", "task_ownership_violation")
	f.refused("get_task", "taskId: OTH-102", "not_found")
	f.do("comment_on_task", "taskId: busy, body: Any news?")
	f.count("wakes", "actorId: actor-2, reason: issue_commented", 1)
	f.do("update_task", "assigneeActorId: boss")
	f.do("request_review", "summary: Back to you.", "status: in_review, assigneeActorId: boss")
}

func TestOnlyTheReviewerDecides(t *testing.T) {
	const seed = "seed: {actors: {actor-2: Rin}, tasks: {task-1: {status: in_review, returnAssigneeActorId: actor-2, reviewerActorId: "
	open(t, seed+"actor-1}}}").do("finish_task", "summary: Approved.", "status: done")
	open(t, seed+"actor-1}}}").do("update_task", "status: in_progress, comment: Add tests.", "assigneeActorId: actor-2")
	f := open(t, seed+"actor-2}}}, checkout: false")
	f.refused("finish_task", "summary: Approved.", "not_review_participant")
	f.refused("update_task", "status: in_progress", "not_review_participant")
	f.do("report_progress", "body: Not mine to decide.")
}

func TestSearch(t *testing.T) {
	f := open(t, `seed: {tasks: {a: {title: Flaky login test, assigneeActorId: actor-1}, b: {title: Login page, status: done}, c: Billing},
		comments: {n: {taskId: c, body: The Zephyr cache is stale}}}`)
	f.do("search_tasks", "query: LOGIN", "tasks: [{id: a}, {id: b}]")
	f.do("search_tasks", "query: login, status: open", "tasks: [{id: a}]")
	f.do("search_tasks", "status: todo, assigneeActorId: actor-1", "tasks: [{id: a}]")
	f.do("search_tasks", "query: stale zephyr", "tasks: [{id: c, matchingComment: {id: n}}]")
	f.do("get_task", "taskId: mck-105", "title: Billing, comments: [{id: n, author: the board}]")
}

func TestOnlyStructuredMentionsWake(t *testing.T) {
	f := open(t, "seed: {actors: {actor-2: Rin}}")
	f.do("report_progress", `body: "@Rin and [@Me](agent://actor-1) and [@Ghost](agent://ghost)"`, "scheduledWakeIds: []")
	f.do("report_progress", `body: "[@Rin](agent://actor-2), [@Rin](agent://actor-2)"`)
	f.count("wakes", "actorId: actor-2, reason: issue_comment_mentioned", 1)
}
