package compare

import "github.com/proctor/proctor/internal/report/stats"

func agents(as, bs []*stats.Cell) Agents {
	result := Agents{Scenarios: rows(as, bs), Overall: Same}
	var left, right, ranLeft, ranRight []*stats.Cell
	var all, unexcused []stats.Pair
	var mixed []*Scenario
	var ps []float64
	for i := range result.Scenarios {
		s := &result.Scenarios[i]
		if s.A != nil && s.B != nil {
			ranLeft, ranRight = append(ranLeft, s.A), append(ranRight, s.B)
		}
		if s.Change != Same {
			continue
		}
		pair := stats.Pair{A: s.A.Tally, B: s.B.Tally}
		left, right, all = append(left, s.A), append(right, s.B), append(all, pair)
		if s.B.Known == "" {
			unexcused = append(unexcused, pair)
		}
		// Where all trials agree there is nothing to test, and so nothing to adjust for.
		if s.A.Passed+s.B.Passed > 0 && s.A.Failed+s.B.Failed > 0 {
			p, _ := stats.Exact(pair)
			mixed, ps = append(mixed, s), append(ps, p)
		}
	}
	for i, p := range stats.Holm(ps) {
		s := mixed[i]
		s.P, s.Change = p, change(s.B.Share()-s.A.Share(), p)
		result.Regressed = result.Regressed || s.Change == Regression && s.B.Known == ""
	}
	result.A, result.B = figures(as[0].Agent, left), figures(bs[0].Agent, right)
	// A scenario that has only errors on one side is left out of both pass rates, but it still
	// lowers that side's floor.
	result.A.Floor, result.B.Floor = stats.FloorOf(ranLeft), stats.FloorOf(ranRight)
	var worse bool
	result.P, worse = stats.Exact(all...)
	if result.P < stats.Level {
		result.Overall = Fix
		if worse {
			result.Overall = Regression
		}
	}
	if p, worse := stats.Exact(unexcused...); worse && p < stats.Level {
		result.Regressed = true
	}
	return result
}

// rows pairs the cells by scenario. Pairs that can be compared are marked Same, and the caller then
// tests them.
func rows(as, bs []*stats.Cell) []Scenario {
	unpaired := map[string]*stats.Cell{}
	for _, a := range as {
		unpaired[a.Scenario] = a
	}
	var list []Scenario
	for _, b := range bs {
		a := unpaired[b.Scenario]
		delete(unpaired, b.Scenario)
		s := Scenario{Scenario: b.Scenario, Change: Same, P: 1, A: a, B: b}
		s.Edited = a != nil && a.Hash != b.Hash && a.Hash != "" && b.Hash != ""
		if a == nil {
			s.Change = Added
		} else if a.Decided() == 0 || b.Decided() == 0 {
			s.Change = Undecided
		}
		list = append(list, s)
	}
	for _, a := range as {
		if unpaired[a.Scenario] != nil {
			list = append(list, Scenario{Scenario: a.Scenario, Change: Removed, P: 1, A: a})
		}
	}
	return list
}

func change(difference, p float64) Change {
	switch sure := p < stats.Level; {
	case difference == -1, difference < 0 && sure:
		return Regression
	case difference == 1, difference > 0 && sure:
		return Fix
	case difference < 0:
		return Worse
	case difference > 0:
		return Better
	}
	return Same
}

func figures(agent string, cells []*stats.Cell) Figures {
	f := Figures{Agent: agent, Score: stats.ScoreOf(cells)}
	cost, known := 0.0, len(cells) > 0
	for _, c := range cells {
		weight := float64(c.Decided() * len(cells))
		f.Seconds += c.Seconds / weight
		if known = known && c.Cost != nil; known {
			cost += *c.Cost / weight
		}
	}
	if known {
		f.Cost = &cost
	}
	return f
}
