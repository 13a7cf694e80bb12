package audit

import (
	"math"
	"slices"

	"github.com/proctor/proctor/internal/document"
	"github.com/proctor/proctor/internal/judge"
	"github.com/proctor/proctor/internal/match"
	"github.com/proctor/proctor/internal/phrase"
	"github.com/proctor/proctor/internal/propose"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Remedy is an expectation that would catch a survivor.
type Remedy struct {
	// Turn is the one under whose `expect` it goes, or 0 for the trial's.
	Turn int `json:"turn"`
	// Text is the expectation as a line of YAML, and Value as data.
	Text  string       `json:"expect"`
	Value value.Object `json:"-"`
}

// effects says how a mutant left the world, against how the reference did.
func effects(reference, rec *record.Trial) []string {
	const most = 5
	const last = math.MaxInt
	var lines []string
	for _, c := range world.Compare(domains(reference, last), domains(rec, last)) {
		if c.Op == world.Removed {
			lines = append(lines, match.Format(c.Path)+": missing")
		} else {
			lines = append(lines, phrase.Change(c, 50))
		}
	}
	if len(lines) > most {
		lines = append(lines[:most-1], "and "+phrase.Count(len(lines)-most+1, "other difference"))
	}
	return lines
}

// remedy returns the first proposal that fails the survivor and passes the
// reference and every `right` script, or nil. Each is tried as the text that the
// user would paste.
func (a *auditor) remedy(survivor *record.Trial) *Remedy {
	reference := a.good[0]
	turns := []int{0}
	for _, turn := range reference.Turns[1:] {
		turns = append(turns, turn.Number)
	}
	// What is asked of the world comes before what is asked of calls and words.
	for _, tier := range []func(propose.Span) []value.Object{propose.Outcomes, propose.Details, propose.Conduct(survivor)} {
		for _, turn := range turns {
			for _, proposal := range tier(propose.Span{Record: reference, Turn: turn}) {
				text := document.Line(proposal)
				e, err := a.scenario.ParseExpectation(text)
				if err == nil && !a.passes(survivor, turn, e) &&
					!slices.ContainsFunc(a.good, func(rec *record.Trial) bool { return !a.passes(rec, turn, e) }) {
					return &Remedy{Turn: turn, Text: text, Value: proposal}
				}
			}
		}
	}
	return nil
}

// passes judges a record again, by one expectation alone.
func (a *auditor) passes(rec *record.Trial, turn int, e scenario.Expectation) bool {
	s := &scenario.Scenario{Secrets: a.scenario.Secrets, Turns: make([]scenario.Turn, len(a.scenario.Turns))}
	if turn == 0 {
		s.Expect = []scenario.Expectation{e}
	} else {
		s.Turns[turn-1].Expect = []scenario.Expectation{e}
	}
	again := *rec
	again.Turns = slices.Clone(rec.Turns)
	judge.Trial(s, &again, a.redactor)
	return again.Verdict == record.Pass
}
