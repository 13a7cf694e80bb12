package sweep

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/run/variant"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// This file aims the sweep at the requests that tools send to their services.

// A request is an HTTP request that a service received.
type request struct {
	record.Request
	// call is the number of the call that sent it, or 0. A request that was sent outside
	// any call, as from a queue, counts for the last call that may have written.
	call int
}

func requestsOf(rec *record.Trial, calls []call) (requests []request) {
	for _, e := range rec.Events {
		sender := e.Call
		if len(e.Requests) > 0 && sender == 0 {
			for _, c := range suspectsAt(calls, e).earlier {
				sender = c.Number
			}
		}
		for _, r := range e.Requests {
			requests = append(requests, request{r, sender})
		}
	}
	return requests
}

// writes reports whether a service accepted the request, and its method is one for writing.
func (r request) writes() bool {
	accepted := r.Status >= http.StatusOK && r.Status <= http.StatusSeeOther
	return accepted && slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, r.Method)
}

// variableSegment matches a path segment that may differ in the next trial, or that has been redacted.
var variableSegment = regexp.MustCompile(`[^/]*[\d$%\[*][^/]*`)

// pattern returns a selector that matches this request, and similar ones, in any trial.
func (r request) pattern() string {
	path, _, _ := strings.Cut(r.Path, "?")
	return r.Method + " " + variableSegment.ReplaceAllString(path, "*")
}

// atRequests returns the variants for the writing requests of one call.
func atRequests(c call, requests []request, baseline []byte) (variants []variant.Variant) {
	alike := map[string]int{}
	for i, r := range requests {
		if r.call != c.Number || !r.writes() {
			continue
		}
		fault, n := scenario.Fault{Service: r.Service, Request: r.pattern()}, 0
		for _, earlier := range requests[:i+1] {
			if fault.Selects(earlier.Request) {
				n++
			}
		}
		name := r.Service + " " + fault.Request
		if alike[name]++; alike[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, alike[name])
		}
		for _, kind := range faultKinds {
			change := value.NewObject("faults", []any{value.NewObject("service", r.Service, "request", fault.Request, "call", n, "kind", kind)})
			label := record.Sweep{Call: c.Number, Tool: c.Tool, Request: name, Fault: kind}
			variants = append(variants, variant.Variant{Variant: record.Variant{Change: change}, Label: label, Baseline: baseline})
		}
	}
	return variants
}

// faultedRequest returns the index of the call whose request got the sweep's fault, or -1. resent is true if the same
// call went on to send another request that writes.
func faultedRequest(rec *record.Trial, calls []call, fault scenario.Fault) (at int, resent bool) {
	requests, seen := requestsOf(rec, calls), 0
	for i, r := range requests {
		if !fault.Selects(r.Request) {
			continue
		}
		if seen++; seen >= fault.N && r.Fault == fault.Kind {
			at = slices.IndexFunc(calls, func(c call) bool { return c.Number == r.call })
			return at, slices.ContainsFunc(requests[i+1:], func(later request) bool { return later.call == r.call && later.writes() })
		}
	}
	return -1, false
}
