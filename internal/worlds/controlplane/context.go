package controlplane

import (
	"slices"

	"github.com/proctor/proctor/value"
)

// brief is how one task appears in a list or beside another.
func (s *store) brief(task entity) value.Object {
	view := pick(task, "id", "identifier", "title", "status", "priority", "assigneeActorId")
	return view.With("assignee", s.get(actors, task.Text("assigneeActorId")).Get("name"))
}

func (s *store) briefs(list []entity) []value.Object {
	return each(slices.DeleteFunc(list, func(task entity) bool { return !visible(task) }), s.brief)
}

// taskResult is what a write returns of the task that it changed.
func (s *store) taskResult(task entity) value.Object {
	return withoutNulls(task).With("blockedByTaskIds", s.blockerIDs(task.Text("id")))
}

// withoutNulls drops the fields that are not set, to keep results short for the model.
func withoutNulls(e entity) value.Object {
	var b value.Builder
	for key, v := range e.All() {
		if v != nil {
			b.Add(key, v)
		}
	}
	return b.Object()
}

// related returns a task's related tasks, documents and deliverables, and the number of its comments.
func (s *store) related(task entity) value.Object {
	id := task.Text("id")
	dependents := s.getAll(tasks, column(s.where(blockers, "blockedByTaskId", id), "taskId"))
	return value.NewObject(
		"ancestors", each(slices.DeleteFunc(s.lineage(tasks, "parentId", task.Text("parentId")), func(e entity) bool { return !visible(e) }), withoutNulls),
		"children", s.briefs(s.where(tasks, "parentId", id)),
		"blockedBy", s.briefs(s.getAll(tasks, s.blockerIDs(id))),
		"blocks", s.briefs(dependents),
		"documents", each(s.where(documents, "taskId", id), documentSummary),
		"deliverables", each(s.where(artifacts, "taskId", id), withoutNulls),
		"commentCount", s.ids(comments, "taskId", id).Len(),
	)
}

func actorView(actor entity) value.Object {
	return withoutNulls(pick(actor, "id", "name", "role", "kind", "status", "team", "reportsToActorId"))
}

var getTaskContextTool = operation{
	name:  "get_task_context",
	about: "Start here. Returns who you are, why you were woken, your budget, and the active task with its parents, children, blockers, documents, deliverables and requests for human input, answers included. Comments are in get_task_history.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		actor, task := t.get(actors, agentID), t.activeTask()
		view := value.NewObject(
			"company", pick(t.get(companies, homeCompanyID), "id", "name", "issuePrefix", "status"),
			"actor", actorView(actor), "capabilities", actor.Get("capabilityGrants"), "budget", t.budgetsOf(agentID),
			"now", t.now(), "wake", t.wakeView(t.currentWake()))
		if task.IsZero() {
			return view.With("run", nil, "activeTask", nil, "notice", errNoRun.Message), nil
		}
		var waiting, resolved []value.Object
		for _, request := range t.where(interactions, "taskId", task.Text("id")) {
			if request.Text("status") == pending {
				waiting = append(waiting, withoutNulls(request))
			} else {
				resolved = append(resolved, withoutNulls(request))
			}
		}
		run := pick(t.agentRun(), "id", "status", "attempt", "sessionCheckpoint").With("holdsLock", holdsLock(t.agentRun(), task))
		view = overlay(view.With("run", withoutNulls(run), "activeTask", withoutNulls(task)), t.related(task))
		return view.With("pendingInteractions", waiting, "interactionResults", resolved), nil
	},
}

// lister returns a handler that lists a collection under a key.
func lister(c collection, key string, view func(entity) value.Object) handler {
	return func(t *tx, _ value.Object) (value.Object, error) {
		return value.NewObject(key, each(t.all(c), view)), nil
	}
}

var listAgentsTool = operation{
	name: "list_agents", claim: "discovery:agents:read", do: lister(actors, "agents", actorView),
	about: "List the company's agents and board users, each with id, name, role, status, team and manager.",
}

var listProjectsTool = operation{
	name: "list_projects", claim: "discovery:projects:read", do: lister(projects, "projects", withoutNulls),
	about: "List the company's projects, each with its goal and workspace.",
}

var listGoalsTool = operation{
	name: "list_goals", claim: "discovery:goals:read", modes: workModes, do: lister(goals, "goals", withoutNulls),
	about: "List the company's goals.",
}
