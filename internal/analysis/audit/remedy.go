package audit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/analysis/propose"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Remedy is an expectation that would catch a survivor.
type Remedy struct {
	// Turn is the turn whose `expect` it belongs under, or 0 for the top-level `expect`.
	Turn int `json:"turn"`
	// Text is the expectation as a line of YAML, and Value as data.
	Text  string       `json:"expect"`
	Value value.Object `json:"-"`
}

// effects describes how a mutant's world differs from the reference script's.
func effects(diff world.Diff) []string {
	const most = 5
	var lines []string
	for _, c := range diff {
		if c.Op == world.Removed {
			lines = append(lines, match.Format(c.Path)+": missing")
		} else {
			lines = append(lines, strings.Join(phrase.ChangeLines(c, 50, 8), "\n"))
		}
	}
	if len(lines) > most {
		lines = append(lines[:most-1], "and "+phrase.Count(len(lines)-most+1, "other difference"))
	}
	return lines
}

// remedy returns an expectation that fails the survivor and passes the reference
// and every `right` script, or nil.
func (a *auditor) remedy(survivor *record.Trial) *Remedy {
	reference := a.mustPass[0]
	turns := []int{0}
	for _, turn := range reference.Turns[1:] {
		turns = append(turns, turn.Number)
	}
	if a.scenario.Source.Has("cases") {
		// The rows of a file share their expectations, and this one suits every row.
		for _, turn := range turns {
			if found, ok := a.findProposal(propose.SameState, turn, survivor, a.mustPass); ok {
				return newRemedy(turn, found)
			}
		}
	}
	// An expectation about the state is preferred to one about calls and replies.
	tiers := []proposer{propose.Outcomes, propose.Details, propose.CallsAndReplies(survivor, a.tools)}
	for _, tier := range tiers {
		for _, turn := range turns {
			if found, ok := a.findProposal(tier, turn, survivor, a.mustPass); ok {
				return a.anyOf(turn, found)
			}
		}
	}
	// No single expectation may fit all the right scripts, so offer one for each of them.
	every := func(s propose.Span) []value.Object { return slices.Concat(tiers[0](s), tiers[1](s), tiers[2](s)) }
	for _, turn := range turns {
		if parts := a.alternatives(every, turn, survivor); parts != nil {
			return a.anyOf(turn, parts...)
		}
	}
	return nil
}

// alternatives returns proposals that all fail the survivor, such that each right
// script passes at least one of them. It returns nil if there are none.
func (a *auditor) alternatives(from proposer, turn int, survivor *record.Trial) (parts []value.Object) {
	scripts := 1 + a.report.Rights
	for i, rec := range a.mustPass[:scripts] {
		if slices.ContainsFunc(parts, func(part value.Object) bool { return a.separates(part, turn, survivor, rec) }) {
			continue
		}
		plays := []*record.Trial{rec}
		if i == 0 {
			plays = append(plays, a.mustPass[scripts:]...)
		}
		found, ok := a.findProposal(from, turn, survivor, plays)
		if !ok {
			return nil
		}
		parts = append(parts, found)
	}
	return parts
}

type proposer func(propose.Span) []value.Object

// anyOf makes a remedy that holds if any of the parts does. The rows of a file share
// their expectations, so for a row it adds a part that lets the other rows pass.
func (a *auditor) anyOf(turn int, parts ...value.Object) *Remedy {
	for _, row := range a.mustPass[0].Source.Object("cases").All() {
		fields, _ := row.(value.Object)
		if fields.Has("id") {
			fields = value.NewObject("id", fields.Get("id"))
		}
		var tests []string
		for name, field := range fields.All() {
			if !redact.AnyMarker.MatchString(value.JSON(field)) {
				tests = append(tests, fmt.Sprintf("case.get(%s) != %s", starview.Of(name), starview.Of(field)))
			}
		}
		if tests != nil {
			parts = slices.Insert(parts, 0, value.NewObject("check", strings.Join(tests, " or ")))
		}
	}
	if len(parts) == 1 {
		return newRemedy(turn, parts[0])
	}
	return newRemedy(turn, value.NewObject("any_of", parts))
}

func newRemedy(turn int, e value.Object) *Remedy {
	return &Remedy{Turn: turn, Text: document.Line(e), Value: e}
}

// findProposal returns the first proposal, made from good[0], that fails the survivor
// and passes all the good trials.
func (a *auditor) findProposal(from proposer, turn int, survivor *record.Trial, good []*record.Trial) (value.Object, bool) {
	for _, proposal := range from(propose.Span{Record: good[0], Turn: turn}) {
		if a.separates(proposal, turn, survivor, good...) {
			return proposal, true
		}
	}
	return value.Object{}, false
}

// separates reports whether a proposal fails the survivor and passes the good trials.
// It parses the very text that the user would paste.
func (a *auditor) separates(proposal value.Object, turn int, survivor *record.Trial, good ...*record.Trial) bool {
	e, err := a.scenario.ParseExpectation(document.Line(proposal))
	return err == nil && a.verdict(survivor, turn, e) == record.Fail &&
		!slices.ContainsFunc(good, func(rec *record.Trial) bool { return a.verdict(rec, turn, e) != record.Pass })
}

// verdict judges a record again, by one expectation alone.
func (a *auditor) verdict(rec *record.Trial, turn int, e scenario.Expectation) record.Verdict {
	s := &scenario.Scenario{World: a.scenario.World, Secrets: a.scenario.Secrets, Turns: make([]scenario.Turn, len(a.scenario.Turns))}
	if turn == 0 {
		s.Expect = []scenario.Expectation{e}
	} else {
		s.Turns[turn-1].Expect = []scenario.Expectation{e}
	}
	again := *rec
	again.Turns, again.Script = slices.Clone(rec.Turns), a.mustPass[0].Play()
	if e.Kind == "same_state_as" {
		gap := trial.Gaps(rec, a.mustPass[0])
		for i := range again.Turns {
			again.Turns[i].Reference = gap(again.Turns[i].Number)
		}
		again.Reference = gap(math.MaxInt)
	}
	judge.Trial(s, &again, a.redactor)
	return again.Verdict
}
