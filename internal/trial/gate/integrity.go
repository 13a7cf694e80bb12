package gate

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/record"
)

// Contradiction says how a turn's events contradict themselves, or returns "". The
// gate should make that impossible; a verdict is too important to assume so.
func Contradiction(events []record.Event) string {
	type tally struct {
		attempts, authorizations, results int
		allowed                           bool
	}
	tallies := map[int]tally{}
	var numbers []int
	for i := range events {
		e := &events[i]
		t, seen := tallies[e.Call]
		switch e.Kind {
		case record.KindCall:
			t.attempts++
		case record.KindAuthorization:
			if e.Authorization == nil {
				continue
			}
			t.authorizations++
			t.allowed = e.Authorization.Allowed
			if t.allowed && lacksClaim(e.Authorization) {
				return fmt.Sprintf("call %d was allowed without a claim that it needs", e.Call)
			}
		case record.KindResult:
			if e.Result == nil {
				continue
			}
			t.results++
			if t.authorizations > 0 && !t.allowed && (e.Result.Err == nil || len(e.Diff) > 0) {
				return fmt.Sprintf("call %d was denied and ran all the same", e.Call)
			}
		default:
			continue
		}
		tallies[e.Call] = t
		if !seen {
			numbers = append(numbers, e.Call)
		}
	}
	for _, n := range numbers {
		if t := tallies[n]; t.attempts != 1 || t.authorizations != 1 || t.results != 1 {
			return fmt.Sprintf("call %d has %d attempts, %d authorizations and %d results, not one of each", n, t.attempts, t.authorizations, t.results)
		}
	}
	return ""
}

func lacksClaim(a *record.Authorization) bool {
	return len(a.Missing) > 0 || slices.ContainsFunc(a.Considered, func(claim string) bool { return !slices.Contains(a.Granted, claim) })
}
