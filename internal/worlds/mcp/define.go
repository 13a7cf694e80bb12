// Package mcp is the world behind real MCP servers. Their tools are its tools. Its
// state comes from the observers of package site, which do not use the servers.
// See docs/reference/mcp-world.md.
package mcp

import (
	"context"
	_ "embed"
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

//go:embed settings.schema.json
var settingsSchema []byte

var format = site.NewFormat(settingsSchema, "servers")

// Needs says what a world with these settings needs from the machine.
func Needs(settings value.Object) machine.Needs { return format.Needs(settings) }

// Kind defines a world. To learn its tools it sets one up and starts its servers,
// unless the catalog has them already. With no catalog it starts nothing, and the
// world can be described but not opened. The same goes for a shared world whose
// scenario is only being read.
func Kind(catalog *Catalog) world.Kind {
	return func(ctx context.Context, given value.Object) (*world.Definition, error) {
		s, problems := format.Read(ctx, given)
		found, toolsErr := discovery{}, errors.New("its servers were not started")
		if problems == nil && catalog != nil {
			found, toolsErr = catalog.lookUp(ctx, s)
		}
		d := s.Definition(found.tables)
		d.Codes, d.ToolsErr = []string{toolError}, toolsErr
		routes := map[string]route{}
		if toolsErr == nil {
			d.Tools, problems = merge(s.Servers, found.tools, routes)
			problems = append(problems, annotate(d.Tools, given.Object("tools"))...)
			d.ContextTool, d.Instructions = given.Text("context_tool"), found.instructions
			problems = append(problems, checkContextTool(d.Tools, d.ContextTool)...)
		}
		d.Open = func(ctx context.Context) (world.World, error) { return open(ctx, s, routes) }
		if problems != nil {
			return d, problems
		}
		return d, nil
	}
}

// A route gives the server that has a tool, and the tool's name on that server.
type route struct {
	server int
	tool   string
}

func merge(servers []site.Part, lists [][]value.Object, routes map[string]route) (tools []world.Tool, problems world.SettingErrors) {
	for i, list := range lists {
		for _, tool := range list {
			name := servers[i].Text("prefix") + tool.Text("name")
			if other, taken := routes[name]; taken {
				message := "the servers " + servers[other.server].Name + " and " + servers[i].Name + " both have the tool " + name + "; give one of them a `prefix`"
				if other.server == i {
					message = servers[i].Label + " lists the tool " + name + " twice"
				}
				problems = append(problems, world.SettingError{Path: []string{"servers", servers[i].Name}, Message: message})
				break
			}
			routes[name] = route{i, tool.Text("name")}
			arguments := value.Merge(value.NewObject("type", "object"), tool.Object("inputSchema"))
			tools = append(tools, world.Tool{
				Name: name, Description: tool.Text("description"), Schema: value.AppendJSON(nil, arguments),
				ReadOnly: tool.Object("annotations").Bool("readOnlyHint"),
			})
		}
	}
	return tools, problems
}

// annotate applies the scenario's `tools` settings to the tools.
func annotate(tools []world.Tool, notes value.Object) (problems world.SettingErrors) {
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	for name := range notes.All() {
		i, note := slices.Index(names, name), notes.Object(name)
		if i < 0 {
			problems = append(problems, world.SettingError{Path: []string{"tools", name}, Message: "no server has the tool " + value.JSON(name) + "; " + suggest.Hint(name, names)})
			continue
		}
		tools[i].Claims, tools[i].IdempotencyKey = site.Words(note.Get("needs")), note.Text("key")
		if key, known := tools[i].IdempotencyKey, argumentsOf(tools[i]).Object("properties").Keys(); key != "" && !slices.Contains(known, key) {
			problems = append(problems, world.SettingError{Path: []string{"tools", name, "key"}, Message: name + " has no argument " + value.JSON(key) + "; " + suggest.Hint(key, known)})
		}
	}
	return problems
}

func checkContextTool(tools []world.Tool, name string) world.SettingErrors {
	var fit []string
	for _, tool := range tools {
		if len(argumentsOf(tool).List("required")) == 0 {
			fit = append(fit, tool.Name)
		}
	}
	if name == "" || slices.Contains(fit, name) {
		return nil
	}
	return world.SettingErrors{{Path: []string{"context_tool"}, Message: "context_tool must be a tool that needs no argument; " + suggest.Hint(name, fit)}}
}

func argumentsOf(tool world.Tool) (arguments value.Object) {
	_ = arguments.UnmarshalJSON(tool.Schema) // merge wrote it from an object
	return arguments
}
