package controlplane

import (
	"slices"
	"time"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The gateway stands between an agent and the tools of outside services, and
// holds a call back until the board has approved that tool for the task.

const (
	toolAccess       = "mcp_tool_access"
	approvalLifetime = time.Hour
)

var listConnectedToolsTool = operation{
	name: "list_connected_tools", claim: "gateway:tools:read",
	about: "List the outside services' tools that can be called through the company's gateway.",
	do: lister(connectedTools, "tools", func(tool entity) value.Object {
		return value.NewObject("name", tool.Get("id"), "description", tool.Get("description"), "needsApproval", tool.Text("approval") != "none")
	}),
}

var callConnectedToolTool = operation{
	name: "call_connected_tool", claim: "gateway:tools:call", modes: workModes, access: writesTask,
	about: "Call an outside service's tool through the gateway. If the tool needs an approval, the call does not run: it files one, which lapses after 60 minutes, and returns the status approval_required. " +
		"Once that is approved, or has lapsed, call again under a new key. The task's status does not change.",
	args: []field{ref("name", connectedTools).must().is("The tool's name."), object("arguments").is("The tool's arguments.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		name := args.Text("name")
		tool, approval := t.get(connectedTools, name), t.accessTo(name)
		switch status := approval.Text("status"); {
		case tool.Text("approval") == "path_missing":
			return blank, world.Refuse("approval_path_missing", "%s needs an approval, but nobody is set up to give one, so none was filed. Calling again cannot help: an administrator must set up an approver.", name)
		case tool.Text("approval") == "none", status == approved:
			call := t.create(toolCalls, "tool.called", pick(args, "arguments").With("taskId", t.activeTask().Get("id"), "tool", name, "approvalId", approval.Get("id")))
			return value.NewObject("id", call.Get("id"), "status", "executed", "result", tool.Get("result")), nil
		case status == pending:
			return blank, world.Refuse("approval_pending", "%s is waiting for the decision on %s. Do not call again: you are woken when it is decided.", name, approval.Text("id"))
		case status == rejected:
			return blank, world.Refuse("approval_rejected", "The use of %s was refused in %s. Do not call again.", name, approval.Text("id"))
		}
		approval = t.requestApproval(value.NewObject("type", toolAccess, "expiresAt", t.later(approvalLifetime),
			"payload", value.NewObject("tool", name, "arguments", args.Object("arguments"))))
		return value.NewObject("status", "approval_required", "approvalId", approval.Get("id"), "expiresAt", approval.Get("expiresAt")), nil
	},
}

// accessTo returns the latest approval for the use of a tool on the active task.
func (s *store) accessTo(tool string) entity {
	for _, approval := range slices.Backward(s.all(approvals)) {
		if approval.Text("type") == toolAccess && approval.Object("payload").Text("tool") == tool && linked(approval, s.activeTask()) {
			return approval
		}
	}
	return blank
}
