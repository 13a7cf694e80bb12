package view

import (
	"slices"

	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/viewer/api"
)

// Has reports whether the run has a trial of the scenario.
func (r *Run) Has(scenario string) bool { return slices.Contains(r.scenarios, scenario) }

// History returns how a scenario did in each of the runs, which must all have it.
func History(scenario string, runs []*Run) (h api.History) {
	for _, r := range runs {
		for _, agent := range r.head.Agents {
			if r.cells[[2]string{scenario, agent}] != nil && !slices.Contains(h.Agents, agent) {
				h.Agents = append(h.Agents, agent)
			}
		}
	}
	hash := ""
	for _, r := range runs {
		v := api.HistoryRun{Head: r.head}
		for _, agent := range h.Agents {
			cells := slices.DeleteFunc(slices.Clone(r.Cells()), func(c *stats.Cell) bool { return c.Scenario != scenario || c.Agent != agent })
			v.Cells, v.Scores = append(v.Cells, worstFirst(r.cell(scenario, agent))), append(v.Scores, score(agent, stats.ScoreOf(cells)))
			if len(cells) > 0 && cells[0].Hash != "" {
				v.Edited, hash = v.Edited || hash != "" && hash != cells[0].Hash, cells[0].Hash
			}
		}
		h.Runs = append(h.Runs, v)
	}
	return h
}
