package why

import (
	"math/rand/v2"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

// searchMadeUp searches a trial of 10 steps within 500 requests. A fork passes at one
// rate if it keeps fewer replies than step, and at another if it does not.
func searchMadeUp(random *rand.Rand, step int, before, after float64) (f Finding, requests int) {
	const steps, budget = 10, 500
	f, _ = Search(steps, func(keep int) (bool, error) {
		// A fork may wander, and take a step or two more than the trial did.
		needs := steps - keep + random.IntN(3)
		if requests+needs > budget {
			return false, errBudget
		}
		requests += needs
		if keep < step {
			return random.Float64() < before, nil
		}
		return random.Float64() < after, nil
	})
	return f, requests
}

func TestTheDecisiveStepIsFoundOrNoneIsNamed(t *testing.T) {
	testenv.SkipIfShort(t, "it runs 1,500 searches")
	const cases = 500
	for _, c := range []struct {
		// Forks pass at a rate between least and most before the step, and at up to 5% after it.
		least, most             float64
		leastRight, mostAverage int
	}{{0.3, 0.9, cases * 95 / 100, 250}, {0.2, 0.2, cases * 20 / 100, 500}, {0.05, 0.2, cases * 5 / 100, 500}} {
		right, wrong, spent := 0, 0, 0
		for seed := range uint64(cases) {
			random := rand.New(rand.NewPCG(seed, 1))
			step := 1 + random.IntN(10)
			f, requests := searchMadeUp(random, step, c.least+(c.most-c.least)*random.Float64(), 0.05*random.Float64())
			if spent += requests; f.Step == step {
				right++
			} else if f.Step != 0 {
				wrong++
			}
		}
		t.Logf("at %g to %g: %d right and %d wrong of %d, with %d requests on average", c.least, c.most, right, wrong, cases, spent/cases)
		if right < c.leastRight || wrong > cases*2/100 || spent/cases > c.mostAverage {
			t.Fail()
		}
	}
}

func TestNoStepIsNamedForAModelThatAlwaysFails(t *testing.T) {
	if f, _ := searchMadeUp(rand.New(rand.NewPCG(1, 2)), 0, 0, 0); f.Step != 0 || !f.AlwaysFails {
		t.Errorf("got %+v", f)
	}
}

func TestThinEvidenceNamesNoStep(t *testing.T) {
	forks := 0
	f, err := Search(10, func(keep int) (bool, error) {
		if forks++; forks > 5 {
			return false, errBudget
		}
		return keep < 4, nil
	})
	if f.Step != 0 || f.AlwaysFails || err == nil || sum(f.Forks).Of != 5 {
		t.Errorf("got %+v, %v", f, err)
	}
}
