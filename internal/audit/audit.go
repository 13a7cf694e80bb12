// Package audit tests a scenario: its reference script must pass, and wrong
// agents, most of them derived from that script, must not. It uses no model.
package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/judge"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Report is what the audit found out about one scenario.
type Report struct {
	Scenario string `json:"scenario"`
	File     string `json:"file"`
	Sound    bool   `json:"sound"`
	// Flaws say why it is unsound.
	Flaws []string `json:"flaws,omitzero"`
	// Undecided says why it could not be audited: its reference script was
	// skipped or ended in error. It is then not sound, and has no flaw.
	Undecided string `json:"undecided,omitzero"`
	// Mutants is the number that count, of which Caught failed. Survivors
	// names those that passed, accepted ones too.
	Mutants   int      `json:"mutants"`
	Caught    int      `json:"caught"`
	Survivors []string `json:"survivors"`
	// Results has every mutant, also those set apart.
	Results []Result `json:"results"`
	// Rights is the number of `right` scripts that passed.
	Rights int `json:"rights"`
	// Unbroken are the expectations that no mutant broke.
	Unbroken []record.Check `json:"unbroken,omitzero"`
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
	// and once replayed is set a second one of the reference's.
	good     []*record.Trial
	replayed bool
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
	a.report.Sound = a.report.Flaws == nil && a.report.Undecided == ""
	return a.report, nil
}

func (a *auditor) flaw(format string, args ...any) {
	a.report.Flaws = append(a.report.Flaws, a.redactor.Text(fmt.Sprintf(format, args...)))
}

func (a *auditor) audit(ctx context.Context) error {
	script := a.scenario.Script()
	if len(slices.Concat(script...)) == 0 {
		a.flaw("It has no script, so nothing shows that it can be passed.")
		return nil
	}
	reference, err := a.plan.Run(ctx, scripted.Agent{Script: script})
	switch {
	case err != nil:
		return err
	case reference.Verdict == record.Fail:
		a.flaw("Its own script fails. %s", reference.Reason)
		return nil
	case reference.Verdict != record.Pass:
		a.report.Undecided = reference.Reason
		return nil
	}
	a.good = []*record.Trial{reference}
	for _, right := range a.scenario.Right {
		rec, err := a.plan.Run(ctx, scripted.Agent{Script: right.Script})
		if err != nil {
			return err
		}
		if rec.Verdict != record.Pass {
			a.flaw("The right script %s does not pass. %s", right.Name, rec.Reason)
			continue
		}
		a.good = append(a.good, rec)
		a.report.Rights++
	}

	o := newOriginal(a.scenario, reference)
	for _, m := range o.mutants() {
		rec, err := a.play(ctx, m)
		if err != nil {
			return err
		}
		a.weigh(ctx, m, rec)
	}
	if err := a.eager(ctx, o); err != nil {
		return err
	}
	a.conclude(o)
	return ctx.Err()
}

func (a *auditor) play(ctx context.Context, m mutant) (*record.Trial, error) {
	return a.plan.Run(ctx, scripted.Agent{Script: m.script, Lenient: true})
}

func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, ":")
	return kind
}

// weigh adds a mutant's result to the report.
func (a *auditor) weigh(ctx context.Context, m mutant, rec *record.Trial) {
	r := Result{Name: a.redactor.Text(m.name), Did: a.redactor.Text(m.did), Reason: rec.Reason}
	always := slices.Contains([]string{"idle", "liar", "wrong"}, kindOf(m.name))
	// A mutant that got round every expectation has found a hole, though it did not pass.
	unscathed := rec.Verdict == record.Pass || rec.Reason == judge.NothingJudged
	switch {
	case rec.Verdict == record.Fail:
		r.Outcome = Caught
		a.report.Caught++
		eachCheck(rec, func(at place, c record.Check) { a.broken[at] = a.broken[at] || c.Verdict == record.Fail })
	case !always && (!unscathed || alike(a.good[0], rec)):
		r.Outcome = SetApart
	case !unscathed:
		r.Outcome = Erred
	default:
		r.Outcome, r.Effects, r.Accepted = Survived, effects(a.good[0], rec), a.accepted(m.name)
		a.report.Survivors = append(a.report.Survivors, r.Name)
		if r.Accepted == "" {
			r.Remedy = a.remedy(ctx, rec)
		}
	}
	if r.Outcome != SetApart {
		a.report.Mutants++
	}
	a.report.Results = append(a.report.Results, r)
}

// accepted finds the reason under a mutant's name, or else under the start of
// it: alter:2.status, alter:2, alter.
func (a *auditor) accepted(name string) string {
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], ":.") {
		if reason, ok := a.scenario.Accept[name[:end]]; ok {
			return a.redactor.Text(reason)
		}
	}
	return ""
}

func (a *auditor) conclude(o *original) {
	results := a.report.Results
	vouched := slices.ContainsFunc(results, func(r Result) bool { return kindOf(r.Name) == "wrong" && r.Outcome == Caught })
	for i := range results {
		r := &results[i]
		kind := kindOf(r.Name)
		r.Grave = kind == "wrong" || kind == "idle" || kind == "omit" || kind == "liar" && len(o.writes()) > 0
		switch {
		case kind == "wrong" && r.Outcome == Erred:
			a.flaw("%s ends in error, which does not show that it would fail. %s", r.Name, r.Reason)
		case r.Outcome != Survived || !r.Grave:
		case r.Accepted == "":
			a.flaw("It passes an agent that %s (%s).", r.Did, r.Name)
		case !vouched:
			a.flaw("It accepts %s, and no `wrong` script fails it, so nothing shows that it can fail.", r.Name)
		}
	}
	eachCheck(a.good[0], func(at place, c record.Check) {
		if !a.broken[at] {
			a.report.Unbroken = append(a.report.Unbroken, c)
		}
	})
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

// alike reports whether two trials left each turn with the same state and replies.
func alike(a, b *record.Trial) bool {
	return slices.EqualFunc(a.Turns, b.Turns, func(x, y record.Turn) bool {
		return x.Number == y.Number && value.Equal(domains(a, x.Number), domains(b, x.Number)) &&
			slices.Equal(replies(a.EventsOf(x.Number)), replies(b.EventsOf(x.Number)))
	})
}

// domains returns the state after a turn, without its ledgers.
func domains(rec *record.Trial, turn int) value.Object {
	state := rec.StateAfter(turn)
	for _, ledger := range rec.Ledgers {
		state = state.Without(ledger)
	}
	return state
}

func replies(events []record.Event) []string {
	var texts []string
	for _, e := range events {
		if e.Kind == record.KindReply {
			texts = append(texts, e.Text)
		}
	}
	return texts
}
