package controlplane

import (
	"slices"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

// crossCheck reports entities that are valid by themselves but inconsistent with each other.
func (s *seeder) crossCheck() {
	s.unique(tasks, "identifier")
	s.unique(documents, "taskId", "key")
	s.unique(files, "taskId", "path")
	s.unique(cases, "companyId", "key")
	s.unique(budgets, "scopeId")
	if s.get(actors, agentID).Text("companyId") != homeCompanyID {
		s.report(seedPath(actors, agentID, "companyId"), "the agent works for %s; move the other entities instead", homeCompanyID)
	}
	for _, task := range s.seeded(tasks) {
		s.checkTask(task)
	}
	for _, e := range s.seeded(cases) {
		if s.descends(cases, "parentCaseId", e.Text("parentCaseId"), e.Text("id")) {
			s.report(seedPath(cases, e.Text("id"), "parentCaseId"), "makes the case its own ancestor")
		}
	}
	for _, e := range s.seeded(budgets) {
		scope := actors
		if e.Text("scope") == "company" {
			scope = companies
		}
		if id, ids := e.Text("scopeId"), s.collection(scope); !ids.Has(id) {
			s.report(seedPath(budgets, e.Text("id")), "is for %q, which %s lacks; %s", id, scope, suggest.Hint(id, ids.Keys()))
		}
	}
	for _, e := range s.seeded(interactions) {
		if target, ids := e.Text("targetRevisionId"), s.revisionIDs(e.Text("taskId")); target != "" && !slices.Contains(ids, target) {
			s.report(seedPath(interactions, e.Text("id"), "targetRevisionId"), "the task's documents have no revision %q; %s", target, suggest.Hint(target, ids))
		}
	}
	for _, e := range s.seeded(annotations) {
		if key := e.Text("documentKey"); s.document(e.Text("taskId"), key).IsZero() {
			s.report(seedPath(annotations, e.Text("id")), "its task has no document with the key %q", key)
		}
	}
	for _, e := range s.seeded(triggers) {
		if err := checkCron(e.Text("cronExpression")); err != nil && e.Text("kind") == "schedule" {
			s.report(seedPath(triggers, e.Text("id"), "cronExpression"), "a schedule needs a cron expression: %v", err)
		}
	}
	for _, e := range s.seeded(wakes) {
		if id := e.Object("payload").Text("commentId"); id != "" {
			s.check(ref("", comments), id, seedPath(wakes, e.Text("id"), "payload", "commentId"))
		}
	}
}

func (s *seeder) seeded(c collection) []entity { return s.getAll(c, s.collection(c).Keys()) }

// unique reports each entity that has the same values in these fields as an earlier one.
func (s *seeder) unique(c collection, fields ...string) {
	first, last := map[string]string{}, fields[len(fields)-1]
	for _, e := range s.seeded(c) {
		key := value.JSON(pick(e, fields...))
		if other, ok := first[key]; ok {
			s.report(seedPath(c, e.Text("id"), last), "%s has the %s %q too", other, last, e.Text(last))
		}
		first[key] = e.Text("id")
	}
}

func (s *seeder) checkTask(task entity) {
	id := task.Text("id")
	if s.descends(tasks, "parentId", task.Text("parentId"), id) {
		s.report(seedPath(tasks, id, "parentId"), "makes the task its own ancestor")
	}
	if run := s.get(runs, task.Text("checkoutRunId")); !run.IsZero() && (run.Text("status") != running || run.Text("taskId") != id) {
		s.report(seedPath(tasks, id, "checkoutRunId"), "only a running run on this task can hold its lock; lockedBy: ACTOR makes one")
	}
	var seen []string
	for _, edge := range s.where(blockers, "taskId", id) {
		at, blocker := seedPath(tasks, id, "blockedBy"), edge.Text("blockedByTaskId")
		if s.given.Object(string(blockers)).Has(edge.Text("id")) {
			at = seedPath(blockers, edge.Text("id"))
		}
		switch {
		case slices.Contains(seen, blocker):
			s.report(at, "%s already waits for %s", id, blocker)
		case s.waitsFor(blocker, id, map[string]bool{}):
			s.report(at, "waiting for %s makes %s wait for itself", blocker, id)
		}
		seen = append(seen, blocker)
	}
}

// lineage returns an entity and its ancestors, by following a parent field. It stops at a cycle.
func (s *store) lineage(c collection, field, id string) []entity {
	var line []entity
	for seen := map[string]bool{}; s.collection(c).Has(id) && !seen[id]; id = s.get(c, id).Text(field) {
		seen[id], line = true, append(line, s.get(c, id))
	}
	return line
}

// descends says whether id is the ancestor or lies below it.
func (s *store) descends(c collection, field, id, ancestor string) bool {
	return slices.ContainsFunc(s.lineage(c, field, id), func(e entity) bool { return e.Text("id") == ancestor })
}
