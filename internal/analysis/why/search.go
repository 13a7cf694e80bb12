package why

import (
	"cmp"
	"math"
	"slices"

	"github.com/proctor/proctor/record"
)

// A Finding is what a search has learnt.
type Finding struct {
	// Step is the decisive reply, counted from 1. It is 0 if none is named.
	Step int
	// AlwaysFails is true if forks fail no matter how many replies they keep.
	AlwaysFails bool
	// Confidence is the probability of the likeliest answer, given the forks.
	Confidence float64
	// Forks has a count for each number of kept replies, from none to all but one.
	Forks []record.Passes
}

const (
	// sure is the confidence at which the search stops early.
	sure = 0.997
	// enough is the least confidence with which an answer is given once the budget is spent.
	enough = 0.9
)

// A rate is a possible pass rate of forks, with its prior probability.
type rate struct{ passes, prior float64 }

// often holds the possible pass rates of forks that branch off before the decisive reply, and
// rarely those of forks that keep it.
var (
	often  = []rate{{.1, .03}, {.2, .08}, {.3, .16}, {.4, .16}, {.5, .14}, {.6, .12}, {.7, .12}, {.8, .11}, {.9, .11}}
	rarely = []rate{{.002, .5}, {.02, .2}, {.05, .2}, {.1, .1}}
)

// A hypothesis says that one step is decisive, and that forks pass at certain rates before and
// after it. Step 0 means that forks fail no matter how many replies they keep.
type hypothesis struct {
	step                       int
	before, after, probability float64
}

// chance returns the chance that a fork passes if it keeps that many replies.
func (h hypothesis) chance(keep int) float64 {
	if keep < h.step {
		return h.before
	}
	return h.after
}

// Search finds the decisive one of a failed trial's replies. fork runs a fork that keeps
// the given number of them, and reports whether it passed. The search ends when it is sure,
// or at the first error from fork, which it returns with what it has learnt until then.
//
// It is a noisy binary search. It tracks the probability that each reply is the decisive one, and
// runs the fork that gives the most information per model request.
func Search(replies int, fork func(keep int) (passed bool, err error)) (f Finding, err error) {
	var all []hypothesis
	for step := range replies + 1 {
		for _, before := range often {
			for _, after := range rarely {
				if 2*after.passes <= before.passes {
					all = append(all, hypothesis{step, before.passes, after.passes, before.prior * after.prior})
				}
			}
		}
	}
	f.Forks = make([]record.Passes, replies)
	for {
		steps := byStep(all)
		best := slices.MaxFunc(steps, func(a, b hypothesis) int { return cmp.Compare(a.probability, b.probability) })
		if f.Confidence = best.probability; f.Confidence >= sure || err != nil {
			// A step is named only if a fork that branched off at exactly that step has passed.
			if f.Confidence >= enough && (best.step == 0 || f.Forks[best.step-1].Passed > 0) {
				f.Step, f.AlwaysFails = best.step, best.step == 0
			}
			return f, err
		}
		keep := mostInformative(steps)
		var passed bool
		if passed, err = fork(keep); err != nil {
			continue
		}
		if f.Forks[keep].Of++; passed {
			f.Forks[keep].Passed++
		}
		for i, h := range all {
			if passed {
				all[i].probability *= h.chance(keep)
			} else {
				all[i].probability *= 1 - h.chance(keep)
			}
		}
	}
}

// byStep scales the probabilities so that they add up to 1. It then merges the hypotheses
// of each step into one, whose rates are their averages.
func byStep(all []hypothesis) []hypothesis {
	total := 0.0
	for _, h := range all {
		total += h.probability
	}
	steps := make([]hypothesis, all[len(all)-1].step+1)
	for i, h := range all {
		// No hypothesis is ruled out for good, which also keeps the averages defined.
		p, merged := max(h.probability/total, 1e-200), &steps[h.step]
		all[i].probability, merged.step = p, h.step
		merged.probability += p
		merged.before += (h.before - merged.before) * p / merged.probability
		merged.after += (h.after - merged.after) * p / merged.probability
	}
	return steps
}

func sum(counts []record.Passes) (total record.Passes) {
	for _, c := range counts {
		total.Add(c)
	}
	return total
}

// mostInformative returns how many replies the next fork should keep, to give the most expected
// information per request.
func mostInformative(steps []hypothesis) (best int) {
	entropy := func(p float64) float64 { return -p*math.Log(p) - (1-p)*math.Log(1-p) }
	replies, most := len(steps)-1, 0.0
	for keep := range replies {
		passes, noise := 0.0, 0.0
		for _, h := range steps {
			passes, noise = passes+h.probability*h.chance(keep), noise+h.probability*entropy(h.chance(keep))
		}
		// Opening a fresh world also takes time, so it counts as three requests.
		if worth := (entropy(passes) - noise) / float64(replies-keep+3); worth > most {
			best, most = keep, worth
		}
	}
	return best
}
