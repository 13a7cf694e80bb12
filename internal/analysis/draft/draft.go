// Package draft turns a recorded trial, or a trace from production, into a scenario file.
// What the agent did becomes the script, with expectations proposed from what changed,
// or else a `wrong` script, which the scenario's own expectations must catch.
package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/analysis/propose"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Draft is a drafted scenario file, with the results of trying it out.
type Draft struct {
	Text string
	// Notes are sentences for the author.
	Notes []string
	// Audit is nil for the draft of a wrong script. Uncaught is true if that wrong script does not fail.
	Audit    *audit.Report
	Uncaught bool
}

func (d *Draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

const advice = "The script is what the agent did, and\n# the expectations are what came of it: keep those that every right solution must meet."

// alwaysTrue lets a file load before its expectations are known.
var alwaysTrue = value.NewObject("check", "True")

// maxRounds bounds how often a draft is audited and mended.
const maxRounds = 8

// From drafts a scenario that is to be saved at path. It plays the script, and
// takes the expectations from that play and not from the old record, so that the
// draft passes even if the world has since changed. It then audits the draft and
// mends it until it is sound.
func From(ctx context.Context, loader *scenario.Loader, rec *record.Trial, path string) (*Draft, error) {
	f := &file{
		record: rec, path: path, world: rec.Source.Get("world"), script: &script{}, expect: []any{alwaysTrue},
		comment:  fmt.Sprintf("Drafted from trial %s, whose verdict was %s.", rec.ID, rec.Verdict),
		settings: pick(rec.Source, "title", "cases", "world", "system", "tool_choice", "access"),
	}
	limits := pick(rec.Source.Object("limits"), "steps", "time", "calls")
	if rec.Stop != nil && rec.Stop.Code == "time_limit" {
		limits = limits.Without("time")
	}
	if limits.Len() > 0 {
		f.settings = f.settings.With("limits", limits)
	}
	f.settings = value.Merge(f.settings, pick(rec.Source, "faults"))
	f.addTurns()
	if len(slices.Concat(f.script.steps()...)) == 0 {
		return nil, errors.New("the agent did and said nothing in this trial, so there is no script to draft")
	}
	f.relocate(ctx, loader)
	return f.draftRight(ctx, loader)
}

// settle adds placeholders for generated ids to the script. It returns the scenario and the script's last trial.
func (f *file) settle(ctx context.Context, loader *scenario.Loader) (s *scenario.Scenario, played *record.Trial, err error) {
	played, err = f.script.settle(func() (_ *record.Trial, err error) {
		if s, err = f.load(ctx, loader); err != nil {
			return nil, err
		} else if f.wrong != "" {
			return playWrong(ctx, s, f.wrong)
		}
		return run.Plan(s.WithoutRubrics()).Run(ctx, agents.Scripted().For(s))
	})
	return s, played, err
}

// draftRight uses the script as the reference solution, and proposes expectations.
func (f *file) draftRight(ctx context.Context, loader *scenario.Loader) (*Draft, error) {
	// Only what two plays agree on is expected: a world may keep real times or
	// make random ids.
	var outcomes [2][]value.Object
	var s *scenario.Scenario
	var played *record.Trial
	var err error
	f.expect = []any{alwaysTrue}
	for i := range outcomes {
		if s, played, err = f.settle(ctx, loader); err != nil {
			return nil, err
		}
		if played.Stop == nil {
			outcomes[i] = propose.Outcomes(propose.Span{Record: played.Whole()})
		} else if f.record.Source.Len() > 0 {
			outcomes[i] = propose.Outcomes(propose.Span{Record: f.record.Whole()})
		}
	}
	f.script.expectErrorCodes(played)
	agreed := slices.DeleteFunc(outcomes[0], func(e value.Object) bool {
		return !slices.ContainsFunc(outcomes[1], func(other value.Object) bool { return value.Equal(e, other) })
	})
	// If the world has no observed state, it can be judged only by calls and replies.
	if len(agreed) > 0 && len(s.World.Collections) > 0 {
		f.expect = value.From(agreed).([]any)
	}

	for round := 1; ; round++ {
		s, err := f.load(ctx, loader)
		if err != nil {
			return nil, err
		}
		report, err := audit.One(ctx, s)
		if err != nil {
			return nil, err
		}
		if report.Sound || round == maxRounds || !f.mend(report) {
			text, err := f.text()
			return &Draft{Text: text, Audit: report}, err
		}
	}
}

// mend adds the remedies for the survivors that make the scenario unsound. The remedies
// for other survivors tend to demand certain words, which the author should decide on.
func (f *file) mend(report *audit.Report) (changed bool) {
	for _, r := range report.Results {
		if r.Remedy == nil || !r.Grave {
			continue
		}
		list := f.expect
		if r.Remedy.Turn > 0 {
			list = f.turns[r.Remedy.Turn-1].List("expect")
		}
		if slices.ContainsFunc(list, func(e any) bool { return value.Equal(e, r.Remedy.Value) }) {
			continue
		}
		list, changed = append(list, r.Remedy.Value), true
		if r.Remedy.Turn > 0 {
			f.turns[r.Remedy.Turn-1] = f.turns[r.Remedy.Turn-1].With("expect", list)
		} else {
			f.expect = list
		}
	}
	return changed
}

func (f *file) text() (string, error) {
	body, err := document.YAML(f.value())
	head := "# " + inert.Text(f.comment)
	if f.wrong == "" {
		head += " " + advice
	}
	return head + "\n" + body, err
}

func (f *file) load(ctx context.Context, loader *scenario.Loader) (*scenario.Scenario, error) {
	text, err := f.text()
	if err != nil {
		return nil, err
	}
	s, err := loader.Load(ctx, scenario.Source{Path: f.path, Text: text})
	if err != nil {
		return nil, fmt.Errorf("the draft would not be a valid scenario:\n%v", err) //nolint:errorlint // these are not mistakes in a file of the user's
	}
	return s, nil
}
