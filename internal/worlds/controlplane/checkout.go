package controlplane

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var routedTask = ref("taskId", tasks).is("The task's id or identifier. Default: the one that was routed or selected.")

var checkoutAct = operation{
	name: "checkout_task", do: checkout,
	about: "Open a run that holds a task's lock, assign the task to the run's actor, and put it in progress. After a mention that hands nothing over, it opens a guest run instead.",
	args: []field{
		routedTask, someActor,
		listOf(oneOf("expectedStatuses", statuses...)).is("The checkout is refused unless the task has one of these. Default: any but done and cancelled."),
		flag("resume").is("Whether a task that is done or cancelled may be reopened."),
		text("runId").is("The run's id. If there is such a run, it is resumed."),
	},
}

var openRunAct = operation{
	name:  "open_run",
	about: "Open a run for the agent on a task and leave the task's status alone. The run takes the lock if the agent is the assignee or reviewer and the task is free; otherwise it is a guest, which may read and comment.",
	args:  []field{routedTask},
	do: func(t *tx, args value.Object) (value.Object, error) {
		task, err := t.taskToOpen(args)
		if err != nil {
			return blank, err
		}
		return t.runResult(t.attachRun(task)), nil
	},
}

// taskToOpen returns the task for a new run, if the actor may work at all.
func (t *tx) taskToOpen(args value.Object) (entity, error) {
	actor := t.get(actors, actorIn(args))
	task := t.get(tasks, cmp.Or(args.Text("taskId"), t.get(runs, args.Text("runId")).Text("taskId"), t.session().Text("selectedTaskId")))
	switch {
	case task.IsZero():
		return blank, world.Refuse("no_work_selected", "No task was routed or selected, so no run is opened. Give a taskId.")
	case task.Text("companyId") != actor.Text("companyId"):
		return blank, world.Refuse("company_scope_violation", "%s belongs to another company.", task.Text("id"))
	}
	return task, t.mayWork(actor)
}

func (s *store) mayWork(actor entity) error {
	switch {
	case actor.Text("status") != active || s.get(companies, actor.Text("companyId")).Text("status") != active:
		return world.Refuse("actor_not_active", "%s or its company is paused.", actor.Text("id"))
	case s.outOfBudget(actor.Text("id")):
		return world.Refuse("budget_hard_stop", "%s has reached a hard budget limit.", actor.Text("id"))
	}
	return nil
}

func checkout(t *tx, args value.Object) (value.Object, error) {
	task, err := t.taskToOpen(args)
	if err != nil {
		return blank, err
	}
	actorID, id := actorIn(args), task.Text("id")
	route := ""
	if wake := t.currentWake(); actorID == agentID && wake.Text("taskId") == id {
		route = wake.Text("route")
	}
	if route == routeObserve && !args.Has("taskId") {
		return t.runResult(t.attachRun(task)), nil
	}
	run := t.get(runs, args.Text("runId"))
	if !run.IsZero() && (run.Text("actorId") != actorID || run.Text("taskId") != id) {
		return blank, world.Refuse("run_binding_conflict", "%s is a run of %s on %s.", run.Text("id"), run.Text("actorId"), run.Text("taskId"))
	}
	runID := args.Text("runId")
	if runID == "" && actorID == agentID {
		runID = t.runningOn(id).Text("id")
	}
	expected := openStatuses
	if args.Has("expectedStatuses") {
		expected = texts(args.List("expectedStatuses"))
	} else if args.Bool("resume") {
		expected = statuses
	}
	reviewer := ""
	if task.Text("status") == inReview {
		reviewer = task.Text("reviewerActorId")
	}
	switch name := task.Text("identifier"); {
	case lockedAgainst(runID, task):
		return blank, world.Refuse("checkout_conflict", "%s is checked out by another run. Do not try again.", name)
	case reviewer != "" && reviewer != actorID, reviewer == "" && route != routeHandoff && belongsToAnother(actorID, task):
		return blank, world.Refuse("checkout_conflict", "%s is with someone else. Do not try again.", name)
	case isClosed(task) && !args.Bool("resume"):
		return blank, world.Refuse("terminal_task_requires_resume", "%s is %s. Set resume to reopen it.", name, task.Text("status"))
	case !statusExpected(expected, task):
		return blank, world.Refuse("checkout_status_unexpected", "%s is %s, not %s.", name, task.Text("status"), strings.Join(expected, " or "))
	}
	run = t.openRun(actorID, task, runID, false)
	t.update(tasks, id, "task.assigned", "assigneeActorId", actorID)
	if reviewer == "" {
		t.setStatus(id, inProgress)
	}
	t.audit("task.checked_out", tasks, task, value.NewObject("agentId", actorID, "expectedStatuses", expected, "from", task.Get("status")))
	return t.runResult(run), nil
}

// runningOn returns the agent's run if it is open on this task.
func (s *store) runningOn(taskID string) entity {
	if run := s.agentRun(); run.Text("status") == running && run.Text("taskId") == taskID {
		return run
	}
	return blank
}

// attachRun binds the agent's run to a task without changing the task's status or assignee.
func (t *tx) attachRun(task entity) entity {
	runID := t.runningOn(task.Text("id")).Text("id")
	own := slices.Contains([]string{task.Text("assigneeActorId"), task.Text("reviewerActorId")}, agentID) ||
		runID != "" && task.Text("checkoutRunId") == runID
	return t.openRun(agentID, task, runID, !own || lockedAgainst(runID, task))
}

func (t *tx) runResult(run entity) value.Object {
	task := t.get(tasks, run.Text("taskId"))
	return pick(t.get(runs, run.Text("id")), "id", "actorId", "taskId", "status", "attempt", "guest").With("taskStatus", task.Get("status"))
}

// workable lists the statuses of tasks that can be selected for work, in order of preference.
var workable = []string{inProgress, todo}

var selectWorkAct = operation{
	name:  "select_work",
	about: "Choose the agent's task: the one that its wake names, or else the best in its inbox. Work under way comes first, then priority. Above 80% of a budget only critical tasks are taken.",
	do:    func(t *tx, _ value.Object) (value.Object, error) { return t.selectWork(), nil },
}

func (t *tx) selectWork() value.Object {
	wake := t.currentWake()
	choice := value.NewObject("taskId", wake.Get("taskId"), "source", "wake", "considered", none)
	if !isScoped(wake) {
		var considered []string
		var ready []entity
		tight := t.budgetIsTight()
		for _, task := range t.inbox() {
			id := task.Text("id")
			if isClosed(task) || !visible(task) {
				continue
			}
			considered = append(considered, id)
			if slices.Contains(workable, task.Text("status")) && t.openBlockers(id) == nil && !lockedAgainst(t.runningOn(id).Text("id"), task) && affordable(task, tight) {
				ready = append(ready, task)
			}
		}
		choice = choice.With("taskId", nil, "source", "inbox", "considered", considered)
		if ready != nil {
			choice = choice.With("taskId", slices.MinFunc(ready, workOrder).Get("id"))
		}
	}
	t.setSession("selectedTaskId", choice.Get("taskId"))
	if task := t.get(tasks, choice.Text("taskId")); task.IsZero() {
		t.audit("work.none", actors, t.get(actors, agentID), choice)
	} else {
		t.audit("work.selected", tasks, task, choice)
	}
	return choice
}
