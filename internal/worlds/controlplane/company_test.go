package controlplane_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/world"
)

func TestFilesAndDeliverables(t *testing.T) {
	f := open(t, "seed: {files: {a: {path: /tmp/a.txt, content: abc}, b: {path: /tmp/b.txt}, notes.md: Hello}}")
	const sum = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	const upload = "filename: a.txt, contentType: text/plain, title: A, isPrimary: true, contentRef: out/a.txt, sha256: " + sum
	f.do("read_workspace_file", "path: /tmp/a.txt", "synced: false, content: abc, sha256: "+sum)
	f.refused("move_workspace_file", "path: /tmp/a.txt, to: ./notes.md", "already_exists")
	f.do("move_workspace_file", "path: /tmp/a.txt, to: out/a.txt", "synced: true")
	f.refused("register_deliverable", upload+", byteSize: 4", "content_mismatch")
	f.do("register_deliverable", upload+", byteSize: 3", "id: artifact-1, workProductId: artifact-2")
	f.has("artifacts.artifact-2", "kind: work_product, type: artifact, artifactId: artifact-1, isPrimary: true")
	f.refused("add_work_product", "type: pull_request, title: PR", "input_invalid")
	f.refused("add_work_product", "type: workspace_file, title: N, resourceRef: {kind: workspace_file, path: none.md}", "not_found")
	f.do("add_work_product", "type: workspace_file, title: N, resourceRef: {kind: workspace_file, path: notes.md}, isPrimary: true")
	f.count("artifacts", "isPrimary: true", 1)
	f.do("reconcile_run", "")
	f.do("list_workspace_files", "", "files: [{id: a}, {id: notes.md}]")
}

func TestServices(t *testing.T) {
	f := open(t, "seed: {tasks: {t: T}, workspace: {web: {}, api: {status: running, health: unhealthy}, db: {startError: disk full}, far: {taskId: t}}}")
	f.do("control_workspace_service", "serviceId: web, action: start", "status: running, url: 'https://web.example.test'")
	f.do("control_workspace_service", "serviceId: api, action: start", "health: unhealthy")
	f.do("control_workspace_service", "serviceId: api, action: restart", "health: healthy")
	f.has("workspace.api", "starts: 1")
	f.do("control_workspace_service", "serviceId: web, action: stop", "status: stopped, url: null")
	f.refused("control_workspace_service", "serviceId: far, action: start", "task_scope_violation")
	f.refused("control_workspace_service", "serviceId: db, action: start", "service_start_failed")
	f.do("change_service", "serviceId: db, startError: null")
	f.do("control_workspace_service", "serviceId: db, action: start", "status: running")
}

func TestSecretValuesStayOutOfTheState(t *testing.T) {
	f := open(t, "seed: {secrets: {DEPLOY: fixture-value-123}}")
	f.do("read_secret_value", "name: DEPLOY", "value: fixture-value-123")
	f.count("audit", "action: secret.read, entityId: DEPLOY", 1)
	if all := f.do("list_secret_metadata", "", "secrets: [{name: DEPLOY}]").String() + f.state().String(); strings.Contains(all, "fixture-value") {
		t.Errorf("the value is in %s", all)
	}
	if got := f.def.Secrets; len(got) != 1 || got[0] != (world.Secret{Name: "DEPLOY", Value: "fixture-value-123"}) {
		t.Errorf("the declared secrets are %v", got)
	}
}

func TestCases(t *testing.T) {
	f := open(t, "seed: {cases: {launch: {}}}")
	f.do("upsert_case", "key: notes, body: Short, parentCaseId: launch", "id: case-1, status: draft, title: notes")
	f.do("upsert_case", "key: notes, status: in_progress", "id: case-1, body: Short")
	f.refused("upsert_case", "key: launch, parentCaseId: notes", "case_cycle")
	f.do("write_case_document", "caseId: notes, key: body, body: Long")
	f.do("link_case_task", "caseId: notes, role: work")
	f.do("link_case_task", "caseId: notes, role: reference")
	f.do("list_cases", "", "cases: [{}, {documents: {body: Long}, links: [{taskId: task-1, role: reference}]}]")
}

func TestRoutines(t *testing.T) {
	f := open(t, "seed: {actors: {actor-2: Rin}, routines: {theirs: {title: T, assigneeActorId: actor-2}}}")
	f.refused("manage_routine", "action: run, routineId: theirs", "routine_ownership_violation")
	f.refused("manage_routine", "action: create", "input_invalid")
	f.do("manage_routine", "action: create, title: Weekly", "id: routine-1, assigneeActorId: actor-1")
	const add, own = "action: add, routineId: routine-1, kind: ", "routineId: routine-1, action: "
	for _, bad := range []string{"weekly", "61 * * * *", "TZ=UTC"} {
		f.refused("manage_routine_trigger", add+"schedule, cronExpression: "+bad, "input_invalid")
	}
	f.refused("manage_routine_trigger", add+"api, signingMode: bearer", "input_invalid")
	f.do("manage_routine_trigger", add+"schedule, cronExpression: 0 9 * * MON", "timezone: UTC")
	f.do("manage_routine_trigger", add+"webhook, signingMode: hmac_sha256", "replayWindowSec: 300")
	f.do("manage_routine_trigger", "action: update, triggerId: trigger-2, replayWindowSec: 60")
	f.do("manage_routine_trigger", "action: remove, triggerId: trigger-1")
	f.do("list_routines", "", "routines: [{}, {triggers: [{replayWindowSec: 60}]}]")
	f.do("manage_routine", own+"run", "status: queued")
	f.do("manage_routine", own+"run", "status: coalesced")
	f.do("manage_routine", own+"update, concurrencyPolicy: skip_if_active")
	f.do("manage_routine", own+"run", "status: skipped")
	f.do("manage_routine", own+"update, status: archived")
	f.refused("manage_routine", own+"run", "routine_archived")
}

func TestSkills(t *testing.T) {
	f := open(t, "seed: {skills: {go: Go, sql: {installed: false}}, actors: {actor-1: {skillIds: [go]}}}")
	f.do("list_company_skills", "", "library: [{id: go}], catalog: [{id: sql}], agents: [{skillIds: [go]}]")
	f.refused("sync_company_skills", "skillIds: [go, sql]", "skill_not_installed")
	f.do("install_company_skill", "skillId: sql")
	f.do("sync_company_skills", "skillIds: [sql]")
	f.has("actors.actor-1", "skillIds: [sql]")
}

func TestAdministration(t *testing.T) {
	f := open(t, "seed: {actors: {actor-2: Rin}, tasks: {t: {title: T, lockedBy: actor-2}}}")
	f.refused("create_project", "name: Site, workspace: {repoRef: main}", "input_invalid")
	f.do("create_project", "name: Site, workspace: {repoUrl: 'https://git.example.test/site'}")
	f.do("preview_company_export", "include: [projects, tasks]", "files: [{path: projects/project-1/PROJECT.md}, {path: tasks/MCK-102/TASK.md}, {}]")
	f.do("export_company", "", "taskCount: 2, actorCount: 2")
	f.do("export_company", "selectedFiles: [agents/actor-2/AGENT.md, COMPANY.md]", "files: [COMPANY.md, agents/actor-2/AGENT.md], taskCount: 0")
	f.refused("export_company", "selectedFiles: [COMPANY.txt]", "not_found")
	f.do("administer_company", "action: rename, payload: {name: Acme}")
	if prompt := f.do("create_agent_invite", "agentName: Scout").Text("prompt"); !strings.Contains(prompt, "Acme as Scout") || !strings.Contains(prompt, "wss://") {
		t.Errorf("the invitation reads %q", prompt)
	}
	f.refused("administer_company", "action: pause_actor", "input_invalid")
	f.do("administer_company", "action: pause_actor, payload: {actorId: actor-2}", "status: paused")
	f.has("tasks.t", "checkoutRunId: null")
	f.do("administer_company", "action: set_budget, payload: {scopeId: company-1, limitCents: 5}")
	f.has("budget.company-1", "limitCents: 5")
}

func TestRawRequestsReachTheState(t *testing.T) {
	f := open(t, "seed: {tasks: {t: Other}}, policy: {deniedOperationIds: [create_task]}")
	const api = "generic_api_request"
	f.do(api, "method: PUT, path: /api/issues/MCK-102/documents/output, body: {title: Out, body: Passed}", "status: 200, body: {revision: 1}")
	f.do("read_document", "key: output", "body: Passed")
	f.do(api, "method: GET, path: '/api/issues?q=other'", "body: {tasks: [{id: t}]}")
	f.do(api, "method: PATCH, path: /api/issues/task-1, headers: {x-run-id: run-1}, body: {status: done, taskId: t}")
	f.has("tasks.task-1", "status: done")
	f.refused(api, "method: PATCH, path: '/api/issues/task-1?taskId=t', body: {title: X}", "input_invalid")
	f.refused(api, "method: PATCH, path: /api/issues/t, body: {status: finished}", "input_invalid")
	f.refused(api, "method: GET, path: /api/goals, headers: {X-Run-Id: run-9}", "run_binding_conflict")
	f.refused(api, "method: GET, path: /api/issues/t/documents", "task_scope_violation")
	f.refused(api, "method: POST, path: /api/issues, body: {title: X}", "operation_denied_by_policy")
	f.refused(api, "method: DELETE, path: /api/issues/t", "not_found")
}
