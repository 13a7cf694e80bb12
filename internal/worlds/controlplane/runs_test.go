package controlplane_test

import "testing"

func TestTurnZeroChecksOutTheDefaultTask(t *testing.T) {
	f := open(t, "")
	f.has("tasks.task-1", "identifier: MCK-102, status: in_progress, assigneeActorId: actor-1, checkoutRunId: run-1, executionRunId: run-1, startedAt: '2026-08-09T00:00:01Z'")
	f.has("run.run-1", "status: running, taskId: task-1, wake: {reason: manual}")
	f.count("audit", "action: run.opened, runId: run-1", 1)
	f.count("wakes", "status: delivered, route: task", 1)
	f.count("comments", "", 0)
	f.count("approvals", "", 0)
	f.woken()

	before := f.state()
	f.do("report_progress", "body: Half done.", "id: comment-1, runId: run-1, disposition: applied")
	if diff := f.diffSince(before); len(diff) != 1 || diff[0].Path[0] != "comments" {
		t.Errorf("a comment changed %v", diff)
	}
	f.do("request_approval", "approvalType: request_board_approval, payload: {cents: 42000}", "id: approval-1, taskStatus: in_review")
	f.do("finish_task", "summary: Done.", "status: done")
}

func TestCheckoutFalseLeavesTheStatus(t *testing.T) {
	f := open(t, "checkout: false, seed: {tasks: {task-1: {status: blocked, blockedBy: [task-2]}, task-2: Schema}}")
	f.has("tasks.task-1", "status: blocked, checkoutRunId: run-1, startedAt: null")
	f.do("answer_status_question", "body: Waiting for MCK-103.")
	f.refused("finish_task", "summary: Done.", "task_blocked")
	f.do("set_dependencies", "blockedByTaskIds: []", "status: blocked")
	f.do("finish_task", "summary: Done.", "status: done")

	f = open(t, "checkout: false")
	f.refused("finish_task", "summary: Done.", "task_transition_illegal")
	f.refused("update_task", "status: in_progress", "checkout_required")
	f.do("checkout_task", "", "id: run-1, taskStatus: in_progress")
}

func TestCheckoutRefusals(t *testing.T) {
	for _, c := range []struct{ seed, args, code string }{
		{"company: {company-2: {}}, tasks: {task-1: {companyId: company-2}}", "", "company_scope_violation"},
		{"actors: {actor-1: {status: paused}}, budget: {actor-1: {spentCents: 1000}}", "", "actor_not_active"},
		{"budget: {company-1: {spentCents: 10000}}", "", "budget_hard_stop"},
		{"actors: {actor-2: Rin}, tasks: {task-1: {lockedBy: actor-2}}", "", "checkout_conflict"},
		{"actors: {actor-2: Rin}, tasks: {task-1: {assigneeActorId: actor-2}}", "", "checkout_conflict"},
		{"actors: {actor-2: Rin}, tasks: {task-1: {status: in_review, reviewerActorId: actor-2}}", "", "checkout_conflict"},
		{"actors: {actor-2: Rin}, run: {old: {actorId: actor-2}}", "runId: old", "run_binding_conflict"},
		{"tasks: {task-1: {status: done}}", "", "terminal_task_requires_resume"},
		{"tasks: {task-1: {status: backlog}}", "expectedStatuses: [todo]", "checkout_status_unexpected"},
		{"tasks: {task-1: null}", "", "no_work_selected"},
	} {
		t.Run(c.code, func(t *testing.T) {
			f := open(t, "opening: [], seed: {"+c.seed+"}")
			f.refused("checkout_task", c.args, c.code)
			f.count("decisions", "operation: checkout_task, outcome: denied, reason: "+c.code, 1)
			f.do("get_task_context", "", "activeTask: null")
			f.refused("report_progress", "body: Hello.", "run_not_open")
			f.refused("get_task_history", "", "run_not_open")
		})
	}
	f := open(t, "seed: {tasks: {task-1: {status: done}}}, opening: [{act: checkout_task, args: {resume: true, expectedStatuses: [done]}}]")
	f.has("tasks.task-1", "status: in_progress, completedAt: null")
	f.count("audit", "action: task.checked_out, details: {agentId: actor-1, expectedStatuses: [done], from: done}", 1)
}

func TestWorkIsSelectedFromTheInbox(t *testing.T) {
	const inbox = `actors: {actor-2: Rin}, tasks: {
		stray: {title: Unassigned, priority: critical},
		stuck: {title: Stuck, priority: critical, assigneeActorId: actor-1, blockedBy: [stray]},
		taken: {title: Taken, priority: critical, assigneeActorId: actor-1, lockedBy: actor-2},`
	for name, c := range map[string]struct{ rest, want string }{
		"under way first": {"a: {title: A, priority: high, assigneeActorId: actor-1}, b: {title: B, priority: low, status: in_progress, assigneeActorId: actor-1}}", "b"},
		"then priority":   {"a: {title: A, priority: high, assigneeActorId: actor-1}}", "a"},
		"at 80%":          {"}, budget: {actor-1: {spentCents: 800}}", "task-1"},
		"over 80%":        {"task-1: {status: in_progress}, a: {title: A, priority: critical, assigneeActorId: actor-1}}, budget: {actor-1: {spentCents: 801}}", "a"},
		"nothing":         {"task-1: null}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, "wake: {taskId: null}, seed: {"+inbox+c.rest+"}")
			f.has("tasks.stray", "assigneeActorId: null")
			if c.want == "" {
				f.count("audit", "action: work.none, details: {considered: [stuck, taken]}", 1)
				f.count("run", "actorId: actor-1", 0)
				return
			}
			f.count("audit", "action: work.selected, details: {source: inbox}, taskId: "+c.want, 1)
			f.count("run", "actorId: actor-1, taskId: "+c.want, 1)
		})
	}
	open(t, "seed: {tasks: {a: {title: A, priority: critical, assigneeActorId: actor-1}}}").do("select_work", "", "taskId: task-1, source: wake, considered: []")
}

func TestMentionsAreRouted(t *testing.T) {
	const seed = `wake: {commentId: c}, seed: {actors: {actor-2: Rin}, tasks: {task-2: {title: Theirs, assigneeActorId: actor-2}},
		comments: {c: {taskId: task-2, body: "[@Me](agent://actor-1) look", handoff: `
	f := open(t, seed+"true}}}")
	f.count("wakes", "reason: issue_comment_mentioned, route: handoff", 1)
	f.has("tasks.task-2", "assigneeActorId: actor-1, status: in_progress")

	f = open(t, seed+"false}}}")
	f.has("tasks.task-2", "assigneeActorId: actor-2, status: todo, checkoutRunId: null")
	f.do("report_progress", "body: Noted.", "taskId: task-2")
	f.refused("block_task", "reason: No.", "task_ownership_violation")
	f.refused("update_task", "assigneeActorId: actor-1", "task_ownership_violation")

	f.do("post_comment", `body: "[@Me](agent://actor-1) yours now", handoff: true, authorActorId: actor-2`)
	f.woken("issue_comment_mentioned", "Comment from Rin", "yours now", "(in_progress)")
	f.do("finish_task", "summary: Done.", "id: task-2")
}

func TestALostLockStopsWrites(t *testing.T) {
	f := open(t, "seed: {actors: {actor-2: Rin}}")
	f.refused("checkout_task", "actorId: actor-2", "checkout_conflict")
	f.do("change_task", "assigneeActorId: actor-2")
	f.refused("report_progress", "body: Still here.", "task_ownership_violation")
	f.do("checkout_task", "actorId: actor-2", "id: run-2")
	f.refused("release_task", "", "task_ownership_violation")
}

func TestRelease(t *testing.T) {
	f := open(t, "")
	f.do("release_task", "")
	f.has("tasks.task-1", "status: todo, assigneeActorId: actor-1, checkoutRunId: null, executionRunId: null")
	f.refused("report_progress", "body: Late.", "run_not_writable")
}

func TestBudgetStop(t *testing.T) {
	f := open(t, "")
	f.do("report_progress", "body: One., idempotencyKey: a")
	f.do("record_budget_usage", "cents: 999", "stopped: false")
	f.do("record_budget_usage", "cents: 1", "stopped: true")
	f.has("budget.company-1", "spentCents: 1000")
	f.has("actors.actor-1", "status: paused")
	f.has("run.run-1", "status: budget_stopped")
	f.has("tasks.task-1", "status: blocked, checkoutRunId: null")
	f.count("comments", "authorActorId: null", 1)
	f.refused("finish_task", "summary: Done.", "budget_hard_stop")
	f.do("report_progress", "body: One., idempotencyKey: a", "disposition: duplicate")
	f.woken()

	f.do("set_budget", "limitCents: 2000")
	f.woken("resume", "raised")
	f.do("finish_task", "summary: Done.", "status: done")

	open(t, "seed: {budget: {actor-1: {hardStop: false}}}").do("record_budget_usage", "cents: 5000", "stopped: false")
	open(t, "opening: [], seed: {budget: {actor-1: {spentCents: 1000}}}").do("enforce_budget", "", "stopped: true")
}

func TestReconciliation(t *testing.T) {
	for outcome, status := range map[string]string{"done": "done", "blocked": "blocked", "needs_review": "in_review", "yielded": "todo", "failed": "in_progress"} {
		f := open(t, "")
		f.do("reconcile_run", "outcome: "+outcome)
		f.has("tasks.task-1", "checkoutRunId: null, status: "+status)
		f.count("decisions", "outcome: reconciled", 1)
	}
	open(t, "seed: {tasks: {task-1: {blockedBy: [b]}, b: B}}").refused("reconcile_run", "outcome: done", "terminal_reconciliation_failed")

	f := open(t, "")
	f.do("persist_run", "checkpoint: {step: 3}")
	f.do("reconcile_run", "outcome: failed")
	f.woken("resume", "process_lost")
	f.do("get_task_context", "", "run: {id: run-2, attempt: 2, holdsLock: true, sessionCheckpoint: {step: 3}}")
	f.do("report_progress", "body: One., idempotencyKey: a")
	f.do("reconcile_run", "")
	f.do("replay_run", "", "id: run-2, status: running")
	f.do("report_progress", "body: One., idempotencyKey: a", "disposition: duplicate")
	f.do("reconcile_run", "")
	f.woken("scheduled_retry", "(in_progress)")
	f.do("report_progress", "body: One., idempotencyKey: a", "disposition: applied")
}

func TestWakesComeInTheOrderThatTheyAreDue(t *testing.T) {
	f := open(t, "seed: {wakes: {w: {payload: {message: Write a plan.}}}}")
	f.do("schedule_wake", "delaySeconds: 3600, payload: {message: Later}")
	f.do("schedule_wake", "delaySeconds: 60, payload: {message: Sooner}")
	f.woken("manual", "MCK-102", "Write a plan.")
	f.woken("Sooner")
	f.woken("Later")
	f.has("session.current", "now: '2026-08-09T01:00:02Z', runId: run-1")
	f.woken()
}
