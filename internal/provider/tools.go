package provider

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A toolset is a list of tools encoded for one protocol, with the mapping between the names on the wire and the world's.
type toolset struct {
	source []world.Tool
	// fields offer the tools in a request, and encoded is their JSON.
	fields     value.Object
	encoded    []byte
	wireNames  map[string]string
	byWireName map[string]mappedTool
	// remark says what had to be renamed or reshaped.
	remark string
}

var noTools = new(toolset)

type mappedTool struct {
	name string
	// renamed maps an argument's name on the wire to its name in the world.
	renamed        map[string]string
	needsArguments bool
}

// toolsets encodes each list of tools once, however many trials offer it.
type toolsets struct {
	mu    sync.Mutex
	known map[uint64][]*toolset
}

var toolSeed = maphash.MakeSeed()

func (t *toolsets) get(tools []world.Tool, protocol wire.Protocol) (*toolset, error) {
	if len(tools) == 0 {
		return noTools, nil
	}
	var key uint64
	for i := range tools {
		key = 31*key + maphash.String(toolSeed, tools[i].Name) + uint64(len(tools[i].Schema))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, set := range t.known[key] {
		if slices.EqualFunc(set.source, tools, sameOffer) {
			return set, nil
		}
	}
	set, err := newToolset(tools, protocol)
	if err != nil {
		return nil, err
	}
	if t.known == nil {
		t.known = map[uint64][]*toolset{}
	}
	t.known[key] = append(t.known[key], set)
	return set, nil
}

func sameOffer(a, b world.Tool) bool {
	return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
}

func newToolset(tools []world.Tool, protocol wire.Protocol) (*toolset, error) {
	names := make([]string, len(tools))
	for i := range tools {
		names[i] = tools[i].Name
	}
	set := &toolset{source: slices.Clone(tools), wireNames: portableNames(names, portableName), byWireName: map[string]mappedTool{}}
	offers := make([]wire.Tool, len(tools))
	var remarks []string
	for i, tool := range tools {
		schema, err := portableSchema(tool.Schema)
		if err != nil {
			return nil, fmt.Errorf("the schema of tool %q: %w", tool.Name, err)
		}
		name := set.wireNames[tool.Name]
		offers[i] = wire.Tool{Name: name, Description: tool.Description, Schema: schema.root}
		set.byWireName[name] = mappedTool{tool.Name, schema.renamed, len(schema.root.List("required")) > 0}
		if name != tool.Name {
			remarks = append(remarks, fmt.Sprintf("%s is offered as %s", tool.Name, name))
		}
		for _, change := range schema.changes {
			remarks = append(remarks, tool.Name+": "+change)
		}
	}
	set.fields = protocol.Tools(offers)
	set.encoded, set.remark = appendFields(nil, set.fields), strings.Join(remarks, "; ")
	return set, nil
}

// wireName returns the tool that a choice forces, which is "" for any, and
// whether it can be forced at all.
func (s *toolset) wireName(choice string) (string, bool) {
	if choice == "required" {
		return "", len(s.source) > 0
	}
	name, ok := s.wireNames[choice]
	return name, ok
}

func (t mappedTool) restore(arguments string) agent.Call {
	call := agent.Call{Tool: t.name, Args: agent.ParseArgs(arguments)}
	if args, ok := call.Args.(value.Object); ok && len(t.renamed) > 0 {
		call.Args = renameKeys(args, t.renamed)
	}
	return call
}

func renameKeys(object value.Object, names map[string]string) value.Object {
	var b value.Builder
	for key, v := range object.All() {
		if name, ok := names[key]; ok {
			key = name
		}
		b.Add(key, v)
	}
	return b.Object()
}

// longestName is the longest name of a tool or an argument that every provider accepts.
const longestName = 64

// portableName returns the nearest name that every provider takes for a tool.
func portableName(name string) string {
	name = strings.ReplaceAll(portableArgument(name), ".", "_")
	if name[0] == '-' || '0' <= name[0] && name[0] <= '9' {
		name = "_" + name[:min(len(name), longestName-1)]
	}
	return name
}

// portableArgument returns the nearest name that Anthropic takes for an argument.
func portableArgument(name string) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, name)
	if name == "" {
		return "_"
	}
	return name[:min(len(name), longestName)]
}

// portableNames gives each name a portable one of its own. A name that is
// portable already keeps it.
func portableNames(names []string, portable func(string) string) map[string]string {
	mapped, taken := map[string]string{}, map[string]bool{}
	for _, name := range names {
		if portable(name) == name {
			mapped[name], taken[name] = name, true
		}
	}
	for _, name := range names {
		if mapped[name] != "" {
			continue
		}
		stem := portable(name)
		next := stem
		for n := 2; taken[next]; n++ {
			suffix := "_" + strconv.Itoa(n)
			next = stem[:min(len(stem), longestName-len(suffix))] + suffix
		}
		mapped[name], taken[next] = next, true
	}
	return mapped
}
