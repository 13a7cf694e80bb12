// Package builtin names the worlds and the suites that come with Proctor, so that
// the command and the Go library know the same ones.
package builtin

import (
	"os"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/internal/worlds/app"
	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/internal/worlds/desktop"
	"github.com/proctor/proctor/internal/worlds/mcp"
	"github.com/proctor/proctor/internal/worlds/starlark"
	"github.com/proctor/proctor/internal/worlds/workspace"
	"github.com/proctor/proctor/suites"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Where scenarios are looked for if none is named.
const (
	DefaultFolder = "scenarios"
	DefaultSuite  = "control-plane"
)

// Targets returns the given targets or, if there are none, the default folder or suite.
func Targets(given []string) []string {
	if len(given) > 0 {
		return given
	}
	if info, err := os.Stat(DefaultFolder); err == nil && info.IsDir() {
		return []string{DefaultFolder}
	}
	return []string{DefaultSuite}
}

// mcpCatalog is shared by all loaders, since the viewer and a worker create many.
var mcpCatalog mcp.Catalog

// Loader returns a new loader, to whose Kinds a caller may add.
func Loader(getenv func(string) string) *scenario.Loader {
	return &scenario.Loader{
		Suites: suites.FS, Getenv: getenv,
		Kinds: map[string]world.Kind{
			"app":           app.Define,
			"control-plane": controlplane.Define,
			"desktop":       desktop.Kind(getenv),
			"mcp":           mcp.Kind(&mcpCatalog),
			"starlark":      starlark.Define,
			"workspace":     workspace.Define,
		},
	}
}

// Needs says what a world needs from the machine, and starts nothing to find out. A
// kind that is not listed here is taken to need everything.
func Needs(kind string, settings value.Object) machine.Needs {
	switch kind {
	case "control-plane", "starlark":
		// They live in memory, and read only the files that are stored with the scenario.
		return machine.Needs{}
	case "app":
		return app.Needs(settings)
	case "desktop":
		return desktop.Needs(settings)
	case "mcp":
		return mcp.Needs(settings)
	case "workspace":
		return workspace.Needs(settings)
	}
	return machine.Everything
}
