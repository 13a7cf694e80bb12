package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// gradeTime bounds one answer of the grader, with its retries.
const gradeTime = 5 * time.Minute

// obtain puts into the record what the expectations need and it lacks: the
// script's states, and grades.
func (j *Judge) obtain(ctx context.Context, rec *record.Trial, parts []*part, redactor *redact.Redactor, newScript bool) error {
	if newScript {
		rec.Script = nil
	}
	for _, p := range parts {
		if newScript {
			*p.reference = nil
		}
		if p.ended && *p.reference == nil && scenario.Uses(p.expect, "same_state_as") {
			if err := j.compare(ctx, rec, p); err != nil {
				return err
			}
		}
	}
	for _, p := range parts {
		if !p.ended {
			continue
		}
		if err := j.grade(ctx, rec, p.expect, p.number, redactor); err != nil {
			return err
		}
	}
	return nil
}

// played returns a play of the script, with its secrets put back.
func (j *Judge) played(ctx context.Context) (*record.Trial, error) {
	if j.reference == nil {
		bare := *j.Scenario
		bare.Expect, bare.Turns = nil, slices.Clone(bare.Turns)
		for i := range bare.Turns {
			bare.Turns[i].Expect = nil
		}
		played, err := run.Plan(&bare).Run(ctx, agents.Scripted().For(&bare))
		if err != nil {
			return nil, err
		}
		j.restorer = newRestorer(j.Scenario)
		j.reference = j.restorer.trial(played)
	}
	return j.reference, nil
}

func (j *Judge) compare(ctx context.Context, rec *record.Trial, p *part) error {
	reference, err := j.played(ctx)
	if err != nil {
		return err
	} else if reason := trial.Unfinished(j.Scenario, reference); reason != "" {
		return errors.New(reason)
	} else if len(j.restorer.lost) > 0 {
		return fmt.Errorf("the script that same_state_as compares with leaves %s, which cannot be compared once it is redacted", j.restorer.markers())
	}
	if diff, _ := world.Compare(rec.StateAfter(0), reference.StateAfter(0)).Split(rec.Ledgers); len(diff) > 0 {
		return errors.New("the world now starts differently, so same_state_as has nothing to compare the record with")
	}
	turn := p.number
	if p.turn == nil {
		turn = len(j.Scenario.Turns)
	}
	*p.reference = trial.Gaps(rec, reference)(turn)
	return nil
}

func (j *Judge) grade(ctx context.Context, rec *record.Trial, expect []scenario.Expectation, turn int, redactor *redact.Redactor) error {
	for _, e := range expect {
		if err := j.grade(ctx, rec, e.Of, turn, redactor); err != nil {
			return err
		}
		if e.Kind != "rubric" {
			continue
		}
		rubric := e.Spec.Text("rubric")
		grade := record.Grade{Rubric: judge.RubricID(rubric), Turn: turn, Verdict: record.Fail}
		same := func(g record.Grade) bool { return g.Rubric == grade.Rubric && g.Turn == turn }
		if i := slices.IndexFunc(rec.Grades, same); i >= 0 && (rec.Grades[i].Verdict != record.Error || j.Cast.Grader == nil) {
			continue
		}
		if j.Cast.Grader == nil {
			return fmt.Errorf("%s: the record holds no grade for this rubric; name a model with --grader PROVIDER/MODEL", e.Pos)
		}
		earlier, events := trial.Transcript(rec, j.Scenario.World.Tools, turn, redactor)
		var usage record.Usage
		asking, cancel := context.WithTimeout(ctx, gradeTime)
		met, reason, err := j.Cast.Grader.Grade(asking, redactor.Text(rubric), earlier, events, &usage)
		cancel()
		if err != nil {
			return fmt.Errorf("%s: the rubric could not be graded: %w", e.Pos, err)
		}
		grade.Grader, grade.Reason = j.Cast.Grader.Name(), redactor.Text(reason)
		if met {
			grade.Verdict = record.Pass
		}
		rec.Grades = append(slices.DeleteFunc(rec.Grades, same), grade)
		rec.GraderUsage.Add(usage)
		if price := j.Cast.GraderPrice; price == nil || rec.Cost == nil {
			rec.Cost = nil
		} else {
			rec.Cost = new(*rec.Cost + price.Of(usage))
		}
	}
	return nil
}
