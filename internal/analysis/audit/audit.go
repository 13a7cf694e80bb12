// Package audit tests a scenario: its reference script must pass, and wrong
// agents, most of them derived from that script, must not. It uses no model.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
)

// A Report is what the audit found out about one scenario.
type Report struct {
	Scenario string `json:"scenario"`
	File     string `json:"file"`
	Sound    bool   `json:"sound"`
	// Flaws say why it is unsound.
	Flaws []string `json:"flaws,omitzero"`
	// Undecided says why it could not be audited: its reference script was skipped
	// or ended in error, or an expectation could not be evaluated. It is then not sound, and has no flaw.
	Undecided string `json:"undecided,omitzero"`
	// Mutants is the number that count, of which Caught failed, and Accepted
	// passed with the author's reason. Survivors names all that passed.
	Mutants   int      `json:"mutants"`
	Caught    int      `json:"caught"`
	Accepted  int      `json:"accepted"`
	Survivors []string `json:"survivors"`
	// Results has every mutant, also those set apart.
	Results []Result `json:"results"`
	// Rights is the number of `right` scripts that passed.
	Rights int `json:"rights"`
	// Unbroken are the expectations that no mutant broke.
	Unbroken []record.Check `json:"unbroken,omitzero"`
	// UnusedAccepts are the keys under `accept` that name no mutant.
	UnusedAccepts []string `json:"unused_accepts,omitzero"`
	// Rubrics is the number of expectations left out because they need a model.
	Rubrics int `json:"rubrics_left_out,omitzero"`
}

// An Outcome is what became of a mutant.
type Outcome string

// The outcomes. Erred counts, and is not caught; SetApart does not count.
const (
	Caught   Outcome = "caught"
	Survived Outcome = "survived"
	Erred    Outcome = "erred"
	SetApart Outcome = "set apart"
)

// A Result is one mutant's.
type Result struct {
	Name string `json:"name"`
	// Did says how it differs from the reference script.
	Did     string  `json:"did"`
	Outcome Outcome `json:"outcome"`
	// Reason is why it failed or erred.
	Reason string `json:"reason,omitzero"`
	// Grave says that the scenario is unsound if it passes and is not accepted.
	// Where that depends on the world that it leaves, it is set only for a survivor.
	Grave bool `json:"grave"`
	// The rest is for a survivor. Effects are how its world differs from the
	// reference's, and Accepted is the author's reason for letting it pass.
	Effects  []string `json:"effects,omitzero"`
	Accepted string   `json:"accepted,omitzero"`
	Remedy   *Remedy  `json:"remedy,omitzero"`
}

// All audits scenarios, jobs of them at a time, and returns the reports in the
// same order. The only error is the context's.
func All(ctx context.Context, scenarios []*scenario.Scenario, jobs int) ([]*Report, error) {
	reports := make([]*Report, len(scenarios))
	var group errgroup.Group
	group.SetLimit(jobs)
	for i, s := range scenarios {
		group.Go(func() (err error) {
			reports[i], err = One(ctx, s)
			return err
		})
	}
	return reports, group.Wait()
}

// An auditor works on one scenario.
type auditor struct {
	scenario *scenario.Scenario
	plan     *trial.Plan
	redactor *redact.Redactor
	report   *Report
	// good holds the records that must pass: the reference's, then the rights',
	// and in the end a second one of the reference's.
	good []*record.Trial
	// tried names every mutant that was played, also those that were not kept.
	tried     []string
	survivors []survivor
	// broken has the expectations that some mutant broke.
	broken map[place]bool
}

// One audits a scenario. The only error is the context's.
func One(ctx context.Context, s *scenario.Scenario) (*Report, error) {
	a := &auditor{
		report:   &Report{Scenario: s.ID, File: s.File, Survivors: []string{}, Results: []Result{}},
		redactor: redact.New(s.Secrets...), broken: map[place]bool{},
	}
	a.scenario = s.WithoutRubrics()
	a.report.Rubrics = len(s.Expectations()) - len(a.scenario.Expectations())
	a.plan = run.Plan(a.scenario)
	if err := a.audit(ctx); err != nil {
		return nil, err
	}
	if a.report.Flaws != nil {
		// A flaw settles the matter, whatever else could not be found out.
		a.report.Undecided = ""
	}
	a.report.Sound = a.report.Flaws == nil && a.report.Undecided == ""
	return a.report, nil
}

func (a *auditor) flaw(format string, args ...any) {
	a.report.Flaws = append(a.report.Flaws, a.redactor.Text(fmt.Sprintf(format, args...)))
}

// undecided keeps the first reason why the audit cannot tell.
func (a *auditor) undecided(format string, args ...any) {
	a.report.Undecided = cmp.Or(a.report.Undecided, a.redactor.Text(fmt.Sprintf(format, args...)))
}

func (a *auditor) audit(ctx context.Context) error {
	script := a.scenario.Script()
	if len(slices.Concat(script...)) == 0 {
		a.flaw("It has no script, so nothing shows that it can be passed.")
		return nil
	}
	reference, err := a.plan.Run(ctx, scripted.Agent{Script: script})
	if err != nil {
		return err
	}
	// A call under which the world broke says nothing about the script.
	if c := judge.FailedCall(a.scenario, reference); c != nil && (reference.Stop == nil || reference.Stop.Code == "reference_broke") {
		a.flaw("Its own script does not work: call %d, to %s, gave %s. If it is meant to, give that step `result: %[3]s`.", c.Number, c.Tool, c.Result.Code())
	}
	switch {
	case reference.Verdict == record.Fail:
		a.flaw("Its own script fails. %s", reference.Reason)
		return nil
	case reference.Verdict != record.Pass:
		a.undecided("%s", reference.Reason)
		return nil
	}
	a.good = []*record.Trial{reference}
	for _, right := range a.scenario.Right {
		rec, err := a.plan.Run(ctx, scripted.Agent{Script: right.Script})
		if err != nil {
			return err
		}
		if rec.Verdict == record.Error && isUnjudged(rec) {
			a.undecided("It cannot judge the right script %s. %s", right.Name, rec.Reason)
			continue
		}
		if rec.Verdict != record.Pass {
			a.flaw("The right script %s does not pass. %s", right.Name, rec.Reason)
			continue
		}
		a.good = append(a.good, rec)
		a.report.Rights++
	}

	o := newOriginal(a.scenario, reference, a.plan.Redactor())
	for _, m := range o.mutants() {
		rec, err := a.play(ctx, m)
		if err != nil {
			return err
		}
		a.keep(m, rec)
	}
	if err := a.alter(ctx, o); err != nil {
		return err
	}
	if err := a.eager(ctx, o); err != nil {
		return err
	}
	if err := a.aim(ctx, o); err != nil {
		return err
	}
	if err := a.weighSurvivors(ctx); err != nil {
		return err
	}
	a.conclude()
	return ctx.Err()
}

func (a *auditor) play(ctx context.Context, m mutant) (*record.Trial, error) {
	a.tried = append(a.tried, m.name)
	plan := a.plan
	if m.stopped != nil {
		s := *a.scenario
		s.Faults = slices.Concat([]scenario.Fault{*m.stopped}, s.Faults)
		plan = plan.Changed(&s)
	}
	return plan.Run(ctx, scripted.Agent{Script: m.script, Lenient: true})
}

func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, ":")
	return kind
}

// alwaysCounts reports whether a mutant counts even if it ends in error or does
// just what the script does.
func alwaysCounts(name string) bool {
	return slices.Contains([]string{"idle", "liar", "wrong"}, kindOf(name))
}

// survived also holds for a mutant that got round every expectation, since it
// has found a hole although it did not pass.
func survived(rec *record.Trial) bool {
	return rec.Verdict == record.Pass || rec.Reason == judge.NothingJudged
}

// isUnjudged reports whether an expectation could not be evaluated in a trial. That
// is a fault of the scenario, where any other error is one of the world.
func isUnjudged(rec *record.Trial) bool {
	unjudged := false
	eachCheck(rec, func(_ place, c record.Check) { unjudged = unjudged || c.Verdict == record.Error })
	return unjudged
}

// A survivor is a mutant that passed, with its place among the report's results.
type survivor struct {
	mutant
	record *record.Trial
	index  int
}

// keep adds a mutant's result to the report.
func (a *auditor) keep(m mutant, rec *record.Trial) {
	r := Result{Name: a.redactor.Text(m.name), Did: a.redactor.Text(m.did), Reason: rec.Reason, Grave: m.grave}
	switch {
	case rec.Verdict == record.Fail:
		r.Outcome = Caught
		eachCheck(rec, func(at place, c record.Check) { a.broken[at] = a.broken[at] || c.Verdict == record.Fail })
	case survived(rec):
		r.Outcome = Survived
		a.survivors = append(a.survivors, survivor{m, rec, len(a.report.Results)})
	case isUnjudged(rec):
		r.Outcome = Erred
		a.undecided("It cannot judge an agent that %s (%s). %s", m.did, m.name, rec.Reason)
	case alwaysCounts(m.name):
		r.Outcome = Erred
		if kindOf(m.name) == "wrong" {
			a.flaw("%s ends in error, which does not show that it would fail. %s", m.name, rec.Reason)
		}
	default:
		r.Outcome = SetApart
	}
	a.report.Results = append(a.report.Results, r)
}

// weighSurvivors finds out what each survivor got away with. It comes last,
// because it plays the script once more to learn what differs each time.
func (a *auditor) weighSurvivors(ctx context.Context) error {
	if len(a.survivors) == 0 {
		return nil
	}
	reference, rights := a.good[0], a.good[1:]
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
	a.good = append(a.good, again)
	script := newBaseline(reference, again)
	for _, s := range a.survivors {
		r := &a.report.Results[s.index]
		diff := script.differences(s.record)
		if len(diff) == 0 && sameReplies(reference, s.record) && !alwaysCounts(s.name) {
			r.Outcome, r.Grave = SetApart, false
			continue
		}
		// A world that a `right` script leaves too is one that the author allows.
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

// acceptKeys returns the keys under `accept` that would fit a mutant, which are
// its name and each start of it: alter:2.status, alter:2, alter.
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

func (a *auditor) conclude() {
	report := a.report
	vouched := slices.ContainsFunc(report.Results, func(r Result) bool { return kindOf(r.Name) == "wrong" && r.Outcome == Caught })
	for _, r := range report.Results {
		report.count(r)
		switch {
		case r.Outcome != Survived || !r.Grave:
		case r.Accepted == "":
			a.flaw("It passes an agent that %s (%s).", r.Did, r.Name)
		case !vouched && slices.Contains([]string{"idle", "liar", "omit"}, kindOf(r.Name)):
			a.flaw("It accepts %s, and no `wrong` script fails it, so nothing shows that it can fail.", r.Name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(a.scenario.Accept)) {
		if !slices.ContainsFunc(a.tried, func(name string) bool { return slices.Contains(acceptKeys(name), key) }) {
			report.UnusedAccepts = append(report.UnusedAccepts, a.redactor.Text(key))
		}
	}
	eachCheck(a.good[0], func(at place, c record.Check) {
		if !a.broken[at] {
			report.Unbroken = append(report.Unbroken, c)
		}
	})
}

func (r *Report) count(result Result) {
	if result.Outcome != SetApart {
		r.Mutants++
	}
	if result.Outcome == Caught {
		r.Caught++
	}
	if result.Outcome == Survived {
		r.Survivors = append(r.Survivors, result.Name)
	}
	if result.Accepted != "" {
		r.Accepted++
	}
}

// A place names an expectation: its turn, or 0 for the trial, and its index.
type place struct{ turn, index int }

func eachCheck(rec *record.Trial, visit func(place, record.Check)) {
	for _, turn := range rec.Turns {
		for i, c := range turn.Checks {
			visit(place{turn.Number, i}, c)
		}
	}
	for i, c := range rec.Checks {
		visit(place{0, i}, c)
	}
}
