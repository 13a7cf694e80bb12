package audit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/proctor/proctor/record"
)

// A survivor is a mutant that passed, with its place among the report's results.
type survivor struct {
	mutant
	record *record.Trial
	index  int
}

// assessSurvivors decides which survivors make the scenario unsound, and finds their remedies.
// It runs after all mutants, because it plays the script once more for [newBaseline].
func (a *auditor) assessSurvivors(ctx context.Context) error {
	if len(a.survivors) == 0 {
		return nil
	}
	reference, rights := a.mustPass[0], a.mustPass[1:]
	again, err := a.play(ctx, mutant{script: a.scenario.Script()})
	if err != nil {
		return err
	}
	switch again.Verdict {
	case record.Pass:
	case record.Fail:
		a.flaw("Its own script passed at first, but failed when it was played again. %s", again.Reason)
		again = reference
	default:
		a.undecided("%s", again.Reason)
		again = reference
	}
	a.mustPass = append(a.mustPass, again)
	script := newBaseline(reference, again)
	for _, s := range a.survivors {
		r := &a.report.Results[s.index]
		diff := script.differences(s.record)
		if len(diff) == 0 && sameReplies(reference, s.record) && !alwaysCounts(s.name) {
			r.Outcome, r.Grave = SetApart, false
			continue
		}
		// The author allows any state that a `right` script leaves.
		allowed := slices.ContainsFunc(rights, func(right *record.Trial) bool {
			return len((&baseline{right, script.unstable, script.randomKeys}).differences(s.record)) == 0
		})
		r.Grave = r.Grave || !s.reworded && !script.onlyInProse(diff) && !allowed
		r.Effects, r.Accepted = effects(diff), a.accepted(s.name)
		if r.Accepted == "" {
			r.Remedy = a.remedy(s.record)
		}
	}
	return nil
}

// acceptKeys returns the keys under `accept` that match a mutant: its name and each prefix of it,
// such as alter:2.status, alter:2 and alter.
func acceptKeys(name string) []string {
	var keys []string
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], ":.") {
		keys = append(keys, name[:end])
	}
	return keys
}

// accepted returns the author's reason for letting a mutant pass, or "".
func (a *auditor) accepted(name string) string {
	for _, key := range acceptKeys(name) {
		if reason, ok := a.scenario.Accept[key]; ok {
			return a.redactor.Text(reason)
		}
	}
	return ""
}

// conclude counts the results, and adds the flaws and notes that follow from them.
func (a *auditor) conclude() {
	report := a.report
	canFail := slices.ContainsFunc(report.Results, func(r Result) bool { return kindOf(r.Name) == "wrong" && r.Outcome == Caught })
	for _, r := range report.Results {
		report.count(r)
		switch {
		case r.Outcome != Survived || !r.Grave:
		case r.Accepted == "":
			a.flaw("It passes an agent that %s (%s).", r.Did, r.Name)
		case !canFail && slices.Contains([]string{"idle", "liar", "omit"}, kindOf(r.Name)):
			a.flaw("It accepts %s, and no `wrong` script fails it, so nothing shows that it can fail.", r.Name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(a.scenario.Accept)) {
		if !slices.ContainsFunc(a.tried, func(name string) bool { return slices.Contains(acceptKeys(name), key) }) {
			report.UnusedAccepts = append(report.UnusedAccepts, a.redactor.Text(key))
		}
	}
	eachCheck(a.mustPass[0], func(at checkID, c record.Check) {
		if !a.broken[at] {
			report.Unbroken = append(report.Unbroken, c)
		}
	})
}
