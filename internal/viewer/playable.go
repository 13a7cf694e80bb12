package viewer

import (
	"context"
	"slices"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/viewer/api"
)

// playable finds a scenario in order to play it. If the scenario was listed without its world's
// tools, it is loaded again with them.
func (c *catalog) playable(ctx context.Context, id string) (*entry, error) {
	listed, err := c.find(ctx, id)
	if err != nil || listed.scenario.World.ToolsErr == nil {
		return listed, err
	}
	scenarios, err := c.config.fullLoader().LoadAll(scenario.ToPlay(ctx, listed.scenario.ID), []string{listed.scenario.File})
	if err != nil {
		return nil, refuse(api.Conflict, "%s", c.redactor.Text(err.Error()))
	}
	i := slices.IndexFunc(scenarios, func(s *scenario.Scenario) bool { return s.ID == listed.scenario.ID })
	if i < 0 {
		return nil, refuse(api.NotFound, "The scenario %q is no longer in its file.", id)
	}
	e := newEntry(scenarios[i], listed.listed.Revision, c.config.Secrets)
	e.outcome = listed.outcome
	return e, nil
}

func (c *Config) fullLoader() *scenario.Loader {
	if c.FullLoader == nil {
		return c.Loader()
	}
	return c.FullLoader()
}
