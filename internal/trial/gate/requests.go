package gate

import (
	"time"

	"github.com/proctor/proctor/record"
)

// This file records the HTTP requests that a world's programs send, and aims faults at them.

// An interceptor is a world that proxies the requests from its programs to their services.
type interceptor interface {
	// Intercept makes the world call strike for each request, which returns the kind of fault to
	// inject, or "". An injected timeout delays a request by at most maxHold.
	Intercept(strike func(record.Request) string, maxHold time.Duration)
	// TakeRequests returns the requests that have come since it was last called.
	TakeRequests() []record.Request
}

// requestSize is the fixed overhead, in bytes, that is counted for each recorded request.
const requestSize = 256

func (g *Gate) intercept() {
	if w, ok := g.world.(interceptor); ok {
		// The delay is kept short, so that an injected timeout does not use up the agent's time.
		w.Intercept(g.strikeRequest, g.scenario.Limits.Time/10)
	}
}

// strikeRequest returns the kind of fault to inject into a request, or "". It must not take
// g.mu, which is held during the call that sends the request.
func (g *Gate) strikeRequest(r record.Request) (kind string) {
	g.requestFaults.Lock()
	defer g.requestFaults.Unlock()
	for i := range g.faults.armed {
		a := &g.faults.armed[i]
		if !a.Selects(r) {
			continue
		}
		if a.seen++; kind == "" && a.seen >= a.N && a.struck < a.Times {
			a.struck++
			kind = a.Kind
		}
	}
	return kind
}

func (g *Gate) takeRequests() []record.Request {
	w, ok := g.world.(interceptor)
	if !ok {
		return nil
	}
	requests := w.TakeRequests()
	for _, r := range requests {
		g.traffic += requestSize + len(r.Path) + measure(r.Body).Size + measure(r.Reply).Size
	}
	return requests
}

// recordIdleRequests records the requests that were sent while no call was open.
func (g *Gate) recordIdleRequests() {
	g.appendDrift(record.Event{Kind: record.KindDrift, Requests: g.takeRequests()})
}

// appendDrift records a drift, unless nothing happened.
func (g *Gate) appendDrift(e record.Event) {
	if len(e.Diff)+len(e.Ledger)+len(e.Requests) > 0 {
		g.append(e)
	}
}
