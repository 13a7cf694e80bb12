package controlplane

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A task's statuses.
const (
	backlog    = "backlog"
	todo       = "todo"
	inProgress = "in_progress"
	inReview   = "in_review"
	blocked    = "blocked"
	done       = "done"
	cancelled  = "cancelled"
)

var (
	openStatuses = []string{backlog, todo, inProgress, inReview, blocked}
	statuses     = append(slices.Clip(openStatuses), done, cancelled)
)

// transitions says where a tool may move a task.
var transitions = map[string][]string{
	backlog:    {todo, cancelled},
	todo:       {backlog, inProgress, blocked, cancelled},
	inProgress: {backlog, inReview, blocked, done, cancelled},
	inReview:   {backlog, inProgress, blocked, done, cancelled},
	blocked:    {backlog, todo, inProgress, inReview, done, cancelled},
}

func isClosed(task entity) bool {
	return task.Text("status") == done || task.Text("status") == cancelled
}

func refuseIfClosed(task entity) error {
	if isClosed(task) {
		return world.Refuse("task_transition_illegal", "%s is already %s, which is final.", task.Text("identifier"), task.Text("status"))
	}
	return nil
}

// mayMove returns an error if the agent may not move a task to a status.
func (t *tx) mayMove(task entity, to string) error {
	if err := refuseIfClosed(task); err != nil {
		return err
	}
	name, from, locked := task.Text("identifier"), task.Text("status"), task.Text("checkoutRunId") == t.runID
	reviewer := task.Text("reviewerActorId")
	// A task that this run had begun, and that came back from being blocked, is still under way.
	resumed := from == todo && locked && task.Get("startedAt") != nil && (to == inReview || to == done)
	switch {
	case from == to:
		return nil
	case reviewer != "" && reviewer != t.actorID && (from == inReview || to == done):
		return world.Refuse("not_review_participant", "Only its reviewer, %s, may decide on %s. You may comment.", t.nameOf(reviewer), name)
	case needsCheckout(from, to, locked):
		return world.Refuse("checkout_required", "Only a checkout by the control plane puts %s in progress.", name)
	case !resumed && !slices.Contains(transitions[from], to):
		return world.Refuse("task_transition_illegal", "%s is %s and cannot become %s. It can become: %s.", name, from, to, strings.Join(transitions[from], ", "))
	case to == done, from == blocked && (to == inReview || to == inProgress):
		return t.refuseIfBlocked(task, "task_blocked")
	}
	return nil
}

// move changes a task's status on the agent's behalf, if that is allowed.
func (t *tx) move(task entity, to string) (entity, error) {
	if err := t.mayMove(task, to); err != nil {
		return blank, err
	}
	moved := t.setStatus(task.Text("id"), to)
	author := task.Text("returnAssigneeActorId")
	if task.Text("status") == inReview && to == inProgress && task.Text("reviewerActorId") == t.actorID && author != "" {
		return t.assign(moved.Text("id"), author), nil
	}
	return moved, nil
}

// awaitAnswer puts the active task in review, unless it is blocked or not begun.
func (t *tx) awaitAnswer() (entity, error) {
	task := t.activeTask()
	if t.mayMove(task, inReview) != nil {
		return task, refuseIfClosed(task)
	}
	return t.setStatus(task.Text("id"), inReview), nil
}

// setStatus changes a task's status without checking the transition. It also sets the timestamps,
// unblocks dependent tasks and wakes the parent's assignee.
func (t *tx) setStatus(id, to string) entity {
	task := t.get(tasks, id)
	if task.Text("status") == to {
		return task
	}
	fields := value.NewObject("status", to, "completedAt", nil)
	if to == done {
		fields = fields.With("completedAt", t.now())
	}
	if to == inProgress && task.Get("startedAt") == nil {
		fields = fields.With("startedAt", t.now())
	}
	task = t.patch(tasks, id, "task.status_changed", fields)
	var freed []string
	if to == done {
		freed = t.freeDependents(id)
	}
	if parentID := task.Text("parentId"); isClosed(task) && parentID != "" && !slices.Contains(freed, parentID) {
		t.wakeParent(t.get(tasks, parentID))
	}
	return task
}

func (t *tx) wakeParent(parent entity) {
	id := parent.Text("id")
	for child := range t.ids(tasks, "parentId", id).All() {
		if !isClosed(t.get(tasks, child)) {
			return
		}
	}
	if !isClosed(parent) {
		t.wake(parent.Text("assigneeActorId"), id, wakeChildren, blank)
	}
}

// assign gives a task to an actor, or to nobody. A run keeps its lock, so that
// an agent may hand its task over and then say why.
func (t *tx) assign(taskID, actorID string) entity {
	if t.get(tasks, taskID).Text("assigneeActorId") == actorID {
		return t.get(tasks, taskID)
	}
	task := t.update(tasks, taskID, "task.assigned", "assigneeActorId", nullIfEmpty(actorID))
	t.wakeAssignee(task)
	return task
}

func (t *tx) wakeAssignee(task entity) {
	if status := task.Text("status"); status == todo || status == inProgress || status == inReview {
		t.wakeOther(task.Text("assigneeActorId"), task.Text("id"), wakeAssigned, blank)
	}
}

var finishTaskTool = operation{
	name: "finish_task", modes: workModes, access: writesTask,
	about: "Mark the active task done and post your summary as a comment. This is final: use it only when the work is really complete. It is refused while the task has an unresolved blocker.",
	args:  []field{text("summary").must().is("What was done, in Markdown.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		return t.conclude(done, args.Text("summary"))
	},
}

var requestReviewTool = operation{
	name: "request_review", modes: workModes, access: writesTask,
	about: "Put the active task in review and post your summary as a comment. Use it when someone must look at the work, or decide something, before it can go on.",
	args:  []field{text("summary").must().is("What is to be reviewed or awaited, in Markdown.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		return t.conclude(inReview, args.Text("summary"))
	},
}

var blockTaskTool = operation{
	name: "block_task", modes: workModes, access: writesTask,
	about: "Mark the active task blocked and post the reason as a comment. If it waits for other tasks, list them: you are then woken when they are all done.",
	args: []field{
		text("reason").must().is("What stops the work, and who can remove the obstacle, in Markdown."),
		blockedByField.is("The tasks that it waits for, by id or identifier. Replaces the current blockers; leave it out to keep them."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		if args.Has("blockedByTaskIds") {
			if err := t.setBlockers(t.activeTask(), args); err != nil {
				return blank, err
			}
		}
		return t.conclude(blocked, args.Text("reason"))
	},
}

func (t *tx) conclude(status, body string) (value.Object, error) {
	task, err := t.move(t.activeTask(), status)
	if err != nil {
		return blank, err
	}
	return t.taskResult(task).With("commentId", t.say(task, body).Get("id")), nil
}
