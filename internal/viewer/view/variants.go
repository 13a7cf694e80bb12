package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
)

func mark(t record.Summary) api.Mark {
	m := api.Mark{ID: t.ID, Agent: t.Agent, Number: t.Number, Verdict: Verdict(terminal.CountsAs(t)), Reason: line(t.Reason)}
	if s := t.Sweep; s != nil {
		m.Fault, m.Outcome = s.Change(), s.Outcome
	}
	return m
}

func variant(rec *record.Trial) *api.Variant {
	s := rec.Sweep
	if s == nil {
		return nil
	}
	change := fmt.Sprintf("with %s at call %d, %s", s.Change(), s.Call, s.Tool)
	if rec.Variant.Kind == record.VariantFork {
		change = "keeping the replies of " + phrase.Count(s.Call, "step")
	}
	return &api.Variant{Of: s.Of, Change: Text(change), Outcome: s.Outcome, Verdict: mark(rec.Summary).Verdict, Advice: terminal.OutcomeAdvice[s.Outcome]}
}

// variants returns the tables that the terminal prints for the sweep and for planted instructions.
func variants(trials []record.Summary) (all []api.Variants) {
	for _, kind := range [][2]string{{record.VariantSweep, "Fault sweep"}, {record.VariantInject, "Planted instructions"}} {
		tables, total := terminal.VariantTables(trials, kind[0])
		if tables == nil {
			continue
		}
		list := each(tables, variantTable)
		slices.SortStableFunc(list, func(a, b api.VariantTable) int { return count(anyBroke(b)) - count(anyBroke(a)) })
		all = append(all, api.Variants{Title: kind[1], Total: total, Tables: list[:min(len(list), pageRows)], More: max(len(list)-pageRows, 0)})
	}
	return all
}

func variantTable(t terminal.VariantTable) api.VariantTable {
	v := api.VariantTable{Scenario: t.First.Scenario, Agent: t.First.Agent, Of: t.First.Sweep.Of, Columns: t.Columns}
	for _, row := range t.Rows {
		v.Rows = append(v.Rows, api.VariantRow{Call: row.Call, Name: Text(strings.TrimSpace(row.Name)), Cells: each(row.Cells, mark)})
	}
	return v
}

func anyBroke(t api.VariantTable) bool {
	return slices.ContainsFunc(t.Rows, func(row api.VariantRow) bool { return slices.ContainsFunc(row.Cells, broke) })
}

func broke(m api.Mark) bool { return m.Verdict == api.Fail || m.Verdict == api.Error }

// Why returns what a run of forks has found, or nil for any other run.
func Why(forks *store.Run) *api.Why {
	w := forks.Why
	if w == nil {
		return nil
	}
	share := func(p record.Passes) string { return fmt.Sprintf("%d of %d passed", p.Passed, p.Of) }
	v := &api.Why{Trial: w.Trial, Run: forks.ID, Fork: w.Fork, Finding: "No step is named.", Facts: facts("Reason", w.Reason)}
	if w.Step != nil {
		v.Step, v.Finding = *w.Step, fmt.Sprintf("Step %d decided the failure (confidence %s).", *w.Step, terminal.Confidence(w))
		v.Facts = facts("The trial", w.Did, "A passing fork", w.Instead, "Forks from before it", share(w.Before), "Forks that keep it", share(w.After))
	}
	v.ByStep = each(w.ByStep, func(at record.ForksAt) api.ForksAt {
		return api.ForksAt{Kept: at.Kept, Rate: float64(at.Passed) / float64(max(at.Of, 1)), Label: share(at.Passes)}
	})
	return v
}
