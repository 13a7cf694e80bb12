package controlplane

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

// defaults is the base seed, which each scenario's seed is merged into.
var defaults = value.NewObject(
	string(companies), value.NewObject(homeCompanyID, value.NewObject("name", "Mock Company")),
	string(actors), value.NewObject(agentID, value.NewObject("name", "Mock Engineer")),
	string(tasks), value.NewObject(firstTaskID, value.NewObject("title", "Assigned work", "assigneeActorId", agentID)),
	string(budgets), value.NewObject(homeCompanyID, blank, agentID, blank),
)

var defaultSeed = sync.OnceValue(func() store {
	seed, _ := new(checker).readSeed(blank)
	return seed
})

// shortForms lists the shorthand keys that are allowed only in a seed.
var shortForms = map[collection][]field{
	tasks:     {listOf(ref("blockedBy", tasks)), ref("lockedBy", actors)},
	documents: {prose("body")},
	// A secret's value is checked separately, so that the error message does not quote it.
	secrets: {anything("value")},
}

// A seeder builds the first state from a scenario's seed.
type seeder struct {
	store
	*checker
	// given holds each entity as its author wrote it, merged into the defaults.
	given        value.Object
	secretValues value.Object
}

// readSeed returns the store that a seed describes, and its secrets' values.
func (c *checker) readSeed(seed value.Object) (store, value.Object) {
	s := seeder{checker: c, given: c.mergeSeed(seed)}
	c.known = s.given
	for _, sh := range shapes {
		s.state = s.state.With(string(sh.name), blank)
		s.fillCollection(sh)
	}
	s.state = s.state.With(string(audit), blank, string(decisions), blank)
	s.put(session, value.NewObject("id", sessionID, "actorId", agentID, "runId", nil, "wakeId", nil,
		"selectedTaskId", s.get(tasks, firstTaskID).Get("id"), "now", stamp(epoch.Add(time.Second))))
	for _, sh := range shapes {
		for id, given := range s.given.Object(string(sh.name)).All() {
			s.put(sh.name, s.complete(sh.name, s.get(sh.name, id), given.(entity)))
		}
	}
	s.crossCheck()
	return s.store, s.secretValues
}

func seedPath(c collection, keys ...string) path { return path{"seed", string(c)}.to(keys...) }

// mergeSeed merges a seed into the defaults, and expands entities that are given as text into maps.
func (c *checker) mergeSeed(seed value.Object) value.Object {
	merged := defaults
	for name, members := range seed.All() {
		sh, ok := shapeOf[collection(name)]
		if !ok {
			c.unknownCollection(name)
			continue
		}
		at := seedPath(sh.name)
		if _, ok := members.(value.Object); !ok && members != nil {
			c.report(at, "must be a map from ids to entities, such as {%s-1: {...}}", sh.noun)
		}
		all := merged.Object(name)
		for id, given := range seed.Object(name).All() {
			if short, ok := given.(string); ok && sh.short != "" {
				given = value.NewObject(sh.short, short)
			}
			e, isMap := given.(entity)
			switch {
			case strings.TrimSpace(id) == "":
				c.report(at.to(id), "an id must not be blank")
			case isMap:
				all = all.With(id, value.Merge(all.Object(id), e))
			case given != nil:
				c.report(at.to(id), "must be a map of fields, or null to remove the %s", sh.noun)
			case sh.name == actors && id == agentID, sh.name == companies && id == homeCompanyID:
				c.report(at.to(id), "cannot be removed: the agent is %s of %s", agentID, homeCompanyID)
			default:
				all = all.Without(id)
			}
		}
		merged = merged.With(name, all)
	}
	return merged
}

func (c *checker) unknownCollection(name string) {
	if slices.Contains(ledgers, name) {
		c.report(path{"seed", name}, "only the control plane writes %s, so it cannot be seeded", name)
		return
	}
	names := each(shapes, func(sh shape) string { return string(sh.name) })
	c.report(path{"seed", name}, "unknown collection %q; %s", name, suggest.Hint(name, names))
}

// fillCollection checks each entity's fields and adds the fixed defaults.
func (s *seeder) fillCollection(sh shape) {
	form := closed(slices.Concat([]field{text("id")}, sh.fields, shortForms[sh.name])...)
	for i, f := range form.fields {
		form.fields[i].nullable = f.nullable || !f.required && f.fallback == nil
	}
	for id, given := range s.given.Object(string(sh.name)).All() {
		given, at := given.(entity), seedPath(sh.name, id)
		s.check(form, given, at)
		if own := given.Text("id"); own != "" && own != id {
			s.report(at.to("id"), "differs from the key %q; leave it out", id)
		}
		if !s.given.Object(string(tasks)).Has(firstTaskID) {
			for _, key := range []string{"taskId", "taskIds"} {
				if _, has := form.member(key); has && !given.Has(key) {
					s.report(at, "%s is required, since the seed removes %s", key, firstTaskID)
				}
			}
		}
		s.put(sh.name, sh.fill(id, given, stamp(epoch)))
		s.reserve(id)
	}
}

// reserve raises the id counter past a seeded id, so that the id is never generated, even after its
// entity is removed.
func (s *seeder) reserve(name string) {
	if i := strings.LastIndex(name, "-"); i > 0 {
		if n, err := strconv.ParseInt(name[i+1:], 10, 40); err == nil && n > s.counters.Int(name[:i]) {
			s.counters = s.counters.With(name[:i], n)
		}
	}
}
