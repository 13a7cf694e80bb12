// Package mcp is the world behind real MCP servers. Their tools are its tools, and
// its state comes from observers that do not pass through them. See docs/mcp-world.md.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Kind defines a world. To learn its tools it sets one up and starts its servers,
// unless the catalog has them already. With no catalog it starts nothing, and the
// world can be described but not opened. The same goes for a shared world whose
// scenario is only being read.
func Kind(catalog *Catalog) world.Kind {
	return func(ctx context.Context, given value.Object) (*world.Definition, error) {
		s, problems := readSettings(ctx, given)
		d := &world.Definition{
			Secrets: secretsIn(given), Fields: map[string][]string{}, GeneratedIDs: map[string]world.GeneratedIDs{},
			KeyFields: map[string][]string{}, Quiet: s.quiet, ToolsErr: errors.New("its servers were not started"),
		}
		shared := sharedPlaces(given, s)
		if shared != nil {
			d.Reserve = func(ctx context.Context) (func(), error) { return reserve(ctx, shared) }
		}
		var offer offer
		switch {
		case problems != nil || catalog == nil:
		case shared == nil || !s.needsStarting():
			offer, d.ToolsErr = catalog.offer(ctx, s, nil)
		case worldfile.IsOnlyRead(ctx):
			d.ToolsErr = fmt.Errorf("its world is shared (%s), so it is set up only for a run, which checks them", shared[0].reason)
		default:
			offer, d.ToolsErr = catalog.offer(ctx, s, shared)
		}
		for _, p := range s.observers {
			d.Collections = append(d.Collections, p.name)
			if how, ok := generated(p); ok {
				how.Referrers = append(how.Referrers, offer.referrers[p.name]...)
				d.GeneratedIDs[p.name] = how
			} else if p.kind == "sql" || p.Has("key") {
				d.KeyFields[p.name] = p.keys()
			}
			d.Fields[p.name] = offer.columns[p.name]
			if p.kind == "folder" {
				d.Fields[p.name] = fileFields
			}
		}
		d.Codes, d.MustAppear = []string{toolError}, d.Collections
		routes := map[string]route{}
		if d.ToolsErr == nil {
			d.Tools, problems = merge(s.servers, offer.tools, routes)
			problems = append(problems, annotate(d.Tools, given.Object("tools"))...)
			d.ContextTool, d.Instructions = given.Text("context_tool"), offer.instructions
			problems = append(problems, checkContextTool(d.Tools, d.ContextTool)...)
		}
		d.Open = func(ctx context.Context) (world.World, error) { return open(ctx, s, routes) }
		if problems != nil {
			return d, problems
		}
		return d, nil
	}
}

// needsStarting reports whether listing the tools runs a step or a program, either of
// which may change the state. Asking a server that is running already changes nothing.
func (s *settings) needsStarting() bool {
	return len(s.setup)+len(s.teardown) > 0 || slices.ContainsFunc(s.servers, func(p part) bool { return p.Has("command") })
}

// generated takes a key for a generated id only if it is named like one. A path,
// a SKU or the id of something else is the agent's choice.
func generated(p part) (world.GeneratedIDs, bool) {
	keys := p.keys()
	how := world.GeneratedIDs{Field: keys[0], Always: p.Text("ids") == "generated", Referrers: words(p.Get("referrers")), Complete: p.Has("referrers")}
	if p.kind == "folder" || p.kind == "command" && !p.givesEntities() || p.Text("ids") == "chosen" || len(keys) > 1 {
		return how, false
	}
	bare := strings.NewReplacer("_", "", "-", "")
	key, collection := bare.Replace(strings.ToLower(keys[0])), bare.Replace(strings.ToLower(p.name))
	stem, isID := strings.CutSuffix(key, "id")
	own := []string{stem, stem + "s", stem + "es", strings.TrimSuffix(stem, "y") + "ies"}
	return how, how.Always || isID && (slices.Contains([]string{"", "uu", "gu", "row"}, stem) || slices.Contains(own, collection))
}

// A route leads from a tool's name to the server that has it, and its name there.
type route struct {
	server int
	tool   string
}

func merge(servers []part, lists [][]value.Object, routes map[string]route) (tools []world.Tool, problems world.SettingErrors) {
	for i, list := range lists {
		for _, tool := range list {
			name := servers[i].Text("prefix") + tool.Text("name")
			if other, taken := routes[name]; taken {
				message := "the servers " + servers[other.server].name + " and " + servers[i].name + " both have the tool " + name + "; give one of them a `prefix`"
				if other.server == i {
					message = servers[i].label + " lists the tool " + name + " twice"
				}
				problems = append(problems, world.SettingError{Path: []string{"servers", servers[i].name}, Message: message})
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

// annotate gives tools what the scenario says of them.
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
		tools[i].Claims, tools[i].IdempotencyKey = words(note.Get("needs")), note.Text("key")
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
