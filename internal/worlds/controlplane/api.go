package controlplane

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A route maps a raw API request to the equivalent tool. A segment in braces becomes an argument,
// and {active} must name the active task.
type route struct {
	method, pattern string
	tool            *operation
}

var routes = []route{
	{"GET", "/api/context", &getTaskContextTool},
	{"GET", "/api/issues", &searchTasksTool},
	{"POST", "/api/issues", &createTaskTool},
	{"GET", "/api/issues/{taskId}", &getTaskTool},
	{"PATCH", "/api/issues/{taskId}", &updateTaskTool},
	{"GET", "/api/issues/{taskId}/comments", &getTaskTool},
	{"POST", "/api/issues/{taskId}/comments", &commentOnTaskTool},
	{"GET", "/api/issues/{active}/documents", &listDocumentsTool},
	{"GET", "/api/issues/{active}/documents/{key}", &readDocumentTool},
	{"PUT", "/api/issues/{active}/documents/{key}", &writeDocumentTool},
	{"GET", "/api/agents", &listAgentsTool},
	{"GET", "/api/projects", &listProjectsTool},
	{"GET", "/api/goals", &listGoalsTool},
	{"GET", "/api/approvals", &listApprovalsTool},
	{"GET", "/api/cases", &listCasesTool},
	{"GET", "/api/routines", &listRoutinesTool},
	{"GET", "/api/skills", &listSkillsTool},
}

func routeList() string {
	return strings.Join(each(routes, func(r route) string { return r.method + " " + r.pattern }), ", ")
}

func (r route) match(method, target string) (value.Object, bool) {
	want, got := strings.Split(r.pattern, "/"), strings.Split(strings.TrimSuffix(target, "/"), "/")
	if method != r.method || len(want) != len(got) {
		return blank, false
	}
	var args value.Object
	for i, segment := range want {
		if name, isArgument := strings.CutPrefix(segment, "{"); isArgument {
			args = args.With(strings.TrimSuffix(name, "}"), got[i])
		} else if segment != got[i] {
			return blank, false
		}
	}
	return args, true
}

var apiRequestTool = operation{
	name: "generic_api_request", claim: "test:generic_api_request", modes: []string{modeSkillTest}, access: writes,
	about: "For skill tests only: send a raw request to the control plane's API. The routes are " + routeList() + ". {active} is the active task's id.",
	args: []field{
		oneOf("method", methods...).must().is("The HTTP method."),
		text("path").must().is("The path. GET /api/issues takes the query parameters q, status, assigneeActorId, projectId and priority."),
		object("headers").is("Headers. X-Run-Id, if given, must be your run's id; the others are ignored."),
		object("body").is("The JSON body: {body} for a comment, {title, body, baseRevisionId} for a document, and a task's fields for a task."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		for name, v := range args.Object("headers").All() {
			if strings.EqualFold(name, "X-Run-Id") && v != t.runID {
				return blank, world.Refuse("run_binding_conflict", "X-Run-Id is not your run, which is %s.", t.runID)
			}
		}
		target, query, _ := strings.Cut(args.Text("path"), "?")
		for _, r := range routes {
			if fromPath, ok := r.match(args.Text("method"), target); ok {
				return t.follow(r, overlay(args.Object("body"), fromPath), query)
			}
		}
		return blank, world.Refuse("not_found", "There is no such route. The routes are %s.", routeList())
	},
}

// follow runs a route's tool under the same rules as a direct call, except that the agent need not
// hold the tool's claim.
func (t *tx) follow(r route, args value.Object, query string) (value.Object, error) {
	if denial := t.policy.forbids(r.tool); denial != nil {
		return blank, denial
	}
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return blank, invalid("path: %v.", err)
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		// The allowlist checks only the path, so a query parameter must not be able to override a part of it.
		if args.Has(name) {
			return blank, invalid("%s is given twice.", name)
		}
		var v any = parameters.Get(name)
		if n, err := strconv.Atoi(parameters.Get(name)); err == nil && name == "limit" {
			v = n
		}
		if name == "q" {
			name = "query"
		}
		args = args.With(name, v)
	}
	if name := args.Text("active"); args.Has("active") && t.find(tasks, name) != t.activeTask() {
		return blank, world.Refuse("task_scope_violation", "Only the active task's documents can be reached, not those of %q.", name)
	}
	body, err := t.perform(r.tool, args.Without("active"))
	return value.NewObject("status", 200, "body", body), err
}
