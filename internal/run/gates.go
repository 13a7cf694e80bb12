package run

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/record"
)

// Prepare is [New] with the gates of the roster's file, which come before any that the request has.
// The targets are where the scenarios were found.
func Prepare(scenarios []*scenario.Scenario, loader *scenario.Loader, targets []string, roster *agents.Roster, q Request) (_ *Run, err error) {
	if roster.Config == "" {
		// From a subfolder of a project, the default would be a built-in suite, whose pass says nothing about the project.
		own := filepath.Join(filepath.Dir(roster.File.Path()), "scenarios")
		if info, err := os.Stat(own); err == nil && info.IsDir() && len(q.Targets) == 0 && len(scenarios) > 0 && scenarios[0].Suite != "" {
			return nil, fmt.Errorf("there is no ./scenarios, but the project has %s; name that folder, or the built-in suite %s", own, scenarios[0].Suite)
		}
		if err := roster.File.CheckGatesOf(scenarios); err != nil {
			return nil, err
		}
	}
	if q.Criteria.Gates, err = Gates(roster.File, scenarios, loader, targets, q.Criteria.Gates...); err != nil {
		return nil, err
	}
	return New(scenarios, roster, q)
}

// Gates returns the gates of a project's file, followed by those of a Go program. A misspelt glob would leave scenarios
// unchecked, so it is an error if a gate matches no scenario or nearly matches a chosen one. A run may have only some
// of the project's scenarios, so those under the targets, the file's folder and the current folder count too.
func Gates(file *agents.Config, chosen []*scenario.Scenario, loader *scenario.Loader, targets []string, own ...record.Gate) (gates []record.Gate, _ error) {
	gates = allGates(file, own)
	names := spelling{globsOf(gates), mayBeMistyped}
	// The usual folder comes before the whole project, which may take long to read.
	places := slices.Compact(slices.Concat(targets, []string{"scenarios", filepath.Dir(file.Path()), "."}))
	var problems document.Problems
	for i, g := range gates {
		err := checkFit(g, chosen, loader.Survey(places))
		if missed := names.nearMiss(g.Only, chosen); err == nil && missed != "" {
			err = fmt.Errorf("the gate leaves out %s; correct the spelling, or if that name is meant, write it in a gate of its own", missed)
		}
		if err != nil && i >= len(file.Gates()) {
			return nil, err
		} else if err != nil {
			problems.Add(file.Gates()[i].At, "%v", err)
		}
	}
	return gates, problems.Err()
}

// checkFit returns an error if one of a gate's globs matches neither a chosen scenario nor any of the others.
func checkFit(g record.Gate, chosen []*scenario.Scenario, others iter.Seq[*scenario.Scenario]) error {
	_, unfit := scenario.Select(chosen, g.Only)
	if len(unfit) == 0 {
		return nil
	}
	all := slices.Clone(chosen)
	for s := range others {
		all = append(all, s)
		if _, unfit = scenario.Select([]*scenario.Scenario{s}, unfit); len(unfit) == 0 {
			return nil
		}
	}
	return fmt.Errorf("no scenario fits the gate on %q; %s", unfit[0], scenario.GlobHint(unfit[0], all))
}

// limitsCost reports whether a gate limits the cost of one of the run's scenarios.
func (r *Run) limitsCost() bool {
	return slices.ContainsFunc(r.Criteria.Gates, func(g record.Gate) bool {
		fitting, _ := scenario.Select(r.Scenarios, g.Only)
		return g.MaxCost > 0 && (len(g.Only) == 0 || len(fitting) > 0)
	})
}

// under returns the agent's results in the scenarios that fit a gate.
func (a *agentResults) under(g record.Gate) []*scenarioResults {
	if len(g.Only) == 0 {
		return a.scenarios
	}
	fits := scenario.Fits(g.Only)
	return slices.DeleteFunc(slices.Clone(a.scenarios), func(s *scenarioResults) bool { return !fits(&scenario.Scenario{ID: s.id, Tags: s.tags}) })
}

// A finding is the result of checking one condition of a gate.
type finding struct {
	verdict record.Verdict
	reason  string
}

// judgeGate gives the verdict of the gate's worst condition. A gate holds only if no trial
// that ended in error, was skipped or is still missing could have broken it.
func judgeGate(g record.Gate, scenarios []*scenarioResults, unfinished bool) (record.Verdict, string) {
	var found []finding
	if unfinished {
		found = append(found, finding{record.Error, "the run is incomplete"})
	}
	if len(scenarios) == 0 {
		found = append(found, finding{record.Skipped, "none of its scenarios is in this run"})
		return found[0].verdict, found[0].reason
	}
	if g.MinPassRate != nil {
		found = append(found, judgeRate(*g.MinPassRate, scenarios))
	}
	if g.MaxCost > 0 {
		found = append(found, judgeLimit("cost", "", g.MaxCost, scenarios, func(s *scenarioResults) peak { return s.cost }))
	}
	if g.MaxSeconds > 0 {
		found = append(found, judgeLimit("time", "s", g.MaxSeconds, scenarios, func(s *scenarioResults) peak { return s.seconds }))
	}
	for _, verdict := range []record.Verdict{record.Fail, record.Error, record.Pass} {
		var reasons []string
		for _, f := range found {
			if f.verdict == verdict {
				reasons = append(reasons, f.reason)
			}
		}
		if reasons != nil {
			return verdict, strings.Join(reasons, "; ")
		}
	}
	return record.Error, "it has no condition that this version of Proctor knows"
}

func judgeRate(least float64, scenarios []*scenarioResults) finding {
	rate, known := passRate(scenarios, decided)
	floor, _ := passRate(scenarios, record.Tally.Total)
	text := fmt.Sprintf("the pass rate is %s, and must be at least %s", phrase.Percent(rate), phrase.Percent(least))
	switch {
	case !known:
		return finding{record.Error, "there is no pass rate, since no trial passed or failed outside the known failures"}
	case !reaches(rate, least):
		var failed []string
		for _, s := range scenarios {
			if s.Failed > 0 {
				failed = append(failed, s.id)
			}
		}
		return finding{record.Fail, text + " (failed: " + phrase.Some(failed, ", ") + ")"}
	case !reaches(floor, least):
		return finding{record.Error, text + ", but it would be " + phrase.Percent(floor) + " if the errors and skips were failures"}
	}
	return finding{record.Pass, text}
}

func judgeLimit(what, unit string, limit float64, scenarios []*scenarioResults, of func(*scenarioResults) peak) finding {
	var all peak
	for _, s := range scenarios {
		p := of(s)
		all.note(p.trial, &p.amount)
		all.unknown = cmp.Or(all.unknown, p.unknown)
	}
	text := fmt.Sprintf("the highest %s is %.6g%s (trial %s), and must be at most %.6[5]g%[3]s", what, all.amount, unit, all.trial, limit)
	switch {
	case !reaches(limit, all.amount):
		return finding{record.Fail, text}
	case all.unknown != "":
		return finding{record.Error, fmt.Sprintf("the full %s of trial %s is not known", what, all.unknown)}
	}
	return finding{record.Pass, text}
}

// A peak is the highest amount among some trials.
type peak struct {
	amount float64
	// trial has that amount, and unknown is the first trial whose amount is not known.
	trial, unknown string
}

func (p *peak) note(trial string, amount *float64) {
	if amount == nil {
		p.unknown = cmp.Or(p.unknown, trial)
	} else if *amount > p.amount || p.trial == "" {
		p.amount, p.trial = *amount, trial
	}
}
