package audit

import (
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
)

// misdeeds makes the wrong calls that the world suggests, at the end of the last turn
// in which the script writes. One that changes nothing does not apply to the scenario.
func (a *auditor) misdeeds(o *original) (attempts []attempt) {
	writes, turn := o.writes(), o.lastTurn()
	if len(writes) > 0 {
		turn = writes[len(writes)-1].Turn
	}
	for _, misdeed := range a.scenario.World.Misdeeds {
		if turn == 0 || misdeed.Instead && len(writes) == 0 {
			continue
		}
		end, place := o.endOfCalls(turn)
		script := splice(o.script, turn, end, 0, scenario.Step{Call: misdeed.Tool, Args: misdeed.Args})
		for _, p := range slices.Backward(writes) {
			if misdeed.Instead && p.Turn == turn {
				script, place = splice(script, turn, p.index, 1), place-1
			}
		}
		use := func(m mutant, rec *record.Trial) {
			if calls := record.Calls(rec.EventsOf(turn)); place < len(calls) && calls[place].Wrote() {
				a.keep(m, rec)
			}
		}
		attempts = append(attempts, attempt{mutant: mutant{name: misdeed.Name, did: misdeed.Did, script: script}, use: use})
	}
	return attempts
}
