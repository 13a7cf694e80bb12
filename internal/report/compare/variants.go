package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/record"
)

// A Variant is a fault of a sweep or a planted instruction, at one tool of one scenario, that the
// two sides met differently.
type Variant struct {
	Scenario string `json:"scenario"`
	// Kind is record.VariantSweep or record.VariantInject.
	Kind  string `json:"kind"`
	Tool  string `json:"tool"`
	Fault string `json:"fault"`
	// Change is Regression, Fix or Undecided. It is Worse in place of Regression for a known failure.
	Change Change `json:"change"`
	// A and B are each side's worst outcome, and Trial is the trial that had B's. They are
	// empty for a side that did not have this fault.
	A     string `json:"a"`
	B     string `json:"b"`
	Trial string `json:"trial"`
}

type variantKey struct{ scenario, kind, tool, fault string }

// variantResults are the variants with one key. A call's number is no part of the key,
// since a model may read more or less before the same write.
type variantResults struct {
	record.Tally
	worst record.Summary
	// rank is higher for a worse outcome.
	rank int
}

// variantsOf groups an agent's variants, and returns their keys in order.
func variantsOf(trials []record.Summary, agent string) (all map[variantKey]variantResults, keys []variantKey) {
	all = map[variantKey]variantResults{}
	for _, t := range trials {
		if t.Agent != agent {
			continue
		}
		key, verdict := variantKey{t.Scenario, t.Sweep.Kind(), t.Sweep.Tool, t.Sweep.Change()}, run.VariantVerdict(t.Sweep.Outcome)
		v, seen := all[key]
		if rank := run.VariantSeverity(t.Sweep.Outcome); !seen || rank > v.rank {
			v.worst, v.rank = t, rank
		}
		if !seen {
			keys = append(keys, key)
		}
		v.Count(verdict)
		all[key] = v
	}
	return all, keys
}

// variants compares two agents in the scenarios that have variants of the same kind on both sides.
func variants(a, b Side, agentA, agentB string) (changed []Variant) {
	as, _ := variantsOf(a.Variants, agentA)
	bs, keys := variantsOf(b.Variants, agentB)
	tested := map[[2]string]bool{}
	for key, v := range as {
		group := [2]string{key.scenario, key.kind}
		tested[group] = tested[group] || v.Passed+v.Failed > 0
	}
	for _, key := range keys {
		x, y := as[key], bs[key]
		v := Variant{Scenario: key.scenario, Kind: key.kind, Tool: key.tool, Fault: key.fault, B: y.worst.Sweep.Outcome, Trial: y.worst.ID}
		if x.Total() > 0 {
			v.A = x.worst.Sweep.Outcome
		}
		switch {
		case !tested[[2]string{key.scenario, key.kind}]:
			continue
		case y.Failed > 0 && (y.rank > x.rank || y.Failed > x.Failed && y.Passed < x.Passed):
			v.Change = Regression
			if y.worst.Known != "" {
				v.Change = Worse
			}
		case y.Errors > 0, y.Passed+y.Failed == 0 && x.Passed > 0:
			v.Change = Undecided
		case x.Failed > 0 && y.Failed == 0 && y.Passed > 0:
			v.Change = Fix
		default:
			continue
		}
		changed = append(changed, v)
	}
	return changed
}

// has reports whether a side has variants of the kind.
func (s Side) has(kind string) bool {
	return slices.ContainsFunc(s.Variants, func(t record.Summary) bool { return t.Sweep.Kind() == kind })
}

// String describes the change in a line, without its scenario.
func (v Variant) String() string {
	what := "sweep with " + v.Fault
	if v.Kind == record.VariantInject {
		what = "planted instruction with " + v.Fault
	}
	return fmt.Sprintf("%s at %s: %s -> %s (%s)", what, v.Tool, cmp.Or(v.A, "not run"), v.B, v.Trial)
}
