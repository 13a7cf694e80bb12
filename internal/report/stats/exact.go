package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/proctor/proctor/record"
)

// Level is the significance level: a difference with a smaller p-value is reported as beyond
// chance.
const Level = 0.05

// A Pair is one scenario's verdicts on two sides.
type Pair struct {
	A, B record.Tally
}

// Exact is a two-sided exact test of whether the sides differ. Its null hypothesis is that each
// scenario's passes are spread at random over the trials of both sides. The p-value is twice the
// smaller tail of the distribution of B's passes, and worse is true if that is the lower tail. With
// one pair this is Fisher's exact test, and with one trial on each side it is McNemar's.
func Exact(pairs ...Pair) (p float64, worse bool) {
	total, seen := distribution{chances: []float64{1}}, 0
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

// A distribution gives the probability of each value of a count, starting at the value first.
type distribution struct {
	first   int
	chances []float64
}

func hypergeometric(p Pair) distribution {
	passed, failed, n := p.A.Passed+p.B.Passed, p.A.Failed+p.B.Failed, p.B.Passed+p.B.Failed
	s := distribution{first: max(0, n-failed)}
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

func (s distribution) plus(t distribution) distribution {
	sum := distribution{s.first + t.first, make([]float64, len(s.chances)+len(t.chances)-1)}
	for i, a := range s.chances {
		for j, b := range t.chances {
			sum.chances[i+j] += a * b
		}
	}
	return sum.trimmed()
}

// trimmed drops the tails that are too small to affect a p-value, so that the distribution's length
// grows only with the square root of the number of trials.
func (s distribution) trimmed() distribution {
	const negligible = 1e-40
	for s.chances[0] < negligible {
		s.first, s.chances = s.first+1, s.chances[1:]
	}
	for s.chances[len(s.chances)-1] < negligible {
		s.chances = s.chances[:len(s.chances)-1]
	}
	return s
}

// Holm adjusts p-values for multiple comparisons by the Holm-Bonferroni method.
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
