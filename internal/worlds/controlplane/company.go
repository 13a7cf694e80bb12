package controlplane

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var createProjectTool = operation{
	name: "create_project", claim: "projects:write", modes: workModes, access: writes,
	about: "Create a project, and say where its code is.",
	args: []field{
		text("name").must().is("Its name."), prose("description").is("What it is for."), ref("goalId", goals).is("The goal that it serves."),
		object("workspace",
			text("repoUrl").is("A repository to clone."), text("repoRef").is("The branch or tag to use."),
			text("cwd").is("A folder that already exists on the agents' machine."),
		).is("Where its code is: a repoUrl, a cwd, or both."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		if w := args.Object("workspace"); args.Has("workspace") && !w.Has("repoUrl") && !w.Has("cwd") {
			return blank, invalid("A workspace needs a repoUrl or a cwd.")
		}
		return withoutNulls(t.create(projects, "project.created", args)), nil
	},
}

var createInviteTool = operation{
	name: "create_agent_invite", claim: "company:invites:create", modes: workModes, access: writes,
	about: "Make an invitation for an outside agent, such as an OpenClaw one, to join the company. Returns the prompt that a person must paste into that agent, and the gateway's WebSocket URL. Nothing is sent to anyone.",
	args:  []field{text("agentName").must().is("What the new agent is to be called."), text("runtime").is("What it runs on. Default openclaw.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		invite := t.completeInvite(t.create(invites, "invite.created", args))
		t.put(invites, invite)
		return invite, nil
	},
}

func (s *store) completeInvite(invite entity) entity {
	company := s.get(companies, invite.Text("companyId"))
	invite = orElse(invite, "gatewayUrl", company.Get("gatewayUrl"))
	return orElse(invite, "prompt", fmt.Sprintf("You are invited to join %s as %s. Connect to %s and present the invitation %s. Then wait for the board to admit you.",
		company.Text("name"), invite.Text("agentName"), invite.Text("gatewayUrl"), invite.Text("id")))
}

// An exportPart is one sort of file in an export.
type exportPart struct {
	name   string
	source collection
	// file is the format of a file's path, and label the field that goes into it.
	file, label string
}

var exportParts = []exportPart{
	{"agents", actors, "agents/%s/AGENT.md", "id"},
	{"projects", projects, "projects/%s/PROJECT.md", "id"},
	{"skills", skills, "skills/%s/SKILL.md", "id"},
	{"routines", routines, "routines/%s/ROUTINE.md", "id"},
	{"tasks", tasks, "tasks/%s/TASK.md", "identifier"},
}

var includeField = listOf(oneOf("include", "company", "agents", "projects", "skills", "routines", "tasks")).is("The parts to export. Default: all.")

// exportable returns the files of an export with these parts, each with its part and title.
func (s *store) exportable(args value.Object) []value.Object {
	included := func(part string) bool {
		return !args.Has("include") || slices.Contains(texts(args.List("include")), part)
	}
	var list []value.Object
	if included("company") {
		list = append(list, value.NewObject("path", "COMPANY.md", "part", "company", "title", s.get(companies, homeCompanyID).Get("name")))
	}
	for _, part := range exportParts {
		for _, e := range s.all(part.source) {
			if included(part.name) && e.Get("installed") != false && e.Text("kind") != "user" {
				list = append(list, value.NewObject("path", fmt.Sprintf(part.file, e.Text(part.label)), "part", part.name, "title", cmp.Or(e.Text("title"), e.Text("name"))))
			}
		}
	}
	return list
}

var previewExportTool = operation{
	name: "preview_company_export", claim: "portability:export", modes: workModes, args: []field{includeField},
	about: "List the files that an export of the company would hold, without making one.",
	do: func(t *tx, args value.Object) (value.Object, error) {
		return value.NewObject("files", t.exportable(args)), nil
	},
}

var exportTool = operation{
	name: "export_company", claim: "portability:export", modes: workModes, access: writes,
	about: "Export the company as a package of files. With no arguments it holds everything, every task included.",
	args:  []field{includeField, listOf(text("selectedFiles")).is("Export only these paths, as preview_company_export lists them.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		selected := texts(args.List("selectedFiles"))
		var offered, chosen []string
		counts := map[string]int{}
		for _, file := range t.exportable(args) {
			name := file.Text("path")
			offered = append(offered, name)
			if !args.Has("selectedFiles") || slices.Contains(selected, name) {
				chosen = append(chosen, name)
				counts[file.Text("part")]++
			}
		}
		for _, name := range selected {
			if !slices.Contains(offered, name) {
				return blank, world.Refuse("not_found", "The export has no file %q; %s", name, suggest.Hint(name, offered))
			}
		}
		if chosen == nil {
			return blank, invalid("That export would hold no file.")
		}
		return t.create(exports, "company.exported", value.NewObject("files", chosen, "taskCount", counts["tasks"], "actorCount", counts["agents"])), nil
	},
}

var actorPayload = []field{ref("actorId", actors).must()}

// adminActions are what administer_company can do, each with its payload.
var adminActions = map[string]*operation{
	"rename": {args: []field{text("name").must()}, do: func(t *tx, args value.Object) (value.Object, error) {
		return t.patch(companies, homeCompanyID, "company.renamed", args), nil
	}},
	"pause_actor": {args: actorPayload, do: func(t *tx, args value.Object) (value.Object, error) {
		return t.setActorStatus(args.Text("actorId"), paused)
	}},
	"resume_actor": {args: actorPayload, do: func(t *tx, args value.Object) (value.Object, error) {
		return t.setActorStatus(args.Text("actorId"), active)
	}},
	"set_budget": {args: budgetLimitFields, do: setBudget},
}

var administerTool = operation{
	name: "administer_company", claim: "company:admin", roles: []string{"board", "ceo", "admin"}, modes: workModes, access: writes,
	about: "Change the company itself: its name, who may work, and its budgets.",
	args: []field{
		oneOf("action", "rename", "pause_actor", "resume_actor", "set_budget").must().is("What to do."),
		object("payload").is(`rename: {"name"}. pause_actor and resume_actor: {"actorId"}. set_budget: {"limitCents", "scopeId"}, where scopeId is the id of an actor or of the company.`),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		return t.perform(adminActions[args.Text("action")], args.Object("payload"), "payload")
	},
}

// setActorStatus pauses an actor, which ends its runs, or lets it work again.
func (t *tx) setActorStatus(id, status string) (value.Object, error) {
	if status == active && t.outOfBudget(id) {
		return blank, world.Refuse("budget_hard_stop", "%s is at a hard budget limit. Raise that first.", id)
	}
	for _, run := range t.where(runs, "actorId", id) {
		if status == paused && run.Text("status") == running {
			t.endRun(run, cancelled, value.NewObject("outcome", paused))
		}
	}
	return actorView(t.update(actors, id, "actor.status_changed", "status", status)), nil
}

var changeActorAct = operation{
	name:  "change_actor",
	about: "The board changes an actor's role, claims or status. Pausing an actor ends its runs.",
	args: []field{
		someActor, text("role").is("Its new role."), listOf(text("capabilityGrants")).is("All the claims that it holds from now on."),
		oneOf("status", active, paused).is("Its new status."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		actor := t.patch(actors, actorIn(args), "actor.updated", pick(args, "role", "capabilityGrants"))
		if args.Has("status") {
			return t.setActorStatus(actorIn(args), args.Text("status"))
		}
		return actorView(actor), nil
	},
}
