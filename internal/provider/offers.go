package provider

import (
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Offers returns the tools in the Setup of a recorded step.
func Offers(setup value.Object) (tools []world.Tool) {
	for _, tool := range ProtocolOf(setup, nil).Request("", setup).Tools {
		tools = append(tools, world.Tool{Name: tool.Name, Description: tool.Description, Schema: []byte(Inlined(tool.Schema).String())})
	}
	return tools
}
