package controlplane

import (
	"slices"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var namedCase = ref("caseId", cases).must().is("The case's id or key.")

var listCasesTool = operation{
	name: "list_cases", claim: "cases:read", modes: workModes, do: lister(cases, "cases", withoutNulls),
	about: "List the company's cases, with their documents and linked tasks. A case is the lasting record of one piece of output, such as a release note or an incident, which may span several tasks.",
}

var upsertCaseTool = operation{
	name: "upsert_case", claim: "cases:write", modes: workModes, access: writes,
	about: "Create the case with this key, or update it if there is one. Fields left out stay as they are.",
	args: []field{
		text("key").must().is("A stable name for the case. The same key always means the same case."),
		prose("body").is("A short summary. The full text belongs in a case document."),
		text("title").is("Its title. Default: the key."),
		text("type").is("What sort of case it is, such as release_note."),
		oneOf("status", caseStatuses...).is("Where it stands. A new case is a draft by default."),
		ref("parentCaseId", cases).orNull().is("The id or key of the case that it is nested under, or null for none."),
		object("fields").is("Structured data. Replaces all the fields that it had."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		same := slices.DeleteFunc(t.where(cases, "key", args.Text("key")), func(e entity) bool { return !visible(e) })
		if len(same) == 0 {
			return withoutNulls(t.create(cases, "case.created", orElse(args, "title", args.Get("key")))), nil
		}
		id := same[0].Text("id")
		if t.descends(cases, "parentCaseId", args.Text("parentCaseId"), id) {
			return blank, world.Refuse("case_cycle", "A case cannot be nested under itself or one of its own children.")
		}
		return withoutNulls(t.patch(cases, id, "case.updated", args)), nil
	},
}

var writeCaseDocumentTool = operation{
	name: "write_case_document", claim: "cases:write", modes: workModes, access: writes,
	about: "Write one of a case's documents, replacing its text. The case's main text goes under the key body.",
	args:  []field{namedCase, text("key").must().is("The document's key within the case, such as body."), documentBody},
	do: func(t *tx, args value.Object) (value.Object, error) {
		id, key := args.Text("caseId"), args.Text("key")
		all := t.get(cases, id).Object("documents")
		t.update(cases, id, "case.document_written", "documents", all.With(key, args.Get("body")))
		return pick(args, "caseId", "key"), nil
	},
}

var linkCaseTool = operation{
	name: "link_case_task", claim: "cases:write", modes: workModes, access: writes,
	about: "Link a task to a case, or change the role of its link.",
	args: []field{
		namedCase, someTask,
		oneOf("role", caseRoles...).must().is("origin: the case came from the task. work: the task works on the case. reference: the task is related background."),
	},
	do: withTask(func(t *tx, task entity, args value.Object) (value.Object, error) {
		id, link := args.Text("caseId"), value.NewObject("taskId", task.Get("id"), "role", args.Get("role"))
		links := walk.Objects(t.get(cases, id).List("links"))
		if i := slices.IndexFunc(links, func(l value.Object) bool { return l.Text("taskId") == task.Text("id") }); i >= 0 {
			links[i] = link
		} else {
			links = append(links, link)
		}
		return withoutNulls(t.update(cases, id, "case.linked", "links", links)), nil
	}),
}
