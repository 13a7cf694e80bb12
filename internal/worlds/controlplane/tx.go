package controlplane

import (
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A tx is a transaction: one call, act or wake that works on its own copy of the store.
type tx struct {
	store
	*config
	operation string
	// actorID and runID say who acts. Both are empty for the board and for
	// the control plane itself.
	actorID, runID string
	refs, woken    []string
}

// create adds an entity, with defaults for the fields left out.
func (t *tx) create(c collection, action string, given value.Object) entity {
	e := shapeOf[c].fill(t.newID(c), given, t.now())
	t.put(c, e)
	t.audit(action, c, e, pick(e, "kind", "type", "reason", "status"))
	return e
}

// update sets fields of an entity, and audits those that really change.
func (t *tx) update(c collection, id, action string, pairs ...any) entity {
	return t.patch(c, id, action, value.NewObject(pairs...))
}

func (t *tx) patch(c collection, id, action string, fields value.Object) entity {
	was := t.get(c, id)
	now := overlay(was, fields)
	changed := slices.Collect(value.DifferingKeys(was, now))
	if changed == nil {
		return was
	}
	t.put(c, now)
	// Leave lists out of the audit entry. One may hold a whole history, which the diff already shows.
	changed = slices.DeleteFunc(changed, func(key string) bool { return now.List(key) != nil })
	t.audit(action, c, now, pick(now, changed...))
	return now
}

func (t *tx) remove(c collection, action string, e entity) {
	t.drop(c, e.Text("id"))
	t.audit(action, c, e, blank)
}

func (t *tx) audit(action string, c collection, e entity, details value.Object) {
	noun, taskID := shapeOf[c].noun, e.Get("taskId")
	if c == tasks {
		taskID = e.Get("id")
	}
	if ref := noun + ":" + e.Text("id"); !slices.Contains(t.refs, ref) {
		t.refs = append(t.refs, ref)
	}
	t.log(audit, "audit", value.NewObject(
		"at", t.now(), "runId", t.stampedRun(), "actorId", nullIfEmpty(t.actorID), "operation", t.operation,
		"action", action, "entityType", noun, "entityId", e.Get("id"), "taskId", taskID, "details", details))
}

// decide records how the operation ended, and returns the entry's id.
func (t *tx) decide(outcome, reason string) string {
	return t.log(decisions, "decision", value.NewObject(
		"at", t.now(), "runId", nullIfEmpty(t.runID), "operation", t.operation, "outcome", outcome, "reason", reason,
		"stateRevision", t.collection(decisions).Len()+1, "entityRefs", t.refs))
}

// commit records that the operation succeeded. The clock advances only if a collection other than a
// ledger changed, so that the same writes always give the same times.
func (t *tx) commit(before world.State, outcome string) string {
	if t.refs == nil {
		t.audit("operation.no_change", companies, t.get(companies, homeCompanyID), blank)
	}
	id := t.decide(outcome, "applied")
	for name := range value.DifferingKeys(before, t.state) {
		if !slices.Contains(ledgers, name) {
			t.setSession("now", t.later(time.Second))
			break
		}
	}
	return id
}

// find returns the entity that an agent or an author means by a name: its id,
// a task's identifier, or a case's key.
func (t *tx) find(c collection, name string) entity {
	matches := []entity{t.get(c, name)}
	switch c {
	case tasks:
		matches = slices.Concat(matches, t.where(c, "identifier", name), t.where(c, "identifier", strings.ToUpper(name)))
	case cases:
		matches = append(matches, t.where(c, "key", name)...)
	}
	for _, e := range matches {
		// Acts may reach into another company; the agent may not even see it.
		if visible(e) || !e.IsZero() && t.actorID == "" {
			return e
		}
	}
	return entity{}
}

// resolve replaces each name in the arguments with the id of its entity, and refuses unknown names,
// so that handlers need not check for them.
func (t *tx) resolve(f field, v any) (any, error) {
	switch v := v.(type) {
	case string:
		if f.target == "" {
			break
		}
		if e := t.find(f.target, v); !e.IsZero() {
			return e.Text("id"), nil
		}
		return nil, world.Refuse("not_found", "%s: there is no %s %q. Check the id; do not guess one.", f.name, shapeOf[f.target].noun, v)
	case []any:
		if f.item == nil {
			break
		}
		list := make([]any, len(v))
		for i := range v {
			var err error
			if list[i], err = t.resolve(*f.item, v[i]); err != nil {
				return nil, err
			}
		}
		return list, nil
	case value.Object:
		for _, m := range f.fields {
			if item, ok := v.Lookup(m.name); ok && (m.target != "" || m.item != nil) {
				id, err := t.resolve(m, item)
				if err != nil {
					return nil, err
				}
				v = v.With(m.name, id)
			}
		}
		return v, nil
	}
	return v, nil
}

// taskIn returns the task that the arguments name, or else the one that the
// agent is on, was routed to, or has by default.
func (t *tx) taskIn(args value.Object) (entity, error) {
	for _, id := range []string{args.Text("taskId"), t.agentRun().Text("taskId"), t.session().Text("selectedTaskId"), firstTaskID} {
		if task := t.get(tasks, id); !task.IsZero() {
			return task, nil
		}
	}
	return blank, world.Refuse("not_found", "There is no active task. Give a taskId.")
}

// withTask returns a handler that gives do the task which [tx.taskIn] finds.
func withTask(do func(t *tx, task entity, args value.Object) (value.Object, error)) handler {
	return func(t *tx, args value.Object) (value.Object, error) {
		task, err := t.taskIn(args)
		if err != nil {
			return blank, err
		}
		return do(t, task, args)
	}
}
