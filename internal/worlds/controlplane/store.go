package controlplane

import (
	"strconv"
	"time"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A store holds everything that a trial can change. Its parts are immutable, so a copy is a
// snapshot, and discarding a copy rolls back its changes.
type store struct {
	state world.State
	// index holds the set of ids for each value of an indexed field.
	index value.Object
	// counters hold the last number used for each kind of id.
	counters value.Object
	// receipts hold each applied command by run and key, and by result id.
	receipts value.Object
}

// storeOf indexes a state.
func storeOf(state world.State) store {
	s := store{state: state}
	for _, sh := range shapes {
		for id, e := range s.collection(sh.name).All() {
			s.reindex(sh.name, id, entity{}, e.(entity))
		}
	}
	return s
}

func (s *store) collection(c collection) value.Object { return s.state.Object(string(c)) }

func (s *store) get(c collection, id string) entity { return s.collection(c).Object(id) }

// all returns the entities that the agent's company may see, oldest first.
func (s *store) all(c collection) []entity {
	list := make([]entity, 0, s.collection(c).Len())
	for _, e := range s.collection(c).All() {
		if e := e.(entity); visible(e) {
			list = append(list, e)
		}
	}
	return list
}

func visible(e entity) bool {
	return !e.IsZero() && (!e.Has("companyId") || e.Text("companyId") == homeCompanyID)
}

func indexKey(c collection, field, v string) string { return string(c) + "." + field + "=" + v }

func (s *store) ids(c collection, field, v string) value.Object {
	return s.index.Object(indexKey(c, field, v))
}

// where returns the entities with this value in an indexed field.
func (s *store) where(c collection, field, v string) []entity {
	return s.getAll(c, s.ids(c, field, v).Keys())
}

func (s *store) getAll(c collection, ids []string) []entity {
	return each(ids, s.collection(c).Object)
}

func (s *store) put(c collection, e entity) {
	id := e.Text("id")
	s.reindex(c, id, s.get(c, id), e)
	s.state = s.state.With(string(c), s.collection(c).With(id, e))
}

func (s *store) drop(c collection, id string) {
	s.reindex(c, id, s.get(c, id), entity{})
	s.state = s.state.With(string(c), s.collection(c).Without(id))
}

func (s *store) reindex(c collection, id string, was, now entity) {
	for _, field := range shapeOf[c].indexed {
		from, to := was.Text(field), now.Text(field)
		if from == to {
			continue
		}
		if from != "" {
			s.index = s.index.With(indexKey(c, field, from), s.ids(c, field, from).Without(id))
		}
		if to != "" {
			s.index = s.index.With(indexKey(c, field, to), s.ids(c, field, to).With(id, true))
		}
	}
}

// nextName returns the next unused name of the form prefix-N.
func (s *store) nextName(prefix string, taken func(string) bool) string {
	for n := s.counters.Int(prefix) + 1; ; n++ {
		if name := prefix + "-" + strconv.FormatInt(n, 10); !taken(name) {
			s.counters = s.counters.With(prefix, n)
			return name
		}
	}
}

func (s *store) newID(c collection) string {
	return s.nextName(shapeOf[c].noun, s.collection(c).Has)
}

// firstTaskNumber is in the identifier of the default task.
const firstTaskNumber = 102

func (s *store) newIdentifier(companyID string) string {
	prefix := s.get(companies, companyID).Text("issuePrefix")
	if s.counters.Int(prefix) < firstTaskNumber-1 {
		s.counters = s.counters.With(prefix, firstTaskNumber-1)
	}
	return s.nextName(prefix, func(name string) bool { return s.ids(tasks, "identifier", name).Len() > 0 })
}

// log appends to a ledger that only the world writes, and returns the entry's id.
func (s *store) log(c collection, noun string, entry value.Object) string {
	id := noun + "-" + strconv.Itoa(s.collection(c).Len()+1)
	s.put(c, value.Merge(value.NewObject("id", id), entry))
	return id
}

// sessionID is the id of the session ledger's only entry, which holds the agent's current run, wake
// and task, and the time. It is in the state so that a read can be answered from an earlier state.
const sessionID = "current"

func (s *store) session() entity { return s.get(session, sessionID) }

func (s *store) setSession(pairs ...any) { s.put(session, s.session().With(pairs...)) }

// agentRun returns the agent's latest run, which may have ended.
func (s *store) agentRun() entity { return s.get(runs, s.session().Text("runId")) }

func (s *store) activeTask() entity { return s.get(tasks, s.agentRun().Text("taskId")) }

var epoch = time.Date(2026, time.August, 9, 0, 0, 0, 0, time.UTC)

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// timeOf parses a time that is known to be valid, because it was checked or came from [stamp].
func timeOf(text string) time.Time {
	t, _ := time.Parse(time.RFC3339, text)
	return t
}

func (s *store) now() string { return s.session().Text("now") }

func (s *store) later(d time.Duration) string { return stamp(timeOf(s.now()).Add(d)) }
