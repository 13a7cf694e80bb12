// Package audit tests a scenario: its reference script must pass, and wrong
// agents, most of them derived from that script, must not. It uses no model.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Watcher is told how far an audit has come. Its methods are called concurrently.
type Watcher interface {
	// Playing says that the nth trial of a scenario's audit begins.
	Playing(scenario string, n int, name string)
	// Audited says that a scenario is done.
	Audited()
}

// All audits scenarios, with at most jobs trials under way at once, and returns the reports
// in the same order. The watcher may be nil. The only error is the context's.
func All(ctx context.Context, scenarios []*scenario.Scenario, jobs int, watcher Watcher) ([]*Report, error) {
	reports := make([]*Report, len(scenarios))
	var group errgroup.Group
	slots := semaphore.NewWeighted(int64(jobs))
	for i, s := range scenarios {
		if err := slots.Acquire(ctx, 1); err != nil {
			return nil, cmp.Or(group.Wait(), err)
		}
		group.Go(func() (err error) {
			defer slots.Release(1)
			if reports[i], err = watched(ctx, s, slots, watcher); watcher != nil {
				watcher.Audited()
			}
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
	watcher  Watcher
	// slots bound the trials that are under way in all scenarios. The auditor holds one of them.
	slots *semaphore.Weighted
	// plays counts the trials so far.
	plays atomic.Int64
	// tools are the world's tools, as seen in the trial of the reference script.
	tools []world.Tool
	// mustPass holds the plays of the reference script and of the `right` scripts, in that
	// order. If there are survivors, a second play of the reference script comes last.
	mustPass []*record.Trial
	// tried names every mutant that was played, even if the report leaves it out.
	tried     []string
	survivors []survivor
	// broken has the expectations that some mutant broke.
	broken map[checkID]bool
}

// One audits a scenario, one trial at a time. The only error is the context's.
func One(ctx context.Context, s *scenario.Scenario) (*Report, error) {
	return watched(ctx, s, semaphore.NewWeighted(0), nil)
}

func watched(ctx context.Context, s *scenario.Scenario, slots *semaphore.Weighted, watcher Watcher) (*Report, error) {
	a := &auditor{
		report:   &Report{Scenario: s.ID, File: s.File, Survivors: []string{}, Results: []Result{}},
		redactor: redact.New(s.Secrets...), broken: map[checkID]bool{}, slots: slots, watcher: watcher,
	}
	a.scenario = s.WithoutRubrics()
	a.report.Rubrics = len(s.Expectations()) - len(a.scenario.Expectations())
	a.plan = run.Plan(a.scenario)
	a.plan.AllFiles = true
	if err := a.audit(ctx); err != nil {
		return nil, err
	}
	if a.report.Flaws != nil {
		// One flaw makes the scenario unsound, even if something else could not be decided.
		a.report.Undecided = ""
	}
	a.report.Sound = a.report.Flaws == nil && a.report.Undecided == ""
	return a.report, nil
}

func (a *auditor) flaw(format string, args ...any) {
	a.report.Flaws = append(a.report.Flaws, a.redactor.Text(fmt.Sprintf(format, args...)))
}

// undecided records why the audit cannot decide. Only the first reason is kept.
func (a *auditor) undecided(format string, args ...any) {
	a.report.Undecided = cmp.Or(a.report.Undecided, a.redactor.Text(fmt.Sprintf(format, args...)))
}

func (a *auditor) audit(ctx context.Context) error {
	if err := a.playRightScripts(ctx); err != nil || a.mustPass == nil {
		return err
	}
	a.tools = agents.ToolsOf(a.scenario.World, a.mustPass[0])
	o := newOriginal(a.scenario, a.tools, a.mustPass[0], a.plan.Redactor())
	for _, stage := range []func(*original) []attempt{a.fixed, a.misdeeds, a.alter, a.eager, a.aim} {
		if err := a.playAll(ctx, stage(o)); err != nil {
			return err
		}
	}
	if err := a.assessSurvivors(ctx); err != nil {
		return err
	}
	a.conclude()
	return ctx.Err()
}

// playRightScripts plays the reference script and, if it passes, the `right` scripts.
func (a *auditor) playRightScripts(ctx context.Context) error {
	script := a.scenario.Script()
	if len(slices.Concat(script...)) == 0 {
		a.flaw("It has no script, so nothing shows that it can be passed.")
		return nil
	}
	a.announce("the script")
	reference, err := a.plan.Run(ctx, scripted.Agent{Script: script})
	if err != nil {
		return err
	}
	// If the world itself broke during a call, the script is not at fault.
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
	a.mustPass = []*record.Trial{reference.Whole()}
	for _, right := range a.scenario.Right {
		a.announce("right:" + right.Name)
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
		a.mustPass = append(a.mustPass, rec.Whole())
		a.report.Rights++
	}
	return nil
}
