package controlplane

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var (
	namedTask = ref("taskId", tasks).must().is("The task's id, or its identifier such as MCK-102.")
	someTask  = ref("taskId", tasks).is("The task's id or identifier. Default: the active task.")
)

var getTaskTool = operation{
	name: "get_task", claim: "discovery:tasks:read",
	about: "Open any task of the company: its fields, parents, children, blockers, documents, deliverables and comments.",
	args:  []field{namedTask, threadLimit},
	do: func(t *tx, args value.Object) (value.Object, error) {
		task := t.get(tasks, args.Text("taskId"))
		view := overlay(withoutNulls(task), t.brief(task))
		return overlay(overlay(view, t.related(task)), t.thread(task.Text("id"), args)), nil
	},
}

const maxSearchResults = 100

var searchTasksTool = operation{
	name: "search_tasks", claim: "discovery:tasks:read",
	about: "Find tasks. With no arguments it lists them all. Returns at most 100, and the total.",
	args: []field{
		prose("query").is("Words that must all occur, in any case, in a task's identifier, title and description, or in one of its comments."),
		oneOf("status", append(slices.Clip(statuses), "open")...).is("Only tasks with this status. open means any but done and cancelled."),
		ref("assigneeActorId", actors).is("Only tasks assigned to this actor."),
		ref("projectId", projects).is("Only tasks in this project."),
		oneOf("priority", priorities...).is("Only tasks with this priority."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		words, filters := strings.Fields(strings.ToLower(args.Text("query"))), args.Without("query")
		onlyOpen := args.Text("status") == "open"
		if onlyOpen {
			filters = filters.Without("status")
		}
		var found []value.Object
		for _, task := range t.all(tasks) {
			if onlyOpen && isClosed(task) || !value.Equal(pick(task, filters.Keys()...), filters) {
				continue
			}
			if hit, ok := t.match(task, words); ok {
				found = append(found, hit)
			}
		}
		return value.NewObject("tasks", found[:min(len(found), maxSearchResults)], "total", len(found)), nil
	},
}

func (t *tx) match(task entity, words []string) (value.Object, bool) {
	holdsAll := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	own := task.Text("identifier") + "\n" + task.Text("title") + "\n" + task.Text("description")
	if holdsAll(own) {
		return t.brief(task), true
	}
	for _, comment := range t.where(comments, "taskId", task.Text("id")) {
		if holdsAll(own + "\n" + comment.Text("body")) {
			return t.brief(task).With("matchingComment", t.commentView(comment)), true
		}
	}
	return blank, false
}

// taskDetails are the fields that both creating and updating a task may set.
var taskDetails = []field{
	prose("description").is("What is to be done, in Markdown."),
	oneOf("priority", priorities...).is("How urgent it is. A new task is medium by default."),
	ref("projectId", projects).is("The project that it belongs to."),
	ref("goalId", goals).is("The goal that it serves. It is not inherited from the parent."),
	text("billingCode").is("The code under which its cost is booked."),
}

var newTaskFields = slices.Concat([]field{text("title").must().is("A short title.")}, taskDetails, []field{
	ref("assigneeActorId", actors).orNull().is("Who is to do it, and is woken for it. Default: nobody."),
	blockedByField.is("Tasks that it must wait for, by id or identifier. It starts blocked if any is not done."),
	ref("parentId", tasks).orNull().is("Its parent. Default: the active task. Give null for a task with no parent."),
	ref("inheritExecutionWorkspaceFromIssueId", tasks).is("A task whose workspace (checkout, files and services) it shares. A child shares its parent's without this."),
})

func createTask(t *tx, args value.Object) (value.Object, error) {
	if !args.Has("parentId") {
		args = args.With("parentId", t.activeTask().Get("id"))
	}
	task := t.newTask(args)
	if err := t.setBlockers(task, args); err != nil {
		return blank, err
	}
	if t.openBlockers(task.Text("id")) != nil {
		task = t.setStatus(task.Text("id"), blocked)
	}
	t.wakeAssignee(task)
	return t.taskResult(task), nil
}

func (t *tx) newTask(given value.Object) entity {
	given = orElse(given, "companyId", homeCompanyID)
	return t.create(tasks, "task.created", given.With("identifier", t.newIdentifier(given.Text("companyId"))))
}

var createTaskTool = operation{
	name: "create_task", claim: "delegation:tasks:create", modes: workModes, access: writesTask, args: newTaskFields, do: createTask,
	about: "Create a task, by default as a child of the active task. You are woken when all its children are closed, so there is no need to keep checking on them.",
}

var createPlannedTaskTool = operation{
	name: "create_planned_task", claim: "delegation:plans:execute", modes: []string{modePlanning}, access: writesTask, args: newTaskFields,
	about: "In planning mode, create one of the tasks that the plan calls for, by default as a child of the active task. It is refused until a confirmation of the plan's latest revision has been accepted.",
	do: func(t *tx, args value.Object) (value.Object, error) {
		id := t.activeTask().Text("id")
		latest := t.document(id, planKey).Text("latestRevisionId")
		if !slices.ContainsFunc(t.where(interactions, "taskId", id), func(e entity) bool {
			return latest != "" && e.Text("kind") == "confirmation" && e.Text("status") == accepted && e.Text("targetRevisionId") == latest
		}) {
			return blank, world.Refuse("plan_not_accepted", "The latest revision of the document %q has no accepted confirmation. Ask for one, and wait.", planKey)
		}
		return createTask(t, args)
	},
}

var taskEdits = slices.Concat([]field{someTask, text("title").is("A new title.")}, taskDetails, []field{
	ref("assigneeActorId", actors).orNull().is("The agent or board user to hand it to, or null for nobody."),
	oneOf("status", statuses...).is("backlog parks it for later. cancelled drops it for good. in_progress sends a task that is in review back for changes; a reviewer's doing so returns it to its author. done and cancelled are final."),
	text("comment").is("A comment to post with the change, in Markdown."),
})

var updateTaskTool = operation{
	name: "update_task", claim: "tasks:update", modes: workModes, access: writes,
	about: "Change the active task or another one: park, cancel, close, reassign or edit it. Fields left out stay as they are. It is refused for a task that someone else has checked out.",
	args:  append(slices.Clip(taskEdits), blockedByField.is("Every task that should block it from now on, by id or identifier.")),
	do: withTask(func(t *tx, task entity, args value.Object) (_ value.Object, err error) {
		isActive := task.Text("id") == t.activeTask().Text("id")
		switch {
		case args.Without("taskId").IsZero():
			return blank, invalid("Give at least one field to change.")
		case isActive && !holdsLock(t.agentRun(), task), lockedAgainst(t.runID, task):
			return blank, notYours(task)
		case isClosed(task):
			return blank, refuseIfClosed(task)
		}
		if args.Has("blockedByTaskIds") {
			if task, err = t.depend(task, args); err != nil {
				return blank, err
			}
		}
		if args.Has("status") {
			if task, err = t.move(task, args.Text("status")); err != nil {
				return blank, err
			}
		}
		return t.edit(task.Text("id"), args), nil
	}),
}

// edit applies the changes to a task other than its status and blockers.
func (t *tx) edit(id string, args value.Object) value.Object {
	task := t.patch(tasks, id, "task.updated", pick(args, "title", "description", "priority", "projectId", "goalId", "billingCode", "workMode"))
	if args.Has("assigneeActorId") {
		task = t.assign(id, args.Text("assigneeActorId"))
	}
	if args.Has("comment") {
		return t.taskResult(task).With("commentId", t.say(task, args.Text("comment")).Get("id"))
	}
	return t.taskResult(task)
}

var changeTaskAct = operation{
	name:  "change_task",
	about: "The board edits a task, to any status. Reassigning it takes the lock from a run of anyone else.",
	args:  append(slices.Clip(taskEdits), oneOf("workMode", modeStandard, modeAsk, modePlanning, modeSkillTest).is("A new work mode.")),
	do: withTask(func(t *tx, task entity, args value.Object) (value.Object, error) {
		id, holder := task.Text("id"), t.get(runs, task.Text("checkoutRunId"))
		if args.Text("status") == done {
			if err := t.refuseIfBlocked(task, "task_blocked"); err != nil {
				return blank, err
			}
		}
		if args.Has("status") {
			t.setStatus(id, args.Text("status"))
		}
		if args.Has("assigneeActorId") && args.Text("assigneeActorId") != holder.Text("actorId") {
			t.unlock(id)
		}
		return t.edit(id, args), nil
	}),
}

var completeTaskAct = closingAct("complete_task", done,
	"Someone else completes a task. Tasks that waited only for it are freed, and their assignees woken.")

var cancelTaskAct = closingAct("cancel_task", cancelled,
	"Someone else cancels a task. Tasks that wait for it stay blocked.")

func closingAct(name, status, about string) operation {
	return operation{
		name: name, about: about,
		args: []field{
			ref("taskId", tasks).is("The task's id or identifier. Default: the active task's first unfinished blocker, or else its first open child."),
			text("comment").is("A comment to post on it."),
		},
		do: func(t *tx, args value.Object) (value.Object, error) {
			task := t.get(tasks, args.Text("taskId"))
			if activeID := t.activeTask().Text("id"); task.IsZero() {
				awaited := slices.DeleteFunc(append(t.openBlockers(activeID), t.where(tasks, "parentId", activeID)...), isClosed)
				if len(awaited) == 0 {
					return blank, world.Refuse("not_found", "The active task has no open blocker or child. Give a taskId.")
				}
				task = awaited[0]
			}
			if err := refuseIfClosed(task); err != nil {
				return blank, err
			}
			return changeTaskAct.do(t, args.With("taskId", task.Get("id"), "status", status))
		},
	}
}
