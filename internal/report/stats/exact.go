package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/proctor/proctor/record"
)

// Level is the p-value below which a difference is called beyond chance.
const Level = 0.05

// A Pair is one scenario's verdicts on two sides.
type Pair struct {
	A, B record.Tally
}

// Exact tests whether the sides differ. If they do not, each scenario's passes
// fall on its trials at random, whichever side those belong to. It returns twice
// the smaller tail of B's passes under that rule, and whether that is the lower
// tail. For one pair this is Fisher's test, and for one trial a side McNemar's.
func Exact(pairs ...Pair) (p float64, worse bool) {
	total, seen := spread{chances: []float64{1}}, 0
	for _, pair := range pairs {
		total = total.plus(hypergeometric(pair))
		seen += pair.B.Passed
	}
	var below, above float64
	for i, chance := range total.chances {
		if total.first+i <= seen {
			below += chance
		}
		if total.first+i >= seen {
			above += chance
		}
	}
	return min(1, 2*min(below, above)), below < above
}

// A spread is the distribution of a count, from its first likely value on.
type spread struct {
	first   int
	chances []float64
}

func hypergeometric(p Pair) spread {
	passed, failed, n := p.A.Passed+p.B.Passed, p.A.Failed+p.B.Failed, p.B.Passed+p.B.Failed
	s := spread{first: max(0, n-failed)}
	for x := s.first; x <= min(n, passed); x++ {
		s.chances = append(s.chances, math.Exp(logChoose(passed, x)+logChoose(failed, n-x)-logChoose(passed+failed, n)))
	}
	return s.trimmed()
}

func logChoose(n, k int) float64 {
	all, _ := math.Lgamma(float64(n + 1))
	in, _ := math.Lgamma(float64(k + 1))
	out, _ := math.Lgamma(float64(n - k + 1))
	return all - in - out
}

func (s spread) plus(t spread) spread {
	sum := spread{s.first + t.first, make([]float64, len(s.chances)+len(t.chances)-1)}
	for i, a := range s.chances {
		for j, b := range t.chances {
			sum.chances[i+j] += a * b
		}
	}
	return sum.trimmed()
}

// trimmed drops tails that no p-value could show, so that a spread's width grows
// only with the root of the number of trials.
func (s spread) trimmed() spread {
	const negligible = 1e-40
	for s.chances[0] < negligible {
		s.first, s.chances = s.first+1, s.chances[1:]
	}
	for s.chances[len(s.chances)-1] < negligible {
		s.chances = s.chances[:len(s.chances)-1]
	}
	return s
}

// Holm adjusts p-values for having been looked at together.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(ps[i], ps[j]) })
	adjusted, floor := make([]float64, len(ps)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, ps[i]*float64(len(ps)-rank)))
		adjusted[i] = floor
	}
	return adjusted
}
