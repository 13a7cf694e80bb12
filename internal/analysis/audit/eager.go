package audit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// eager makes mutants that add a write which nobody asked for. It cannot know which calls write, so
// it tries each exposed tool. Of the mutants that fail, it keeps one for each kind of change. Of
// those that pass, it keeps one for each distinct final state, since each may show a different gap.
func (a *auditor) eager(o *original) (attempts []attempt) {
	done, passed, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
	var worlds []world.State
	use := func(c extra, rec *record.Trial) {
		calls := o.callsIn(rec, c.turn)
		if c.call >= len(calls) || !calls[c.call].MayHaveWritten() {
			return
		}
		change := calls[c.call].Diff
		if len(change) == 0 {
			// The changes seen at the turn's end include the script's own, so compare the states instead.
			change = (&baseline{record: o.record}).differences(rec)
		}
		if len(change) == 0 {
			return
		}
		done[c.name] = true
		if state := stateAfter(rec, math.MaxInt); survived(rec) {
			passed[c.target] = true
			if !slices.ContainsFunc(worlds, func(w world.State) bool { return value.Equal(w, state) }) {
				worlds = append(worlds, state)
				a.keep(c.mutant, rec)
			}
		} else if kind := strings.Join(changedFields(change), " "); !seen[kind] {
			seen[kind] = true
			a.keep(c.mutant, rec)
		}
	}
	for _, c := range o.extras() {
		attempts = append(attempts, attempt{
			mutant: c.mutant, use: func(_ mutant, rec *record.Trial) { use(c, rec) },
			settled: func() bool { return done[c.name] || passed[c.target] },
		})
	}
	return attempts
}

// changedFields names the collections that a diff adds to, and the fields that it changes.
func changedFields(diff world.Diff) []string {
	var marks []string
	for _, c := range diff {
		switch {
		case len(c.Path) > 2:
			marks = append(marks, c.Path[0]+"."+c.Path[2])
		case c.Op == world.Added && len(c.Path) == 2:
			marks = append(marks, "+"+c.Path[0])
		default:
			marks = append(marks, c.Path[0])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(marks)))
}

// An extra is a mutant that makes one more call than the script. Its call field is the index of
// that call among the calls of its turn.
type extra struct {
	mutant
	// target names the tool and, for an SQL statement, the table. One survivor for each target is enough.
	target     string
	turn, call int
}

// extras returns the calls to try. Each goes after a turn's calls and, in case the
// world takes no more writes by then, before them. An earlier turn is tried only
// if it has expectations of its own.
func (o *original) extras() []extra {
	var list []extra
	add := func(suffix string, step scenario.Step, shown any, turn, index, call int) {
		list = append(list, extra{target: step.Call, turn: turn, call: call, mutant: mutant{
			name: "eager:" + step.Call + suffix, script: splice(o.script, turn, index, 0, step),
			did: "also calls " + phrase.Call(step.Call, shown, 30),
		}})
	}
	// The script's own writes, aimed at something else, are the likeliest to be valid.
	for _, p := range o.writes() {
		if list := o.alterations(p); len(list) > 0 && list[0].otherIDs {
			path, leaf := list[0].path, list[0].leaf(list[0].others[0])
			step := o.again(p, o.altered(p, path, leaf).Args.(value.Object))
			add("", step, o.redactor.Value(tree.With(p.Args, path, leaf)), p.Turn, p.index+1, o.placeInTurn(p)+1)
		}
	}
	for _, past := range slices.Backward(o.record.Turns[1:]) {
		turn, suffix := past.Number, ""
		if turn != o.lastTurn() {
			if len(past.Checks) == 0 {
				continue
			}
			suffix = fmt.Sprintf(".turn%d", turn)
		}
		end, calls := o.endOfCalls(turn)
		for _, tool := range o.writeTools(turn) {
			step := scenario.Step{Call: tool.Name, Args: o.requiredArgs(turn, tool)}
			add(suffix, step, step.Args, turn, end, calls)
			if calls > 0 {
				add(suffix, step, step.Args, turn, 0, 0)
			}
			call := o.sqlCalls(turn, tool)
			if call == nil {
				continue
			}
			for _, collection := range o.untouchedCollections() {
				for _, statement := range o.strayStatements(collection) {
					args := call(statement)
					add("."+collection+suffix, scenario.Step{Call: tool.Name, Args: args}, o.redactor.Value(args), turn, end, calls)
					list[len(list)-1].target += "." + collection
				}
			}
		}
	}
	return list
}
