package agents

import (
	"slices"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
)

// Excerpt returns the part of the file that a run of the given specs needs. Other agents are left out, so that their
// secrets are neither stored nor asked for later. So are the gates, which are stored with the run's criteria.
func (c *Config) Excerpt(specs ...string) ([]byte, error) {
	if c.data.Len() == 0 {
		return nil, nil
	}
	specs = append(slices.Clip(specs), c.Grader(), c.User())
	var used value.Builder
	for name, a := range c.data.Object("agents").All() {
		if slices.Contains(specs, name) {
			used.Add(name, a)
		}
	}
	text, err := document.YAML(c.data.Without("gates").With("agents", used.Object()))
	return []byte(text), err
}
