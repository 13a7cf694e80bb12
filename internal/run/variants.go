package run

import (
	"fmt"
	"maps"
	"slices"

	"github.com/proctor/proctor/internal/run/inject"
	"github.com/proctor/proctor/internal/run/sweep"
	"github.com/proctor/proctor/internal/run/variant"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/record"
)

// kinds has every kind of variant, under the name that runs and records know it by.
var kinds = map[string]variant.Kind{record.VariantSweep: sweep.Kind{}, record.VariantInject: inject.Kind{}, record.VariantFork: variant.Fork{}}

// VariantOutcomes returns the outcomes of every kind, and then the two that any variant can have.
func VariantOutcomes() (all []variant.Outcome) {
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		all = append(all, kinds[name].Outcomes()...)
	}
	return append(all, variant.Outcome{Name: record.SweepNotReached, Verdict: record.Skipped}, variant.Outcome{Name: record.SweepUndecided, Verdict: record.Error})
}

// VariantVerdict returns what a variant with this outcome counts as. That is not the trial's
// own verdict, which may be a pass although a write in it was lost or made twice.
func VariantVerdict(outcome string) record.Verdict {
	for _, o := range VariantOutcomes() {
		if o.Name == outcome {
			return o.Verdict
		}
	}
	return record.Error
}

// VariantSeverity is higher for a worse outcome. Among outcomes with the same verdict it
// follows the order of their kind, so "applied twice" is worse than "gave up".
func VariantSeverity(outcome string) int {
	all := VariantOutcomes()
	return slices.Index([]record.Verdict{record.Skipped, record.Pass, record.Error, record.Fail}, VariantVerdict(outcome))*len(all) +
		slices.IndexFunc(all, func(o variant.Outcome) bool { return o.Name == outcome })
}

// variantsOf returns the variants that the run makes of a passing trial of s.
func (r *Run) variantsOf(s *scenario.Scenario, base *record.Trial) (all []variant.Variant) {
	for _, name := range r.Variants {
		variants, _ := kinds[name].List(s, base)
		for _, v := range variants {
			v.Kind, v.Label.Of = name, base.ID
			all = append(all, v)
		}
	}
	return all
}

// noteGaps writes into a plain trial's record what the run's variants cannot test, and why.
func (r *Run) noteGaps(s *scenario.Scenario, rec *record.Trial) {
	for _, name := range r.Variants {
		var variants []variant.Variant
		whyNone := record.NoPassingTrial
		if rec.Verdict == record.Pass {
			if variants, whyNone = kinds[name].List(s, rec); len(variants) > 0 {
				whyNone = ""
			}
		}
		if name != record.VariantInject {
			rec.NotSwept = whyNone
		} else if rec.NotInjected = whyNone; rec.Verdict == record.Pass {
			rec.ReadsWithoutText = inject.ReadsWithoutText(rec)
		}
	}
}

// passedLate reports whether a passing trial had not passed when its run made the variants. None is made of
// it on a resume either, since a resume has the expectations that the trial did not meet.
func passedLate(t record.Summary) bool {
	return t.NotSwept == record.NoPassingTrial || t.NotInjected == record.NoPassingTrial
}

// announce reports to Planting how many trials with a planted instruction are about to start.
func (r *Run) announce(variants []Task) {
	planted := 0
	for _, t := range variants {
		if t.Variant.Kind == record.VariantInject && t.Variant.Refusal == "" {
			planted++
		}
	}
	if planted > 0 && r.Planting != nil {
		r.Planting(planted)
	}
}

// Vary returns the plan for a variant of the original plan's trials. The zero
// Variant changes nothing.
func Vary(original *trial.Plan, v record.Variant) (*trial.Plan, error) {
	if v.Kind == "" {
		return original, nil
	}
	kind, known := kinds[v.Kind]
	if !known {
		return nil, fmt.Errorf("this version of Proctor knows no variant of the kind %q; upgrade Proctor", v.Kind)
	}
	return original.Changed(kind.Apply(original.Scenario(), v.Change)), nil
}
