package controlplane_test

import (
	"testing"

	"github.com/proctor/proctor/world"
)

const ask = "title: T, prompt: P, interactionKind: "

func TestDocumentsAndTheirTargets(t *testing.T) {
	f := open(t, "seed: {documents: {plan: First}, annotations: {n: Too vague}}")
	f.refused("write_document", "key: plan, title: Plan, body: Second, baseRevisionId: null", "document_revision_conflict")
	f.refused("write_document", "key: notes, title: Notes, body: One, baseRevisionId: plan-rev-1", "document_revision_conflict")
	f.do("write_document", "key: plan, title: Plan, body: Second, baseRevisionId: plan-rev-1", "latestRevisionId: plan-rev-2")
	f.do("read_document", "key: plan", "body: Second, revisions: [{body: First}, {revision: 2}]")
	f.refused("read_document", "key: plans", "not_found")
	f.do("answer_annotation", "annotationId: n, body: Fixed., resolve: true", "status: resolved, replies: [{authorActorId: actor-1}]")

	const confirm = ask + "confirmation, continuationPolicy: wake_assignee, targetRevisionId: "
	f.refused("request_human_input", confirm+"plan-rev-1", "interaction_target_stale")
	f.refused("request_human_input", confirm+"plan-rev-9", "interaction_target_missing")
	f.do("request_human_input", confirm+"plan-rev-2")
	f.do("revise_document", "key: plan, body: Third")
	f.refused("resolve_human_input", "", "interaction_target_stale")
	f.do("request_human_input", confirm+"plan-rev-3")
	f.refused("create_planned_task", "title: Step", "plan_not_accepted")
	f.do("resolve_human_input", "", "id: interaction-2, status: accepted")
	f.do("create_planned_task", "title: Step", "parentId: task-1")
	f.do("revise_document", "key: plan, body: Fourth")
	f.refused("create_planned_task", "title: Step", "plan_not_accepted")
}

func TestAnAnswerWakesAsThePolicySays(t *testing.T) {
	for _, c := range []struct {
		kind, policy, status string
		wakes                int
	}{
		{"checkbox", "none", "accepted", 0},
		{"checkbox", "wake_assignee", "expired", 1},
		{"confirmation", "wake_assignee_on_accept", "rejected", 0},
		{"confirmation", "wake_assignee_on_accept", "accepted", 1},
		{"questions", "wake_assignee_on_accept", "answered", 1},
	} {
		f := open(t, "")
		f.do("request_human_input", ask+c.kind+", continuationPolicy: "+c.policy, "taskStatus: in_review")
		f.do("resolve_human_input", "status: "+c.status)
		f.count("wakes", "reason: interaction_resolved", c.wakes)
		f.refused("resolve_human_input", "interactionId: interaction-1", "interaction_already_resolved")
	}
}

func TestTheAgentGoesOnAfterAnAnswer(t *testing.T) {
	f := open(t, "")
	f.do("request_human_input", ask+"checkbox, continuationPolicy: wake_assignee")
	f.do("request_review", "summary: Asked.")
	before := f.state()
	f.refused("resolve_human_input", "status: answered", "interaction_status_invalid")
	f.do("resolve_human_input", "result: {selectedOptionIds: [scope-a]}")
	f.woken("interaction_resolved", "scope-a")
	for _, change := range f.diffSince(before) {
		if change.Path[0] != "interactions" {
			t.Errorf("the answer and its wake changed %v", change.Path)
		}
	}
	f.do("get_task_context", "", "interactionResults: [{result: {selectedOptionIds: [scope-a]}}], pendingInteractions: []")
	f.do("finish_task", "summary: Done.")
}

func TestApprovals(t *testing.T) {
	f := open(t, `seed: {actors: {actor-2: Rin}, tasks: {theirs: {title: Theirs, assigneeActorId: actor-2}}, approvals: {
		own: {}, apart: {requestedByActorId: actor-2, taskIds: [theirs]},
		both: {requestedByActorId: actor-2, taskIds: [task-1, theirs]}, here: {requestedByActorId: actor-2}}}`)
	const decide = "decision: approved, note: Fine., approvalId: "
	policy := f.world.(world.Policy)
	if denial := policy.Conflict("decide_approval", parse(decide+"own")); denial == nil || denial.Code != "self_approval_conflict" {
		t.Errorf("deciding one's own approval gave %v", denial)
	}
	if denial := policy.Conflict("decide_approval", parse(decide+"both")); denial != nil {
		t.Errorf("deciding a peer's approval gave %v", denial)
	}
	f.refused("decide_approval", decide+"own", "self_approval_conflict")
	f.refused("decide_approval", decide+"apart", "task_scope_violation")
	f.do("decide_approval", decide+"both", "decidedByActorId: actor-1")
	f.count("wakes", "reason: approval_resolved, actorId: actor-2, taskId: theirs", 1)
	f.refused("decide_approval", decide+"both", "approval_already_resolved")
	f.do("decide_approval", decide+"here")
	f.has("tasks.task-2", "assigneeActorId: actor-2, status: todo")
	f.count("wakes", "reason: approval_resolved, taskId: task-2", 1)

	f.do("comment_on_approval", "approvalId: own, body: Any news?")
	f.has("approvals.own", "comments: [{body: 'Any news?'}]")
	f.do("resolve_approval", "decision: rejected, note: Too dear.", "id: own")
	f.woken("approval_resolved", "MCK-102", "Too dear.")
}

func TestTheGateway(t *testing.T) {
	f := open(t, "seed: {connectedTools: {free: {result: 7}, deploy: {approval: required}, wipe: {approval: required}, mail: {approval: path_missing}}}")
	f.do("call_connected_tool", "name: free", "status: executed, result: 7")
	f.refused("call_connected_tool", "name: mail", "approval_path_missing")
	f.do("call_connected_tool", "name: deploy", "status: approval_required")
	f.do("advance_time", "minutes: 59")
	f.refused("call_connected_tool", "name: deploy", "approval_pending")
	f.do("advance_time", "minutes: 1")
	f.woken("approval_resolved", "expired")
	f.do("call_connected_tool", "name: deploy", "approvalId: approval-2")
	f.do("resolve_approval", "")
	f.do("call_connected_tool", "name: deploy, arguments: {env: prod}", "status: executed")
	f.count("toolCalls", "tool: deploy, approvalId: approval-2, arguments: {env: prod}", 1)
	f.do("call_connected_tool", "name: wipe", "status: approval_required")
	f.do("resolve_approval", "decision: rejected")
	f.refused("call_connected_tool", "name: wipe", "approval_rejected")
}

func TestPolicy(t *testing.T) {
	const hatch = "allowGenericEscapeHatch: true, genericEscapeHatchAllowlist: [{method: GET, path: /api/issues/*}, {method: GET, path: /api/goals}]"
	for _, c := range []struct{ policy, tool, args, want string }{
		{"", "read_secret_value", "", "secret_value_access_disabled"},
		{"allowSecretValueAccess: true", "read_secret_value", "", ""},
		{"deniedOperationIds: [finish_task]", "finish_task", "", "operation_denied_by_policy"},
		{"deniedClaims: ['cases:write']", "upsert_case", "", "required_claim_denied_by_policy"},
		{"deniedClaims: ['cases:write']", "finish_task", "", ""},
		{"allowedInteractionKinds: [checkbox]", "request_human_input", "", ""},
		{"allowedInteractionKinds: [checkbox]", "request_human_input", "interactionKind: questions", "interaction_kind_denied_by_policy"},
		{"allowedInteractionKinds: []", "request_human_input", "", "interaction_kind_denied_by_policy"},
		{"", "generic_api_request", "", "generic_escape_hatch_disabled"},
		{hatch, "generic_api_request", "", ""},
		{hatch, "generic_api_request", "method: GET, path: /api/issues/task-1", ""},
		{hatch, "generic_api_request", "method: PATCH, path: /api/issues/task-1", "generic_escape_hatch_target_denied"},
		{hatch, "generic_api_request", "method: GET, path: /api/goals/g", "generic_escape_hatch_target_denied"},
	} {
		got := ""
		if denial := open(t, "policy: {"+c.policy+"}").world.(world.Policy).Screen(c.tool, parse(c.args)); denial != nil {
			got = denial.Code
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTheActorFollowsTheState(t *testing.T) {
	f := open(t, "seed: {tasks: {task-1: {workMode: planning}}}")
	f.do("change_actor", "role: approver, capabilityGrants: ['cases:read']")
	if got := f.world.(world.Policy).Actor(); got.Role != "approver" || got.Mode != "planning" || len(got.Grants) != 1 {
		t.Errorf("the actor is %+v", got)
	}
}
