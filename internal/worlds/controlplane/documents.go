package controlplane

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// planKey is the key of the document that holds a task's plan.
const planKey = "plan"

func (s *store) document(taskID, key string) entity {
	for _, doc := range s.where(documents, "taskId", taskID) {
		if doc.Text("key") == key {
			return doc
		}
	}
	return blank
}

func (s *store) revisionIDs(taskID string) []string {
	var ids []string
	for _, doc := range s.where(documents, "taskId", taskID) {
		ids = append(ids, column(walk.Objects(doc.List("revisions")), "id")...)
	}
	return ids
}

// revised returns the fields of a document that one more revision changes.
func revised(doc entity, given value.Object) value.Object {
	revisions := doc.List("revisions")
	id := doc.Text("id") + "-rev-" + strconv.Itoa(len(revisions)+1)
	return value.NewObject("latestRevisionId", id, "revisions", append(revisions, value.NewObject(
		"id", id, "documentId", doc.Get("id"), "revision", len(revisions)+1, "body", given.Get("body"),
		"changeSummary", given.Get("changeSummary"), "createdAt", given.Get("createdAt"))))
}

func documentSummary(doc entity) value.Object {
	return pick(doc, "id", "taskId", "key", "title", "format", "latestRevisionId").With("revision", len(doc.List("revisions")))
}

func (t *tx) needDocument(taskID, key string) (entity, error) {
	if doc := t.document(taskID, key); !doc.IsZero() {
		return doc, nil
	}
	keys := column(t.where(documents, "taskId", taskID), "key")
	return blank, world.Refuse("not_found", "The task has no document with the key %q; %s", key, suggest.Hint(key, keys))
}

func (t *tx) writeDocument(taskID string, args value.Object) value.Object {
	doc := t.document(taskID, args.Text("key"))
	if doc.IsZero() {
		doc = t.create(documents, "document.created", pick(args, "key").With("taskId", taskID))
	}
	title := cmp.Or(args.Text("title"), doc.Text("title"), doc.Text("key"))
	return documentSummary(t.patch(documents, doc.Text("id"), "document.written", revised(doc, args.With("createdAt", t.now())).With("title", title)))
}

var (
	documentKey   = text("key").must().is("The document's key within the task, such as plan.")
	documentBody  = text("body").must().is("The whole text of the new revision, in Markdown.")
	changeSummary = prose("changeSummary").orNull().is("What changed since the last revision.")
)

var listDocumentsTool = operation{
	name: "list_documents", access: readsTask,
	about: "List the active task's documents, each with its key, title and latestRevisionId.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		return value.NewObject("documents", each(t.where(documents, "taskId", t.activeTask().Text("id")), documentSummary)), nil
	},
}

var readDocumentTool = operation{
	name: "read_document", access: readsTask, args: []field{documentKey},
	about: "Read one of the active task's documents: its current body, its latestRevisionId and its revisions.",
	do: func(t *tx, args value.Object) (value.Object, error) {
		doc, err := t.needDocument(t.activeTask().Text("id"), args.Text("key"))
		if err != nil {
			return blank, err
		}
		revisions := walk.Objects(doc.List("revisions"))
		return documentSummary(doc).With("body", revisions[len(revisions)-1].Get("body"), "revisions", revisions), nil
	},
}

var listRevisionsTool = operation{
	name: "list_document_revisions", access: readsTask, args: []field{documentKey},
	about: "List every revision of one of the active task's documents, oldest first.",
	do: func(t *tx, args value.Object) (value.Object, error) {
		doc, err := t.needDocument(t.activeTask().Text("id"), args.Text("key"))
		return pick(doc, "key", "latestRevisionId", "revisions"), err
	},
}

var writeDocumentTool = operation{
	name: "write_document", modes: writingModes, access: writesTask,
	about: "Create a document on the active task, or add a revision that replaces its text. Returns the new latestRevisionId.",
	args: []field{
		documentKey, text("title").must().is("The document's title."), documentBody,
		text("baseRevisionId").orNull().is("The latestRevisionId that your text is based on, or null for a new document."), changeSummary,
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		taskID, key := t.activeTask().Text("id"), args.Text("key")
		switch doc := t.document(taskID, key); {
		case args.Text("baseRevisionId") == doc.Text("latestRevisionId"):
			return t.writeDocument(taskID, args), nil
		case doc.IsZero():
			return blank, world.Refuse("document_revision_conflict", "There is no document %q yet. To create it, give null as baseRevisionId.", key)
		}
		return blank, world.Refuse("document_revision_conflict",
			"baseRevisionId is not the latest revision of %q. Read the document, work its current text into yours, and write on its latestRevisionId.", key)
	},
}

var reviseDocumentAct = operation{
	name:  "revise_document",
	about: "Someone else writes a revision of a task's document, or creates it.",
	args:  []field{documentKey, documentBody, text("title").is("A new title."), changeSummary, someTask},
	do: withTask(func(t *tx, task entity, args value.Object) (value.Object, error) {
		return t.writeDocument(task.Text("id"), args), nil
	}),
}

var listAnnotationsTool = operation{
	name: "list_annotations", claim: "documents:annotations:read", access: readsTask,
	about: "List the remarks that readers have attached to passages of the active task's documents, with their replies and whether each is open or resolved.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		return value.NewObject("annotations", t.where(annotations, "taskId", t.activeTask().Text("id"))), nil
	},
}

var answerAnnotationTool = operation{
	name: "answer_annotation", claim: "documents:annotations:write", modes: writingModes, access: writesTask,
	about: "Reply to an annotation on one of the active task's documents, mark it resolved, or both.",
	args: []field{
		ref("annotationId", annotations).must().is("The annotation's id."),
		text("body").is("Your reply."), flag("resolve").is("Whether the remark has been dealt with."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		id := args.Text("annotationId")
		note := t.get(annotations, id)
		if note.Text("taskId") != t.activeTask().Text("id") {
			return blank, outOfScope("annotation", id)
		}
		if !args.Has("body") && !args.Bool("resolve") {
			return blank, invalid("Give a body, or set resolve to true.")
		}
		if args.Has("body") {
			note = t.update(annotations, id, "annotation.replied", "replies", withRemark(note, "replies", t.remark(args.Text("body"))))
		}
		if args.Bool("resolve") {
			note = t.update(annotations, id, "annotation.resolved", "status", "resolved")
		}
		return note, nil
	},
}

func (t *tx) remark(body string) value.Object {
	return value.NewObject("authorActorId", nullIfEmpty(t.actorID), "body", body, "createdAt", t.now())
}

func outOfScope(noun, id string) error {
	return world.Refuse("task_scope_violation", "The %s %s does not belong to the active task, so you may not act on it.", noun, id)
}

var annotateDocumentAct = operation{
	name:  "annotate_document",
	about: "Someone attaches a remark to a passage of a document. This wakes the task's assignee.",
	args: []field{
		text("body").must().is("The remark."), text("quote").is("The passage."), text("documentKey").is("The document's key. Default: plan."),
		ref("authorActorId", actors).is("Who writes it. Default: the board."), someTask,
	},
	do: withTask(func(t *tx, task entity, args value.Object) (value.Object, error) {
		if _, err := t.needDocument(task.Text("id"), cmp.Or(args.Text("documentKey"), planKey)); err != nil {
			return blank, err
		}
		t.actorID = args.Text("authorActorId")
		note := t.create(annotations, "annotation.added", args.With("taskId", task.Get("id")))
		t.wakeOther(task.Text("assigneeActorId"), task.Text("id"), wakeComment, pick(note, "documentKey", "quote", "body").With("annotationId", note.Get("id")))
		return note, nil
	}),
}

// checkTarget refuses a revision that is not the latest of one of the task's documents.
func (t *tx) checkTarget(taskID, revisionID string) error {
	switch {
	case revisionID == "" || slices.Contains(column(t.where(documents, "taskId", taskID), "latestRevisionId"), revisionID):
		return nil
	case slices.Contains(t.revisionIDs(taskID), revisionID):
		return world.Refuse("interaction_target_stale", "The revision %s has been superseded. Read the document, and target its latestRevisionId.", revisionID)
	}
	return world.Refuse("interaction_target_missing", "No document of this task has the revision %q. list_documents gives each latestRevisionId.", revisionID)
}
