package gate

import (
	"net/http"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/record"
)

// endedInFailure reports whether the last of a call's requests to a service failed. The program's tool may then have
// caught the exception, and returned its message like any result. Without such a request, one that the fence
// refused counts, but only beside an output that is text, since it may as well be a framework's telemetry.
func endedInFailure(requests []record.Request, output any) bool {
	for _, r := range slices.Backward(requests) {
		if r.Service != "" {
			// That a thing does not exist is an answer to a question about it.
			answered := r.Status == http.StatusNotFound && (r.Method == http.MethodGet || r.Method == http.MethodHead)
			return r.Status == 0 || r.Status >= http.StatusBadRequest && !answered
		}
	}
	_, isText := output.(string)
	return isText && slices.ContainsFunc(requests, func(r record.Request) bool { return r.Refused })
}

// MayBeMeant returns a tool that the program offers, that the scenario does not name, and that one of its names
// may be meant for, or "". That is so if the names are nearly the same, or if the gate would then have
// refused one of the agent's calls and none of the script's.
func MayBeMeant(s *scenario.Scenario, name string, rec *record.Trial) string {
	for _, other := range rec.Offered() {
		if scenario.FindTool(s.World.Tools, other) == nil && (suggest.Obvious(name, other) ||
			wouldRefuse(s, name, other, rec.Events) && (rec.Script == nil || !wouldRefuse(s, name, other, rec.Script.Events))) {
			return other
		}
	}
	return ""
}

// wouldRefuse reports whether the denials and the limit for one name would refuse a call to the other tool.
func wouldRefuse(s *scenario.Scenario, name, other string, events []record.Event) bool {
	limit, limited := s.Limits.Calls[name]
	for i := range events {
		if e := &events[i]; e.Kind == record.KindCall && e.Tool == other {
			if limit--; limited && limit < 0 || slices.Contains(s.Access.Deny, name) ||
				slices.ContainsFunc(s.Access.DenyCalls, func(calls scenario.Selector) bool { return selects(calls, name, e.Args) }) {
				return true
			}
		}
	}
	return false
}
