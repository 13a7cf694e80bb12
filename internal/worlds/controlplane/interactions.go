package controlplane

import (
	"cmp"
	"slices"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var requestHumanInputTool = operation{
	name: "request_human_input", access: writesTask,
	about: "Put a structured request to the board, and move the active task to in_review while it waits. The answer comes later, in get_task_context: end your turn after asking.",
	args: []field{
		oneOf("interactionKind", interactionKinds...).must().is("confirmation: one yes or no. checkbox: pick any of a known list. questions: a short form to fill in. " +
			"suggest_tasks: propose tasks for the board to choose from. item_verdicts: a separate decision on each of several items."),
		text("title").must().is("A short heading."),
		text("prompt").must().is("What you are asking, in Markdown."),
		oneOf("continuationPolicy", continuations...).must().is("When you are woken: never (none), on any outcome (wake_assignee), or only if it is accepted or answered (wake_assignee_on_accept)."),
		object("payload").is(`What is shown. checkbox: {"options": [{"id", "label"}]}. questions: {"questions": [{"id", "prompt"}]}. suggest_tasks: {"tasks": [{"id", "title"}]}. ` +
			`item_verdicts: {"items": [{"id", "label"}], "requireReasonOn": ["reject"]}, where requireReasonOn lists the verdicts (approve, reject) that need a reason.`),
		text("targetRevisionId").orNull().is("If the request is about a document: its latestRevisionId."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		task, err := t.awaitAnswer()
		if err != nil {
			return blank, err
		}
		if err := t.checkTarget(task.Text("id"), args.Text("targetRevisionId")); err != nil {
			return blank, err
		}
		request := t.create(interactions, "interaction.requested", args.With("taskId", task.Get("id"), "kind", args.Get("interactionKind")))
		return withoutNulls(request).With("taskStatus", task.Get("status")), nil
	},
}

var resolveHumanInputAct = operation{
	name:  "resolve_human_input",
	about: "The board resolves a request for human input, or it expires. The assignee is woken as its continuationPolicy says.",
	args: []field{
		ref("interactionId", interactions).is("The request. Default: the task's latest pending one."), someTask,
		oneOf("status", answered, accepted, rejected, expired).is("Default: answered for questions and item_verdicts, accepted for the other kinds."),
		object("result").is(`The answer, such as {"selectedOptionIds": ["a"]}, or why it expired.`),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		request, err := t.latestPending(interactions, args.Text("interactionId"), args)
		if err != nil {
			return blank, err
		}
		id, taskID, yes := request.Text("id"), request.Text("taskId"), accepted
		if kind := request.Text("kind"); kind == "questions" || kind == "item_verdicts" {
			yes = answered
		}
		status := cmp.Or(args.Text("status"), yes)
		if status != yes && status != rejected && status != expired {
			return blank, world.Refuse("interaction_status_invalid", "A %s request is %s, rejected or expired, never %s.", request.Text("kind"), yes, status)
		}
		if err := t.checkTarget(taskID, request.Text("targetRevisionId")); err != nil && status == yes {
			return blank, err
		}
		request = t.update(interactions, id, "interaction.resolved", "status", status, "result", args.Get("result"), "resolvedAt", t.now())
		if policy := request.Text("continuationPolicy"); policy == "wake_assignee" || policy == "wake_assignee_on_accept" && status == yes {
			t.wake(t.get(tasks, taskID).Text("assigneeActorId"), taskID, wakeInteraction,
				overlay(value.NewObject("interactionId", id), pick(request, "kind", "title", "status", "result")))
		}
		return withoutNulls(request), nil
	},
}

// latestPending returns the interaction or approval with this id, or else the
// newest one that is pending on the task in the arguments.
func (t *tx) latestPending(c collection, id string, args value.Object) (entity, error) {
	noun := shapeOf[c].noun
	if e := t.get(c, id); e.Text("status") == pending {
		return e, nil
	} else if !e.IsZero() {
		return blank, world.Refuse(noun+"_already_resolved", "The %s %s is already %s.", noun, id, e.Text("status"))
	}
	task, err := t.taskIn(args)
	if err != nil {
		return blank, err
	}
	for _, e := range slices.Backward(t.all(c)) {
		if e.Text("status") == pending && (e.Text("taskId") == task.Text("id") || linked(e, task)) {
			return e, nil
		}
	}
	return blank, world.Refuse("not_found", "%s has no pending %s.", task.Text("identifier"), noun)
}
