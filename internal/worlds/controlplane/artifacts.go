package controlplane

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The artifacts collection holds uploaded files and the work products that point at things.
const (
	kindArtifact = "artifact"
	kindProduct  = "work_product"
)

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}

var primaryField = flag("isPrimary").is("Whether this is the task's main result. It then replaces any other as such.")

var registerDeliverableTool = operation{
	name: "register_deliverable", modes: writingModes, access: writesTask,
	about: "Upload a file that you produced to the active task, and list it as a work product. People cannot see a file until it is registered.",
	args: []field{
		text("filename").must().is("The name to show, such as report.pdf."),
		text("contentType").must().is("Its media type, such as application/pdf."),
		whole("byteSize").must().is("Its size in bytes."),
		text("sha256").must().is("Its SHA-256 digest, in hexadecimal."),
		text("contentRef").must().is("Where its content is: the file's path."),
		text("title").must().is("A title for the work product."),
		primaryField,
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		if file := t.file(args.Text("contentRef")); !file.IsZero() {
			content := file.Text("content")
			if args.Int("byteSize") != int64(len(content)) || !strings.EqualFold(args.Text("sha256"), digest(content)) {
				return blank, world.Refuse("content_mismatch", "byteSize and sha256 are not those of %s. Look them up; do not guess.", file.Text("path"))
			}
		}
		upload := args.Without("title").Without("isPrimary").With("taskId", t.activeTask().Get("id"), "kind", kindArtifact)
		artifact := t.create(artifacts, "artifact.registered", upload)
		product := t.addProduct(pick(args, "title", "isPrimary").With("type", "artifact", "artifactId", artifact.Get("id")))
		return withoutNulls(artifact).With("workProductId", product.Get("id")), nil
	},
}

var addWorkProductTool = operation{
	name: "add_work_product", claim: "artifacts:work_products:write", modes: writingModes, access: writesTask,
	about: "List something as a result of the active task without uploading it: a pull request, a preview, a commit, a branch, a file that stays in the workspace, or an artifact that is already uploaded.",
	args: []field{
		oneOf("type", productTypes...).must().is("What it is."),
		text("title").must().is("A title for it."),
		text("url").is("Where it is. Required for pull_request and preview_url."),
		object("resourceRef", oneOf("kind", "workspace_file").must().is("Always workspace_file."), text("path").must().is("The file's path in the workspace.")).
			is("The file that it points at. Required for workspace_file."),
		ref("artifactId", artifacts).is("The uploaded artifact that it points at. Required for artifact."),
		object("metadata").is("Anything else worth keeping, such as a branch name."),
		primaryField,
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		needed := map[string]string{"pull_request": "url", "preview_url": "url", "workspace_file": "resourceRef", "artifact": "artifactId"}[args.Text("type")]
		if needed != "" && !args.Has(needed) {
			return blank, invalid("A work product of type %s needs %s.", args.Text("type"), needed)
		}
		if id := args.Text("artifactId"); id != "" && t.get(artifacts, id).Text("taskId") != t.activeTask().Text("id") {
			return blank, outOfScope("artifact", id)
		}
		if args.Has("resourceRef") {
			if _, err := t.needFile(args.Object("resourceRef").Text("path")); err != nil {
				return blank, err
			}
		}
		return withoutNulls(t.addProduct(args)), nil
	},
}

func (t *tx) addProduct(given value.Object) entity {
	taskID := t.activeTask().Text("id")
	if given.Bool("isPrimary") {
		for _, other := range t.where(artifacts, "taskId", taskID) {
			if other.Bool("isPrimary") {
				t.update(artifacts, other.Text("id"), "work_product.updated", "isPrimary", false)
			}
		}
	}
	return t.create(artifacts, "work_product.added", orElse(given, "metadata", blank, "isPrimary", false).With("taskId", taskID, "kind", kindProduct))
}
