package audit_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestOneScenarioUsesAllJobsAndGivesTheSameReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var opened, opening, most int
		slow := func(shared bool) *scenario.Scenario {
			s := toy.Load(t, `
turns: [{user: Go., script: [{call: put, args: {id: b, size: 4, colour: red}}, {call: remove, args: {id: a}}, say: Done.]}]
expect: [{state: notes.b.size, equals: 4}, never: publish, check: len(replies) < 9, reply: {contains: Done}]`)
			open := s.World.Open
			s.World.Open = func(ctx context.Context) (world.World, error) {
				mu.Lock()
				opened, opening = opened+1, opening+1
				most = max(most, opening)
				// The clock is fake. Uneven waits make the trials end out of order.
				wait := time.Duration(5-opened%5) * time.Millisecond
				mu.Unlock()
				time.Sleep(wait)
				mu.Lock()
				defer mu.Unlock()
				opening--
				return open(ctx)
			}
			if shared {
				s.World.Reserve = func(context.Context) (func(), error) { return func() {}, nil }
			}
			return s
		}
		audited := func(jobs, want int, scenarios ...*scenario.Scenario) *audit.Report {
			most = 0
			reports, err := audit.All(t.Context(), scenarios, jobs, nil)
			if err != nil || most != want {
				t.Fatalf("%d scenarios with %d jobs had %d trials at once, want %d: %v", len(scenarios), jobs, most, want, err)
			}
			return reports[0]
		}
		alone := audited(1, 1, slow(false))
		audited(4, 1, slow(true))
		for _, report := range []*audit.Report{audited(4, 4, slow(false)), audited(3, 3, slow(false), slow(false))} {
			if diff := cmp.Diff(alone, report, cmp.Transformer("JSON", value.Object.String)); diff != "" {
				t.Error(diff)
			}
		}
	})
}
