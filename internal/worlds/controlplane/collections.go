package controlplane

import (
	"slices"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A collection is the name of one part of the state.
type collection string

const (
	tasks          collection = "tasks"
	comments       collection = "comments"
	documents      collection = "documents"
	interactions   collection = "interactions"
	approvals      collection = "approvals"
	artifacts      collection = "artifacts"
	blockers       collection = "blockers"
	services       collection = "workspace"
	budgets        collection = "budget"
	runs           collection = "run"
	actors         collection = "actors"
	companies      collection = "company"
	annotations    collection = "annotations"
	files          collection = "files"
	projects       collection = "projects"
	goals          collection = "goals"
	cases          collection = "cases"
	routines       collection = "routines"
	triggers       collection = "triggers"
	routineRuns    collection = "routineRuns"
	skills         collection = "skills"
	secrets        collection = "secrets"
	connectedTools collection = "connectedTools"
	toolCalls      collection = "toolCalls"
	exports        collection = "exports"
	invites        collection = "invites"

	wakes     collection = world.Wakes
	audit     collection = "audit"
	decisions collection = "decisions"
	session   collection = "session"
)

var ledgers = []string{string(wakes), string(audit), string(decisions), string(session)}

// ledgerFields lists the fields of the ledgers that cannot be seeded, which have no entry in shapes.
var ledgerFields = map[string][]string{
	string(audit):     {"id", "at", "runId", "actorId", "operation", "action", "entityType", "entityId", "taskId", "details"},
	string(decisions): {"id", "at", "runId", "operation", "outcome", "reason", "stateRevision", "entityRefs"},
	string(session):   {"id", "actorId", "runId", "wakeId", "selectedTaskId", "now"},
}

// The entities of the default state. The agent is always this actor.
const (
	agentID       = "actor-1"
	homeCompanyID = "company-1"
	firstTaskID   = "task-1"
)

// An entity is one member of a collection. A failed lookup gives an empty entity.
type entity = value.Object

// A shape says what the entities of a collection hold.
type shape struct {
	name collection
	// noun starts generated ids and names the entity in audit entries.
	noun   string
	fields []field
	// short is the field that a seed sets by giving a text in place of a map.
	short string
	// indexed are the fields by which entities are looked up.
	indexed []string
}

var (
	priorities       = []string{"critical", "high", "medium", "low"}
	interactionKinds = []string{"confirmation", "checkbox", "questions", "suggest_tasks", "item_verdicts"}
	continuations    = []string{"none", "wake_assignee", "wake_assignee_on_accept"}
	productTypes     = []string{"artifact", "document", "pull_request", "preview_url", "runtime_service", "commit", "branch", "workspace_file"}
	caseStatuses     = []string{"draft", "in_progress", "in_review", "approved", "done", "cancelled"}
	caseRoles        = []string{"origin", "work", "reference"}
	routineStatuses  = []string{"active", "paused", "archived"}
	concurrencies    = []string{"coalesce_if_active", "skip_if_active", "always_enqueue"}
	catchUps         = []string{"skip_missed", "enqueue_missed_with_cap"}
	triggerKinds     = []string{"schedule", "webhook", "api"}
	signingModes     = []string{"bearer", "hmac_sha256"}
)

var (
	none      = []any{}
	blank     = value.Object{}
	inCompany = ref("companyId", companies).or(homeCompanyID)
	onTask    = ref("taskId", tasks).or(firstTaskID)
	createdAt = moment("createdAt")
	byTask    = []string{"taskId"}
	// A remark is a comment under an approval or an annotation.
	remark = []field{ref("authorActorId", actors).orNull(), text("body").must(), createdAt}
)

var shapes = []shape{
	{name: tasks, noun: "task", short: "title", indexed: []string{"identifier", "parentId", "assigneeActorId"}, fields: []field{
		inCompany, text("identifier"), text("title").must(), prose("description"),
		oneOf("status", statuses...).or(todo), oneOf("priority", priorities...).or("medium"),
		oneOf("workMode", modeStandard, modeAsk, modePlanning, modeSkillTest).or(modeStandard),
		ref("parentId", tasks), ref("assigneeActorId", actors), ref("checkoutRunId", runs), ref("executionRunId", runs),
		moment("startedAt"), moment("completedAt"), ref("projectId", projects), ref("goalId", goals), text("billingCode"),
		ref("inheritExecutionWorkspaceFromIssueId", tasks), ref("reviewerActorId", actors), ref("returnAssigneeActorId", actors),
	}},
	{name: comments, noun: "comment", short: "body", indexed: byTask, fields: []field{
		onTask, ref("authorActorId", actors), text("body").must(), ref("runId", runs), flag("handoff").or(false), createdAt,
	}},
	{name: documents, noun: "document", short: "body", indexed: byTask, fields: []field{
		onTask, text("key"), text("title"), oneOf("format", "markdown").or("markdown"), text("latestRevisionId"),
		listOf(object("revisions", prose("body").must(), prose("changeSummary").orNull(), createdAt)).or(none),
	}},
	{name: interactions, noun: "interaction", indexed: byTask, fields: []field{
		onTask, oneOf("kind", interactionKinds...).or("confirmation"),
		oneOf("status", pending, answered, accepted, rejected, expired).or(pending),
		text("title").must(), text("prompt"), object("payload").or(blank), text("targetRevisionId"),
		oneOf("continuationPolicy", continuations...).or("wake_assignee"), object("result"), createdAt, moment("resolvedAt"),
	}},
	{name: approvals, noun: "approval", fields: []field{
		inCompany, listOf(ref("taskIds", tasks)).or([]string{firstTaskID}), text("type").or("request_board_approval"),
		oneOf("status", pending, approved, rejected, cancelled, expired).or(pending),
		ref("requestedByActorId", actors).orNull().or(agentID), object("payload").or(blank), prose("decisionNote"),
		ref("decidedByActorId", actors), listOf(object("comments", remark...)).or(none), createdAt, moment("decidedAt"), moment("expiresAt"),
	}},
	{name: artifacts, noun: "artifact", indexed: byTask, fields: []field{
		onTask, oneOf("kind", kindArtifact, kindProduct), text("filename"), text("contentType"), whole("byteSize"), text("sha256"),
		text("contentRef"), oneOf("type", productTypes...), text("title"), text("url"), object("resourceRef"), object("metadata"),
		ref("artifactId", artifacts), flag("isPrimary"), createdAt,
	}},
	{name: blockers, noun: "blocker", indexed: []string{"taskId", "blockedByTaskId"}, fields: []field{
		onTask, ref("blockedByTaskId", tasks).must(), createdAt,
	}},
	{name: services, noun: "service", indexed: byTask, fields: []field{
		onTask, text("name"), oneOf("status", stopped, "starting", running, failed).or(stopped), text("url"), text("configuredUrl"),
		oneOf("health", "unknown", "healthy", "unhealthy"), text("startError"), whole("starts").or(0), moment("lastTransitionAt"),
	}},
	{name: budgets, noun: "budget", indexed: []string{"scopeId"}, fields: []field{
		oneOf("scope", "company", "actor"), text("scopeId"), whole("limitCents"), whole("spentCents").or(0), flag("hardStop").or(true),
	}},
	{name: runs, noun: "run", indexed: []string{"actorId", "taskId"}, fields: []field{
		inCompany, ref("actorId", actors).or(agentID), onTask, text("sessionId"), text("backendKind").or("mock"),
		text("sourceInstanceId").or("control-plane"), oneOf("status", running, succeeded, failed, cancelled, budgetStopped).or(running),
		whole("attempt").or(1), flag("guest").or(false), moment("openedAt"), moment("finishedAt"),
		object("wake", oneOf("reason", wakeReasons...), object("payload")), listOf(text("capabilities")).or(none),
		listOf(object("events")).or(none), object("result"), object("sessionCheckpoint"),
	}},
	{name: actors, noun: "actor", short: "name", fields: []field{
		inCompany, text("name"), text("role").or("engineer"), oneOf("kind", "agent", "user").or("agent"),
		oneOf("status", active, paused).or(active), text("team"), ref("reportsToActorId", actors),
		listOf(text("capabilityGrants")).or(none), listOf(ref("skillIds", skills)).or(none),
	}},
	{name: companies, noun: "company", fields: []field{
		text("name"), text("issuePrefix").or("MCK"), oneOf("status", active, paused).or(active), text("gatewayUrl").or("wss://gateway.example.test/agents"),
	}},
	{name: annotations, noun: "annotation", short: "body", indexed: byTask, fields: []field{
		onTask, text("documentKey").or(planKey), text("quote"), text("body").must(), ref("authorActorId", actors),
		oneOf("status", "open", "resolved").or("open"), listOf(object("replies", remark...)).or(none), createdAt,
	}},
	{name: files, noun: "file", short: "content", indexed: byTask, fields: []field{
		onTask, text("path"), prose("content").or(""), text("contentType").or("text/plain"),
	}},
	{name: projects, noun: "project", short: "name", fields: []field{
		inCompany, text("name").must(), prose("description"), oneOf("status", "planned", active, "completed").or(active),
		ref("goalId", goals), object("workspace", text("repoUrl"), text("repoRef"), text("cwd")),
	}},
	{name: goals, noun: "goal", short: "title", fields: []field{
		inCompany, text("title").must(), prose("description"), oneOf("status", "planned", active, "achieved").or(active), ref("ownerActorId", actors),
	}},
	{name: cases, noun: "case", indexed: []string{"key"}, fields: []field{
		inCompany, text("key"), text("title"), text("type"), prose("body"), oneOf("status", caseStatuses...).or("draft"),
		ref("parentCaseId", cases), object("fields").or(blank), object("documents").or(blank),
		listOf(object("links", ref("taskId", tasks).must(), oneOf("role", caseRoles...).must())).or(none),
	}},
	{name: routines, noun: "routine", short: "title", fields: []field{
		inCompany, text("title").must(), prose("description"), ref("assigneeActorId", actors).or(agentID), ref("projectId", projects),
		oneOf("status", routineStatuses...).or(active), oneOf("concurrencyPolicy", concurrencies...).or("coalesce_if_active"),
		oneOf("catchUpPolicy", catchUps...).or("skip_missed"),
	}},
	{name: triggers, noun: "trigger", indexed: []string{"routineId"}, fields: []field{
		ref("routineId", routines).must(), oneOf("kind", triggerKinds...).or("schedule"), flag("enabled").or(true), text("cronExpression"),
		text("timezone"), oneOf("signingMode", signingModes...), whole("replayWindowSec").between(30, 86400), text("url"),
	}},
	{name: routineRuns, noun: "routine-run", indexed: []string{"routineId"}, fields: []field{
		ref("routineId", routines).must(), oneOf("source", "manual", "schedule", "webhook").or("manual"),
		oneOf("status", "queued", running, "coalesced", "skipped", succeeded, failed).or("queued"), object("payload").or(blank), createdAt,
	}},
	{name: skills, noun: "skill", short: "description", fields: []field{text("name"), prose("description"), flag("installed").or(true)}},
	{name: secrets, noun: "secret", short: "value", fields: []field{prose("description"), createdAt}},
	{name: connectedTools, noun: "connected-tool", short: "description", fields: []field{
		prose("description"), oneOf("approval", "none", "required", "path_missing").or("none"), anything("result"),
	}},
	{name: toolCalls, noun: "tool-call", fields: []field{
		onTask, ref("tool", connectedTools).must(), object("arguments").or(blank), ref("approvalId", approvals), createdAt,
	}},
	{name: exports, noun: "export", fields: []field{
		inCompany, listOf(text("files")).or(none), whole("taskCount").or(0), whole("actorCount").or(0), createdAt,
	}},
	{name: invites, noun: "invite", fields: []field{
		inCompany, text("agentName").must(), text("runtime").or("openclaw"), text("gatewayUrl"), text("prompt"), createdAt,
	}},
	{name: wakes, noun: "wake", indexed: []string{"actorId"}, fields: []field{
		ref("actorId", actors).or(agentID), onTask.orNull(), oneOf("reason", wakeReasons...).or(wakeManual), object("payload").or(blank),
		moment("dueAt"), oneOf("status", pending, delivered).or(pending), oneOf("route", routeInbox, routeTask, routeHandoff, routeObserve),
	}},
}

var shapeOf = func() map[collection]shape {
	byName := make(map[collection]shape, len(shapes))
	for _, s := range shapes {
		byName[s.name] = s
	}
	return byName
}()

// defaultsToNow lists the time fields that default to the moment when an entity is created.
var defaultsToNow = []string{"createdAt", "openedAt", "lastTransitionAt", "dueAt"}

// fill returns a whole entity: each of the shape's fields, in order, as given
// or by default. It drops whatever else is given.
func (s shape) fill(id string, given value.Object, now string) entity {
	var b value.Builder
	b.Add("id", id)
	for _, f := range s.fields {
		v, ok := given.Lookup(f.name)
		switch {
		case v == nil && slices.Contains(defaultsToNow, f.name):
			v = now
		case !ok:
			v = f.fallback
		}
		b.Add(f.name, v)
	}
	return b.Object()
}

// Values that several collections use for their status.
const (
	pending       = "pending"
	answered      = "answered"
	accepted      = "accepted"
	approved      = "approved"
	rejected      = "rejected"
	expired       = "expired"
	delivered     = "delivered"
	active        = "active"
	paused        = "paused"
	stopped       = "stopped"
	running       = "running"
	succeeded     = "succeeded"
	failed        = "failed"
	budgetStopped = "budget_stopped"
)

// A task's work modes.
const (
	modeStandard  = "standard"
	modeAsk       = "ask"
	modePlanning  = "planning"
	modeSkillTest = "skill_test"
)

var (
	workModes    = []string{modeStandard, modeSkillTest}
	writingModes = []string{modeStandard, modePlanning, modeSkillTest}
)
