package controlplane

import (
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// orElse sets each of the fields that is still null.
func orElse(e entity, pairs ...any) entity {
	for i := 0; i < len(pairs); i += 2 {
		if e.Get(pairs[i].(string)) == nil {
			e = e.With(pairs[i], pairs[i+1])
		}
	}
	return e
}

// complete adds the defaults that depend on other fields, and expands short forms.
func (s *seeder) complete(c collection, e, given entity) entity {
	id, status, then := e.Text("id"), e.Text("status"), stamp(epoch)
	switch c {
	case tasks:
		return s.completeTask(e, given)
	case documents:
		return s.completeDocument(e, given)
	case interactions:
		if status != pending {
			e = orElse(e, "resolvedAt", then)
		}
		return orElse(e, "prompt", e.Get("title"))
	case approvals:
		if status != pending {
			e = orElse(e, "decidedAt", then)
		}
		return completeRemarks(e, "comments")
	case annotations:
		return completeRemarks(e, "replies")
	case artifacts:
		return s.completeArtifact(e)
	case services:
		e = orElse(e, "name", id, "configuredUrl", e.Get("url"))
		e = orElse(e, "configuredUrl", "https://"+id+".example.test")
		if status == running {
			return orElse(e, "url", e.Get("configuredUrl"), "health", "healthy")
		}
		return orElse(e, "health", "unknown")
	case budgets:
		e = orElse(e, "scopeId", id)
		if s.collection(companies).Has(e.Text("scopeId")) {
			return orElse(e, "scope", "company", "limitCents", 10_000)
		}
		return orElse(e, "scope", "actor", "limitCents", 1_000)
	case runs:
		if status != running {
			e = orElse(e, "finishedAt", then)
		}
		return completeRun(e)
	case actors, companies, skills:
		return orElse(e, "name", id)
	case files:
		return orElse(e, "path", id)
	case cases:
		e = orElse(e, "key", id)
		return orElse(e, "title", e.Get("key"))
	case triggers:
		return completeTrigger(e)
	case invites:
		return s.completeInvite(e)
	case secrets:
		if secret := given.Text("value"); secret != "" {
			s.secretValues = s.secretValues.With(id, secret)
		} else {
			s.report(seedPath(c, id), "needs a value, as text")
		}
	}
	return e
}

func (s *seeder) completeTask(task, given entity) entity {
	id, then := task.Text("id"), stamp(epoch)
	if task.Get("identifier") == nil {
		task = task.With("identifier", s.newIdentifier(task.Text("companyId")))
	}
	for _, blocker := range texts(given.List("blockedBy")) {
		edge := value.NewObject("taskId", id, "blockedByTaskId", blocker)
		s.put(blockers, shapeOf[blockers].fill(s.newID(blockers), edge, then))
	}
	if !given.Has("status") && s.openBlockers(id) != nil && id != firstTaskID {
		task = task.With("status", blocked)
	}
	if holder := given.Text("lockedBy"); holder != "" {
		run := value.NewObject("actorId", holder, "taskId", id, "companyId", task.Get("companyId"))
		run = completeRun(shapeOf[runs].fill(s.newID(runs), run, then))
		s.put(runs, run)
		task = orElse(task, "checkoutRunId", run.Get("id"), "assigneeActorId", holder)
		if !given.Has("status") {
			task = task.With("status", inProgress)
		}
	}
	if slices.Contains([]string{inProgress, inReview, done}, task.Text("status")) {
		task = orElse(task, "startedAt", then)
	}
	if task.Text("status") == done {
		task = orElse(task, "completedAt", then)
	}
	return orElse(task, "executionRunId", task.Get("checkoutRunId"))
}

func (s *seeder) completeDocument(doc, given entity) entity {
	at, revisions := seedPath(documents, doc.Text("id")), walk.Objects(doc.List("revisions"))
	if given.Get("body") != nil {
		revisions = append(revisions, pick(given, "body"))
	}
	if len(revisions) == 0 {
		s.report(at, "needs a body, or a list of revisions")
	}
	doc = orElse(doc, "key", doc.Get("id")).With("revisions", none)
	for _, revision := range revisions {
		doc = overlay(doc, revised(doc, orElse(revision, "createdAt", stamp(epoch))))
	}
	if latest := given.Text("latestRevisionId"); latest != "" && latest != doc.Text("latestRevisionId") {
		s.report(at.to("latestRevisionId"), "the latest revision is %q; leave this out", doc.Text("latestRevisionId"))
	}
	return orElse(doc, "title", doc.Get("key"))
}

func (s *seeder) completeArtifact(e entity) entity {
	id := e.Text("id")
	if e.Get("type") != nil || e.Text("kind") == kindProduct {
		return orElse(e, "kind", kindProduct, "type", "artifact", "title", id, "metadata", blank, "isPrimary", false)
	}
	e = orElse(e, "kind", kindArtifact, "filename", id, "contentType", "text/plain", "byteSize", 0, "sha256", digest(""))
	return orElse(e, "contentRef", e.Get("filename"))
}

func completeRun(run entity) entity {
	return orElse(run, "sessionId", "session-"+run.Text("actorId"), "wake", value.NewObject("reason", wakeManual, "payload", blank))
}

func completeRemarks(e entity, key string) entity {
	given := walk.Objects(e.List(key))
	e = e.With(key, none)
	for _, r := range given {
		e = e.With(key, withRemark(e, key, orElse(r, "createdAt", stamp(epoch))))
	}
	return e
}

// withRemark returns the entity's list of comments or replies, with r appended.
func withRemark(e entity, key string, r value.Object) []any {
	list := e.List(key)
	return append(list, value.NewObject("id", e.Text("id")+"-note-"+strconv.Itoa(len(list)+1),
		"authorActorId", r.Get("authorActorId"), "body", r.Get("body"), "createdAt", r.Get("createdAt")))
}

func completeTrigger(e entity) entity {
	switch e.Text("kind") {
	case "schedule":
		return orElse(e, "timezone", "UTC")
	case "webhook":
		return orElse(e, "signingMode", "bearer", "replayWindowSec", 300, "url", "https://hooks.example.test/"+e.Text("id"))
	}
	return e
}
