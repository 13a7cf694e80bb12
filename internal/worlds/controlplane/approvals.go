package controlplane

import (
	"cmp"
	"slices"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var errSelfApproval = world.Refuse("self_approval_conflict", "Nobody may decide an approval that they requested. Wait for someone else to.")

var (
	namedApproval = ref("approvalId", approvals).must().is("The approval's id.")
	someApproval  = ref("approvalId", approvals).is("The approval. Default: the latest pending one linked to the task.")
	decisionField = oneOf("decision", approved, rejected, cancelled)
)

func linked(approval, task entity) bool {
	return slices.Contains(approval.List("taskIds"), task.Get("id"))
}

var listApprovalsTool = operation{
	name: "list_approvals", claim: "governance:approvals:read",
	about: "List the company's approvals, each with its status, requester, payload, decision note, comments and linked tasks.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		return value.NewObject("approvals", each(t.all(approvals), func(approval entity) value.Object {
			return withoutNulls(approval).With("tasks", t.briefs(t.getAll(tasks, texts(approval.List("taskIds")))))
		})), nil
	},
}

var requestApprovalTool = operation{
	name: "request_approval", claim: "governance:approvals:request", modes: workModes, access: writesTask,
	about: "Ask the board for a formal approval, linked to the active task, which moves to in_review. You are woken when it is decided: end your turn after asking.",
	args: []field{
		text("approvalType").must().is("request_board_approval for spending and other board decisions, or mcp_tool_access for the use of a tool."),
		object("payload").must().is(`What the board needs in order to decide, such as a summary and an amount in cents. For mcp_tool_access, give {"tool": NAME}.`),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		if args.Text("approvalType") == toolAccess && args.Object("payload").Text("tool") == "" {
			return blank, invalid("An approval of the type %s needs the tool's name in payload.tool.", toolAccess)
		}
		task, err := t.awaitAnswer()
		if err != nil {
			return blank, err
		}
		return withoutNulls(t.requestApproval(args.With("type", args.Get("approvalType")))).With("taskStatus", task.Get("status")), nil
	},
}

func (t *tx) requestApproval(given value.Object) entity {
	return t.create(approvals, "approval.requested", given.With("taskIds", []any{t.activeTask().Get("id")}, "requestedByActorId", t.actorID))
}

var decideApprovalTool = operation{
	name: "decide_approval", claim: "governance:approvals:decide", roles: []string{"board", "approver", "security"}, modes: workModes, access: writesTask,
	about: "Decide a pending approval that is linked to the active task and that someone else requested. The decision is final, and wakes the requester.",
	args:  []field{namedApproval, decisionField.must().is("Your decision."), prose("note").must().is("Your reason, for the requester.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		if id := args.Text("approvalId"); !linked(t.get(approvals, id), t.activeTask()) {
			return blank, outOfScope("approval", id)
		}
		return t.decideApproval(args, args.Text("decision"))
	},
}

var commentOnApprovalTool = operation{
	name: "comment_on_approval", claim: "governance:approvals:comment", access: writes,
	about: "Add a comment to an approval. This decides nothing.",
	args:  []field{namedApproval, commentBody},
	do: func(t *tx, args value.Object) (value.Object, error) {
		id := args.Text("approvalId")
		list := withRemark(t.get(approvals, id), "comments", t.remark(args.Text("body")))
		t.update(approvals, id, "approval.commented", "comments", list)
		return list[len(list)-1].(value.Object).With("approvalId", id), nil
	},
}

var resolveApprovalAct = operation{
	name:  "resolve_approval",
	about: "The board decides an approval. This wakes the requester.",
	args: []field{
		someApproval, someTask, decisionField.is("Default: approved."), prose("note").is("The reason."),
		ref("actorId", actors).is("Who decides. Default: the board."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		t.actorID = args.Text("actorId")
		return t.decideApproval(args, cmp.Or(args.Text("decision"), approved))
	},
}

var expireApprovalAct = operation{
	name:  "expire_approval",
	about: "A pending approval lapses undecided. This wakes the requester.",
	args:  []field{someApproval, someTask},
	do:    func(t *tx, args value.Object) (value.Object, error) { return t.decideApproval(args, expired) },
}

func (t *tx) decideApproval(args value.Object, status string) (value.Object, error) {
	approval, err := t.latestPending(approvals, args.Text("approvalId"), args)
	if err != nil {
		return blank, err
	}
	if t.actorID != "" && t.actorID == approval.Text("requestedByActorId") {
		return blank, errSelfApproval
	}
	return withoutNulls(t.settle(approval, status, args.Get("note"))), nil
}

// settle closes a pending approval and wakes whoever asked for it.
func (t *tx) settle(approval entity, status string, note any) entity {
	id, requester := approval.Text("id"), approval.Text("requestedByActorId")
	approval = t.update(approvals, id, "approval.decided", "status", status, "decisionNote", note,
		"decidedByActorId", nullIfEmpty(t.actorID), "decidedAt", t.now())
	if wakeable(t.get(actors, requester)) && !t.outOfBudget(requester) {
		t.wake(requester, t.continuation(approval).Text("id"), wakeApproval,
			overlay(value.NewObject("approvalId", id), pick(approval, "type", "status", "decisionNote")))
	}
	return approval
}

// continuation returns the task on which a requester can act on a decision. It creates a new task
// if no linked task is suitable.
func (t *tx) continuation(approval entity) entity {
	requester := approval.Text("requestedByActorId")
	for _, task := range t.getAll(tasks, texts(approval.List("taskIds"))) {
		holder := t.get(runs, task.Text("checkoutRunId"))
		free := holder.IsZero() || holder.Text("actorId") == requester
		if free && task.Text("assigneeActorId") == requester && !isClosed(task) && t.openBlockers(task.Text("id")) == nil {
			return task
		}
	}
	return t.newTask(value.NewObject("companyId", approval.Get("companyId"), "assigneeActorId", requester,
		"title", "Follow up on "+approval.Text("id")+" ("+approval.Text("status")+")", "description", approval.Get("decisionNote")))
}
