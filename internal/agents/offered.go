package agents

import (
	"slices"

	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// ToolsOf returns the tools of a world. A program's tools are known only from its requests
// in a trial, since the scenario names just some of them and gives no schemas.
func ToolsOf(d *world.Definition, rec *record.Trial) []world.Tool {
	tools := slices.Clone(d.Tools)
	for _, e := range rec.Events {
		if !d.Hosted || e.Step == nil {
			continue
		}
		for _, offered := range proxy.Offers(e.Step.Setup) {
			at := slices.IndexFunc(tools, func(t world.Tool) bool { return t.Name == offered.Name })
			if at < 0 {
				at, tools = len(tools), append(tools, world.Tool{Name: offered.Name})
			}
			tools[at].Description, tools[at].Schema = offered.Description, offered.Schema
		}
	}
	return tools
}
