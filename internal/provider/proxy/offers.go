package proxy

import (
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Offers returns the tools that a program offered, from the Setup of a recorded step.
func Offers(setup value.Object) (tools []world.Tool) {
	for _, tool := range provider.ProtocolOf(setup, nil).Request("", setup).Tools {
		tools = append(tools, world.Tool{Name: tool.Name, Description: tool.Description, Schema: []byte(provider.Inlined(tool.Schema).String())})
	}
	return tools
}
