package controlplane

import (
	"cmp"
	"time"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// openRun opens or resumes a run, which takes the task's lock unless it is a guest run. The agent
// has one run at a time, so its previous run is ended.
func (t *tx) openRun(actorID string, task entity, runID string, guest bool) entity {
	if last := t.agentRun(); actorID == agentID && last.Text("status") == running && last.Text("id") != runID {
		t.endRun(last, succeeded, value.NewObject("outcome", "moved_on"))
	}
	if runID == "" {
		runID = t.newID(runs)
	}
	t.actorID, t.runID = actorID, runID
	switch run := t.get(runs, runID); {
	case run.IsZero():
		t.startRun(task, guest)
	case run.Text("status") != running:
		t.update(runs, runID, "run.resumed", "status", running, "guest", guest, "attempt", run.Int("attempt")+1,
			"finishedAt", nil, "result", nil, "events", t.withEvent(run, "run.resumed"))
	default:
		t.update(runs, runID, "run.updated", "guest", guest)
	}
	if !guest {
		t.update(tasks, task.Text("id"), "task.locked", "checkoutRunId", runID, "executionRunId", runID)
	}
	if actorID == agentID {
		t.setSession("runId", runID)
	}
	return t.get(runs, runID)
}

func (t *tx) startRun(task entity, guest bool) {
	given := value.NewObject("companyId", task.Get("companyId"), "actorId", t.actorID, "taskId", task.Get("id"), "guest", guest,
		"capabilities", t.get(actors, t.actorID).Get("capabilityGrants"), "events", t.withEvent(blank, "run.opened"))
	for _, earlier := range t.where(runs, "taskId", task.Text("id")) {
		if earlier.Text("actorId") == t.actorID {
			given = given.With("attempt", earlier.Int("attempt")+1, "sessionCheckpoint", earlier.Get("sessionCheckpoint"))
		}
	}
	if wake := t.currentWake(); t.actorID == agentID && !wake.IsZero() {
		given = given.With("wake", pick(wake, "reason", "payload"))
	}
	run := completeRun(shapeOf[runs].fill(t.runID, given, t.now()))
	t.put(runs, run)
	t.audit("run.opened", runs, run, pick(run, "guest", "attempt"))
}

func (t *tx) withEvent(run entity, kind string) []any {
	return append(run.List("events"), value.NewObject("type", kind, "at", t.now()))
}

// endRun closes a run and gives up its lock.
func (t *tx) endRun(run entity, status string, result value.Object) {
	if task := t.get(tasks, run.Text("taskId")); task.Text("checkoutRunId") == run.Text("id") {
		t.unlock(task.Text("id"))
		t.loseUnsynced(task.Text("id"))
	}
	t.update(runs, run.Text("id"), "run.finished", "status", status, "finishedAt", t.now(), "result", result, "events", t.withEvent(run, "run.finished"))
}

func (t *tx) unlock(taskID string) {
	t.update(tasks, taskID, "task.unlocked", "checkoutRunId", nil, "executionRunId", nil)
}

var someRun = ref("runId", runs).is("The run. Default: the agent's.")

// onRun returns a handler for an act that is performed on behalf of an active run.
func onRun(do func(t *tx, run, task entity, args value.Object) error) handler {
	return func(t *tx, args value.Object) (value.Object, error) {
		run := t.get(runs, cmp.Or(args.Text("runId"), t.session().Text("runId")))
		switch {
		case run.IsZero():
			return blank, errNoRun
		case run.Text("status") != running:
			return blank, world.Refuse("run_not_writable", "%s has ended (%s).", run.Text("id"), run.Text("status"))
		}
		t.actorID, t.runID = run.Text("actorId"), run.Text("id")
		err := do(t, run, t.get(tasks, run.Text("taskId")), args)
		return t.runResult(run), err
	}
}

var releaseAct = operation{
	name:  "release_task",
	about: "A run gives its task up and ends. The task is unlocked, and goes from in_progress back to todo. Its assignee stays.",
	args:  []field{someRun},
	do: onRun(func(t *tx, run, task entity, _ value.Object) error {
		if !holdsLock(run, task) {
			return notYours(task)
		}
		t.setStatus(task.Text("id"), statusOnRelease(task.Text("status")))
		t.audit("task.released", tasks, task, blank)
		t.endRun(run, cancelled, value.NewObject("outcome", "released"))
		return nil
	}),
}

// outcomes maps a run's outcome to the status that its task gets.
var outcomes = map[string]string{done: done, blocked: blocked, "needs_review": inReview, "yielded": todo}

var reconcileRunAct = operation{
	name:  "reconcile_run",
	about: "End a run, release its lock, and bring its task into line with the outcome.",
	args: []field{
		oneOf("outcome", done, blocked, "needs_review", "yielded", failed).is("yielded returns the task to todo and schedules a retry. " +
			"failed is a lost process: the task stays as it is and a resume wake is scheduled. Default: yielded if the task is in progress; otherwise the task stays as it is."),
		text("summary").is("Kept in the run's result."), someRun,
	},
	do: onRun(func(t *tx, run, task entity, args value.Object) error {
		id, outcome, status := task.Text("id"), args.Text("outcome"), succeeded
		if outcome == "" && task.Text("status") == inProgress && holdsLock(run, task) {
			outcome = "yielded"
		}
		if to := outcomes[outcome]; to != "" && to != task.Text("status") {
			if err := t.mayReconcile(run, task, to); err != nil {
				return err
			}
			t.setStatus(id, to)
		}
		switch outcome {
		case "yielded":
			t.wakeAt(t.later(time.Second), t.actorID, id, wakeRetry, blank)
		case failed:
			status = failed
			t.wake(t.actorID, id, wakeResume, value.NewObject("cause", "process_lost", "failedRunId", run.Get("id")))
		}
		t.endRun(run, status, pick(args, "summary").With("outcome", cmp.Or(outcome, "unchanged")))
		return nil
	}),
}

func (t *tx) mayReconcile(run, task entity, to string) error {
	const code = "terminal_reconciliation_failed"
	switch {
	case !holdsLock(run, task):
		return notYours(task)
	case isClosed(task):
		return world.Refuse(code, "%s is already %s.", task.Text("identifier"), task.Text("status"))
	case to == done:
		return t.refuseIfBlocked(task, code)
	}
	return nil
}

var persistRunAct = operation{
	name:  "persist_run",
	about: "Save a checkpoint on a run. The actor's next run on the task starts with it, and get_task_context shows it.",
	args:  []field{object("checkpoint").must().is("What to save."), someRun},
	do: onRun(func(t *tx, run, _ entity, args value.Object) error {
		t.update(runs, run.Text("id"), "run.persisted", "sessionCheckpoint", args.Get("checkpoint"))
		return nil
	}),
}

var replayRunAct = operation{
	name:  "replay_run",
	about: "Check a run's task out again under the same run id, so that the run's idempotency keys still hold.",
	args:  []field{someRun},
	do: func(t *tx, args value.Object) (value.Object, error) {
		run := t.get(runs, cmp.Or(args.Text("runId"), t.session().Text("runId")))
		if run.IsZero() {
			return blank, errNoRun
		}
		return checkout(t, pick(run, "actorId", "taskId").With("runId", run.Get("id")))
	},
}

var appendAuditAct = operation{
	name:  "append_audit_record",
	about: "Add an entry about a task to the audit ledger.",
	args:  []field{text("action").must().is("The entry's action."), object("details").is("The entry's details."), someTask},
	do: withTask(func(t *tx, task entity, args value.Object) (value.Object, error) {
		t.audit(args.Text("action"), tasks, task, args.Object("details"))
		return pick(args, "action").With("taskId", task.Get("id")), nil
	}),
}
