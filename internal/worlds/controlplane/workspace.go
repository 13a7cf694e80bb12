package controlplane

import (
	"cmp"
	pathpkg "path"
	"slices"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// inWorkspace returns the services or files of the active task, and of the
// tasks whose workspace it shares.
func (s *store) inWorkspace(c collection) []entity {
	var found []entity
	seen := map[string]bool{}
	for task := s.activeTask(); visible(task) && !seen[task.Text("id")]; {
		seen[task.Text("id")] = true
		found = append(found, s.where(c, "taskId", task.Text("id"))...)
		task = s.get(tasks, cmp.Or(task.Text("inheritExecutionWorkspaceFromIssueId"), task.Text("parentId")))
	}
	return found
}

// serviceView leaves out what the agent learns only by starting the service.
func serviceView(service entity) value.Object {
	return pick(service, "id", "taskId", "name", "status", "health", "url", "lastTransitionAt")
}

var getWorkspaceRuntimeTool = operation{
	name: "get_workspace_runtime", claim: "workspace:read", access: readsTask,
	about: "List the services in the active task's workspace, each with its status, health and URL.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		return value.NewObject("services", each(t.inWorkspace(services), serviceView)), nil
	},
}

var controlServiceTool = operation{
	name: "control_workspace_service", claim: "workspace:control", modes: workModes, access: writesTask,
	about: "Start, stop or restart one service in the active task's workspace, or mark it failed. Returns its status, health and URL.",
	args: []field{
		ref("serviceId", services).must().is("The service's id, from get_workspace_runtime."),
		oneOf("action", "start", "stop", "restart", "fail").must().is("What to do. start leaves a running service alone."),
		text("url").is("The URL to serve at. Default: the service's own."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		id, action := args.Text("serviceId"), args.Text("action")
		service := t.get(services, id)
		if !slices.Contains(t.inWorkspace(services), service) {
			return blank, outOfScope("service", id)
		}
		fields := value.NewObject("status", stopped, "health", "unknown", "url", nil)
		switch {
		case action == "stop":
		case action == "fail":
			fields = fields.With("status", failed, "health", "unhealthy")
		case action == "start" && service.Text("status") == running:
			fields = pick(args, "url")
		case service.Text("startError") != "":
			return blank, world.Refuse("service_start_failed", "%s could not start: %s", service.Text("name"), service.Text("startError"))
		default:
			fields = value.NewObject("status", running, "health", "healthy", "starts", service.Int("starts")+1,
				"url", cmp.Or(args.Text("url"), service.Text("url"), service.Text("configuredUrl")))
		}
		return serviceView(t.transition(service, fields)), nil
	},
}

func (t *tx) transition(service entity, fields value.Object) entity {
	if value.Equal(service, overlay(service, fields)) {
		return service
	}
	return t.patch(services, service.Text("id"), "service.changed", fields.With("lastTransitionAt", t.now()))
}

var changeServiceAct = operation{
	name:  "change_service",
	about: "A workspace service crashes, falls ill or is repaired.",
	args: []field{
		ref("serviceId", services).must().is("The service's id."),
		oneOf("status", stopped, "starting", running, failed).is("Its new status."),
		oneOf("health", "unknown", "healthy", "unhealthy").is("Its new health."),
		text("url").orNull().is("Its new URL."),
		text("startError").orNull().is("Why it cannot start from now on, or null if it can."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		return t.transition(t.get(services, args.Text("serviceId")), args.Without("serviceId")), nil
	},
}

func (s *store) file(name string) entity {
	for _, file := range s.inWorkspace(files) {
		if pathpkg.Clean(file.Text("path")) == pathpkg.Clean(name) {
			return file
		}
	}
	return blank
}

func (s *store) needFile(name string) (entity, error) {
	if file := s.file(name); !file.IsZero() {
		return file, nil
	}
	return blank, world.Refuse("not_found", "The workspace has no file %q.", name)
}

func fileView(file entity) value.Object {
	name, content := pathpkg.Clean(file.Text("path")), file.Text("content")
	return pick(file, "id", "path", "contentType").With("byteSize", len(content), "sha256", digest(content),
		"synced", !pathpkg.IsAbs(name) && !strings.HasPrefix(name, "../"))
}

var filePath = text("path").must().is("The file's path.")

var listFilesTool = operation{
	name: "list_workspace_files", claim: "workspace:files:read", access: readsTask,
	about: "List the files that the active task has produced, each with its path, contentType, byteSize and sha256. A file that is not synced lies outside the workspace and is lost when the run ends.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		return value.NewObject("files", each(t.inWorkspace(files), fileView)), nil
	},
}

var readFileTool = operation{
	name: "read_workspace_file", claim: "workspace:files:read", access: readsTask, args: []field{filePath},
	about: "Read one of the files that list_workspace_files shows.",
	do: func(t *tx, args value.Object) (value.Object, error) {
		file, err := t.needFile(args.Text("path"))
		return fileView(file).With("content", file.Get("content")), err
	},
}

var moveFileTool = operation{
	name: "move_workspace_file", claim: "workspace:files:write", modes: writingModes, access: writesTask,
	about: "Move or rename a file. A relative path is inside the workspace and is synced; an absolute one is not.",
	args:  []field{filePath, text("to").must().is("Its new path, with the file's name.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		file, err := t.needFile(args.Text("path"))
		if err != nil {
			return blank, err
		}
		if other := t.file(args.Text("to")); !other.IsZero() && other != file {
			return blank, world.Refuse("already_exists", "There is already a file at %q. Choose another path.", args.Text("to"))
		}
		return fileView(t.update(files, file.Text("id"), "file.moved", "path", pathpkg.Clean(args.Text("to")))), nil
	},
}

// loseUnsynced removes the files of a task that lay outside its workspace.
func (t *tx) loseUnsynced(taskID string) {
	for _, file := range t.where(files, "taskId", taskID) {
		if !fileView(file).Bool("synced") {
			t.remove(files, "file.lost", file)
		}
	}
}
