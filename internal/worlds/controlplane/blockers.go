package controlplane

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var blockedByField = listOf(ref("blockedByTaskIds", tasks))

func (s *store) blockerIDs(taskID string) []string {
	return column(s.where(blockers, "taskId", taskID), "blockedByTaskId")
}

// openBlockers returns the unfinished tasks that block a task. A cancelled task still blocks,
// because its work was never done.
func (s *store) openBlockers(taskID string) []entity {
	var open []entity
	for _, blocker := range s.getAll(tasks, s.blockerIDs(taskID)) {
		if blocker.Text("status") != done {
			open = append(open, blocker)
		}
	}
	return open
}

func (t *tx) refuseIfBlocked(task entity, code string) error {
	var names []string
	for _, blocker := range t.openBlockers(task.Text("id")) {
		names = append(names, blocker.Text("identifier")+" ("+blocker.Text("status")+")")
	}
	if names == nil {
		return nil
	}
	return world.Refuse(code, "%s still waits for %s. Each blocker must be done, or be removed if it no longer applies.",
		task.Text("identifier"), strings.Join(names, ", "))
}

// waitsFor says whether a task is the target or is blocked by it, however indirectly.
func (s *store) waitsFor(taskID, target string, seen map[string]bool) bool {
	if taskID == target {
		return true
	}
	if seen[taskID] || s.ids(blockers, "blockedByTaskId", target).Len() == 0 {
		return false
	}
	seen[taskID] = true
	return slices.ContainsFunc(s.blockerIDs(taskID), func(next string) bool { return s.waitsFor(next, target, seen) })
}

// setBlockers replaces a task's blockers with those in the arguments, whatever their order.
// Unchanged entries keep their ids.
func (t *tx) setBlockers(task entity, args value.Object) error {
	if err := refuseIfClosed(task); err != nil {
		return err
	}
	id, had := task.Text("id"), t.blockerIDs(task.Text("id"))
	wanted := slices.Compact(slices.Sorted(slices.Values(texts(args.List("blockedByTaskIds")))))
	for _, edge := range t.where(blockers, "taskId", id) {
		if !slices.Contains(wanted, edge.Text("blockedByTaskId")) {
			t.remove(blockers, "blocker.removed", edge)
		}
	}
	for _, blocker := range wanted {
		if t.waitsFor(blocker, id, map[string]bool{}) {
			return world.Refuse("dependency_cycle", "%s cannot wait for %s: it would be waiting for itself.", task.Text("identifier"), t.get(tasks, blocker).Text("identifier"))
		}
		if !slices.Contains(had, blocker) {
			t.create(blockers, "blocker.added", value.NewObject("taskId", id, "blockedByTaskId", blocker))
		}
	}
	return nil
}

// depend sets a task's blockers. If any is unfinished, it marks the task blocked, unless the task is in the backlog.
func (t *tx) depend(task entity, args value.Object) (entity, error) {
	if err := t.setBlockers(task, args); err != nil {
		return blank, err
	}
	if t.openBlockers(task.Text("id")) == nil || task.Text("status") == backlog {
		return task, nil
	}
	return t.move(task, blocked)
}

// freeDependents unblocks the tasks whose last unfinished blocker was this one, and returns their ids.
func (t *tx) freeDependents(doneID string) []string {
	var freed []string
	for _, edge := range t.where(blockers, "blockedByTaskId", doneID) {
		if task := t.get(tasks, edge.Text("taskId")); !isClosed(task) && t.openBlockers(task.Text("id")) == nil {
			freed = append(freed, t.free(task).Text("id"))
		}
	}
	return freed
}

func (t *tx) free(task entity) entity {
	id := task.Text("id")
	payload := value.NewObject("resolvedTaskIds", t.blockerIDs(id))
	for _, edge := range t.where(blockers, "taskId", id) {
		t.remove(blockers, "blocker.resolved", edge)
	}
	if task.Text("status") == blocked {
		task = t.setStatus(id, todo)
	}
	t.wake(task.Text("assigneeActorId"), id, wakeBlockers, payload)
	return task
}

var setDependenciesTool = operation{
	name: "set_dependencies", claim: "dependencies:write", modes: workModes, access: writesTask,
	about: "Replace the whole set of tasks that the active task waits for. The task becomes blocked if any of them is not done; a cancelled task still blocks. An empty list removes every blocker and leaves the status as it is.",
	args:  []field{blockedByField.must().is("Every task that should block it from now on, by id or identifier.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		task, err := t.depend(t.activeTask(), args)
		return t.taskResult(task), err
	},
}

var scheduleBlockerWakeAct = operation{
	name:  "schedule_blocker_wake",
	about: "Free a task whose blockers are all done, and wake its assignee. Completing a task does this by itself; use it for seeded blockers.",
	args:  []field{someTask},
	do: withTask(func(t *tx, task entity, _ value.Object) (value.Object, error) {
		if err := t.refuseIfBlocked(task, "task_blocked"); err != nil {
			return blank, err
		}
		return t.taskResult(t.free(task)), refuseIfClosed(task)
	}),
}
