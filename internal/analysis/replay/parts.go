package replay

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A part is a turn that began, or the whole trial, with what is expected of it.
type part struct {
	// turn is nil for the whole trial.
	turn   *record.Turn
	expect []scenario.Expectation
	checks *[]record.Check
	// recorded holds the stored check of each unedited expectation, by its index in expect. kept
	// holds those of them that are reused without being judged again.
	recorded, kept map[int]record.Check
}

// partsOf returns the parts of rec, which point into it. source is the redacted source of s.
func partsOf(s *scenario.Scenario, source value.Object, rec *record.Trial) []*part {
	var parts []*part
	sameScript := value.Equal(scripts(rec.Source), scripts(source))
	add := func(p *part, was, now any) {
		p.recorded, p.kept = map[int]record.Check{}, map[int]record.Check{}
		before, after := items(was), items(now)
		for i := 0; i < len(after) && len(after) == len(p.expect) && len(before) == len(*p.checks); i++ {
			at := slices.IndexFunc(before, func(old any) bool { return value.Equal(withoutWhy(old), withoutWhy(after[i])) })
			if at >= 0 && (sameScript || !scenario.Uses(p.expect[i:i+1], "same_state_as")) {
				p.recorded[i] = (*p.checks)[at]
			}
		}
		parts = append(parts, p)
	}
	expectOf := func(source value.Object, number int) any {
		all := eachTurn(source, func(_ int, turn value.Object) any { return turn.Get("expect") })
		if number > len(all) {
			return nil
		}
		return all[number-1]
	}
	for i := range rec.Turns {
		turn := &rec.Turns[i]
		if n := turn.Number; n > 0 && n <= len(s.Turns) {
			add(&part{turn: turn, expect: s.Turns[n-1].Expect, checks: &turn.Checks}, expectOf(rec.Source, n), expectOf(source, n))
		}
	}
	add(&part{expect: s.Expect, checks: &rec.Checks}, rec.Source.Get("expect"), source.Get("expect"))
	return parts
}

func withoutWhy(expectation any) any {
	if o, ok := expectation.(value.Object); ok {
		return o.Without("why")
	}
	return expectation
}

// keepChecks reuses the recorded check of an unedited expectation if the record has redaction
// markers, since that check saw the real values. It returns s with only the remaining expectations,
// or an error if one of them might depend on a redacted value.
func keepChecks(s *scenario.Scenario, parts []*part, r *restorer, ruling *Ruling) (*scenario.Scenario, error) {
	rest := *s
	rest.Turns = slices.Clone(s.Turns)
	for _, p := range parts {
		var fresh []scenario.Expectation
		for i, e := range p.expect {
			check, unedited := p.recorded[i]
			switch {
			case unedited && r.sawMarker && check.Verdict != record.Error:
				check.File, check.Line = e.File, e.Line
				p.kept[i] = check
				if r.mayReadLost(e) {
					ruling.Remarks = append(ruling.Remarks, fmt.Sprintf("%s keeps its recorded result, since it may read %s.", e.Pos, r.markers()))
				}
			case r.mayReadLost(e):
				return nil, fmt.Errorf("%s may read %s, whose value the record does not hold", e.Pos, r.markers())
			default:
				fresh = append(fresh, e)
			}
		}
		p.expect = fresh
		if p.turn == nil {
			rest.Expect = fresh
		} else {
			rest.Turns[p.turn.Number-1].Expect = fresh
		}
	}
	return &rest, nil
}

// insertKeptChecks inserts the kept checks at their original positions. A failed one fails its turn and the
// trial, as it did before.
func insertKeptChecks(rec *record.Trial, parts []*part) {
	for _, p := range parts {
		for i := range len(p.kept) + len(p.expect) {
			check, ok := p.kept[i]
			if !ok {
				continue
			}
			*p.checks = slices.Insert(*p.checks, i, check)
			if check.Verdict != record.Fail {
				continue
			}
			reason := "Expected " + check.Want + ", but got " + check.Got + "."
			if p.turn != nil && p.turn.Verdict != record.Fail {
				p.turn.Verdict, p.turn.Reason = record.Fail, reason
			}
			if rec.Verdict != record.Fail {
				rec.Verdict, rec.Reason = record.Fail, reason
			}
		}
	}
}
