package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// Rulings are the results of judging trials again, as `proctor judge` prints them.
type Rulings struct {
	Run string `json:"run"`
	// Tally counts the present verdicts of the selected trials.
	record.Tally
	Changed int `json:"changed"`
	Left    int `json:"not_judged"`
	// Trials lists those whose verdict changed or that could not be judged. Remarks has no duplicates.
	Trials  []Ruling `json:"trials"`
	Remarks []string `json:"remarks,omitzero"`
}

// JudgeAgain applies the present expectations to the trials of a run, or to one trial,
// and stores the new verdicts. The criteria replace those of the run, and so do the gates of
// the roster's file if there is one.
func JudgeAgain(ctx context.Context, f *Finder, id string, roster *agents.Roster, criteria store.Criteria) (*Rulings, error) {
	db, h := f.Store, &Rulings{Trials: []Ruling{}}
	for rec, err := range db.Select(ctx, id) {
		if err != nil {
			return nil, err
		}
		h.Run = rec.Run
		break
	}
	if h.Run == "" {
		return nil, errors.New("the run has no trial to judge")
	}
	if id == store.Last {
		id = h.Run // Another run may start meanwhile.
	}
	// Without the lock, a resume could replace a record after it is read here and before it is written back.
	release, err := db.Lock(ctx, h.Run)
	if err != nil {
		return nil, err
	}
	defer release()
	judges, err := f.judges(ctx, id, roster)
	if err != nil {
		return nil, err
	}
	head, err := db.Head(ctx, h.Run)
	if err != nil {
		return nil, err
	}
	if criteria.Gates = head.Criteria.Gates; roster.File.Exists() {
		var scenarios []*scenario.Scenario
		for entry, err := range db.Summaries(ctx, h.Run) {
			if err != nil {
				return nil, err
			} else if entry.Number == 1 {
				// The present tags count, since a misspelt one may have been corrected.
				if j := judges[entry.Scenario]; j != nil {
					entry.Tags = j.Scenario.Tags
				}
				scenarios = append(scenarios, &scenario.Scenario{ID: entry.Scenario, Tags: entry.Tags})
			}
		}
		if criteria.Gates, err = run.Gates(roster.File, scenarios, f.Loader, f.Targets); err != nil {
			return nil, err
		}
	}
	criteria = run.KeepRate(criteria, head.Criteria)
	settings, _ := run.SettingsOf(head) // Only a run that has settings can say that it had a sweep.
	for rec, err := range db.Select(ctx, id) {
		if err == nil {
			if settings != nil && settings.Sweep && rec.Sweep == nil && rec.Verdict != record.Pass {
				// A record of format 1 does not say so itself.
				rec.NotSwept = record.NoPassingTrial
			}
			err = h.rejudge(ctx, db, judges[rec.Scenario], rec)
		}
		if err != nil {
			return nil, err
		}
	}
	head.Criteria = criteria
	return h, db.UpdateRun(ctx, head)
}

// judges loads every scenario first, so that a mistake in one file changes no
// verdict. A scenario that is gone has no judge.
func (f *Finder) judges(ctx context.Context, id string, roster *agents.Roster) (map[string]*Judge, error) {
	judges := map[string]*Judge{}
	var scenarios []*scenario.Scenario
	for rec, err := range f.Store.Select(ctx, id) {
		if err != nil {
			return nil, err
		}
		if _, seen := judges[rec.Scenario]; seen {
			continue
		}
		s, err := f.Find(ctx, rec)
		judges[rec.Scenario] = nil
		if err == nil {
			scenarios = append(scenarios, s)
		} else if !errors.Is(err, ErrGone) {
			return nil, err
		}
	}
	cast, err := roster.Cast(scenarios, nil)
	if err != nil {
		return nil, err
	}
	for i, b := range scenario.Bundle(scenarios) {
		judges[b.ID] = &Judge{Scenario: scenarios[i], Hash: b.Hash, Cast: cast}
	}
	return judges, nil
}

func (h *Rulings) rejudge(ctx context.Context, db *store.Store, j *Judge, rec *record.Trial) error {
	if rec.Sweep != nil {
		h.remark("The trials of a sweep are not judged again.")
		return nil
	}
	ruling := Ruling{
		Trial: rec.ID, Scenario: rec.Scenario, Agent: rec.Agent, Was: rec.Verdict,
		Reason: "Its scenario was not found. It was in " + rec.File + "; if it has moved, name its file or folder after the run.",
	}
	if j != nil {
		ruling = j.Trial(ctx, rec)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if ruling.Record != nil {
		if err := db.Rejudge(ctx, ruling.Record); err != nil {
			return err
		}
	}
	for _, remark := range ruling.Remarks {
		h.remark(remark)
	}
	ruling.Record, ruling.Remarks = nil, nil
	switch ruling.Now {
	case "":
		h.Count(ruling.Was)
		h.Left, h.Trials = h.Left+1, append(h.Trials, ruling)
	case ruling.Was:
		h.Count(ruling.Was)
	default:
		h.Count(ruling.Now)
		h.Changed, h.Trials = h.Changed+1, append(h.Trials, ruling)
	}
	return nil
}

func (h *Rulings) remark(text string) {
	if !slices.Contains(h.Remarks, text) {
		h.Remarks = append(h.Remarks, text)
	}
}
