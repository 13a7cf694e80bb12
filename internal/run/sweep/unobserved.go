package sweep

import (
	"net/http"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// The state may look right although a write to a service was lost or made twice, if no
// observer looks at that service. This file counts such writes by their requests instead.

// unobservedWrites returns an effect for each write that was accepted by a service which no observer names.
func unobservedWrites(s *scenario.Scenario, rec *record.Trial, calls []call) (writes []effect) {
	observers := s.Source.Object("world").Object("observe").String()
	var counted []request
	for _, r := range requestsOf(rec, calls) {
		byWriter := slices.ContainsFunc(calls, func(c call) bool { return c.Number == r.call && !c.readOnly })
		if byWriter && r.writes() && !strings.Contains(observers, worldfile.ServiceURL(r.Service)) && !slices.ContainsFunc(counted, r.isSameWrite) {
			counted = append(counted, r)
			writes = append(writes, effect{Place: r.Service + " " + r.pattern(), Shape: sent, Amount: 1, Calls: []int{r.call}})
		}
	}
	return writes
}

// isSameWrite reports whether a request certainly added nothing to an earlier one: its method is idempotent, or the
// service answered both with the same generated id.
func (r request) isSameWrite(earlier request) bool {
	if r.Service != earlier.Service || r.Method != earlier.Method || r.Path != earlier.Path {
		return false
	}
	if r.Method == http.MethodPut || r.Method == http.MethodDelete {
		return true
	}
	id := r.answeredID()
	return id != "" && id == earlier.answeredID() && !mentions(r.Path+"\n"+lines(r.Body), id)
}

func (r request) answeredID() string {
	reply, _ := r.Reply.(value.Object)
	return lines(reply.Get(idField))
}

func isSent(e effect) bool { return e.Shape == sent }

// compareWrites reports whether any of the passing trial's writes was accepted less often in this one, or more often.
func compareWrites(passing, now []effect) (fewer, repeated bool) {
	for _, e := range passing {
		was, is := total(passing, e, samePlace), total(now, e, samePlace)
		fewer, repeated = fewer || is < was, repeated || is > was
	}
	return fewer, repeated
}
