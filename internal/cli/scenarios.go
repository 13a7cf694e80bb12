package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/document"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/suggest"
	"github.com/proctor/proctor/internal/worlds/controlplane"
	"github.com/proctor/proctor/internal/worlds/desktop"
	"github.com/proctor/proctor/internal/worlds/mcp"
	"github.com/proctor/proctor/internal/worlds/starlark"
	"github.com/proctor/proctor/suites"
	"github.com/proctor/proctor/world"
)

const (
	defaultFolder = "scenarios"
	defaultSuite  = "control-plane"
	targetsUsage  = "[FILE|DIR|SUITE ...]"
	targetsHelp   = "With no argument: ./" + defaultFolder + " if it exists, else the built-in " + defaultSuite + " suite."
)

// mcpCatalog outlives a loader, since the viewer and a worker make many.
var mcpCatalog mcp.Catalog

func (a *App) loader() *scenario.Loader {
	catalog := &mcpCatalog
	if a.delegating {
		// The servers are the workers' to start.
		catalog = nil
	}
	l := &scenario.Loader{
		Suites: suites.FS, Getenv: a.secret,
		Kinds: map[string]world.Kind{
			"control-plane": controlplane.Define,
			"desktop":       desktop.Kind(a.Getenv),
			"mcp":           mcp.Kind(catalog),
			"starlark":      starlark.Define,
		},
	}
	maps.Copy(l.Kinds, a.worlds)
	return l
}

// A selection is the scenarios that a command works on.
type selection struct {
	only []string
}

func (s *selection) addFlags(c *cobra.Command) {
	c.Flags().StringArrayVar(&s.only, "only", nil, "keep the scenarios whose id fits `GLOB`, or with tag:GLOB one of whose tags does (repeatable)")
}

// load returns the sound scenarios even if it fails for others.
func (a *App) load(ctx context.Context, targets []string, s selection) ([]*scenario.Scenario, error) {
	if len(targets) == 0 {
		targets = []string{defaultSuite}
		if info, err := os.Stat(defaultFolder); err == nil && info.IsDir() {
			targets = []string{defaultFolder}
		}
	}
	all, err := a.loader().LoadAll(ctx, targets)
	var warnings document.Problems
	for _, sc := range all {
		warnings = append(warnings, sc.Warnings...)
	}
	if sorted := warnings.Err(); sorted != nil {
		for line := range strings.SplitSeq(sorted.Error(), "\n") {
			a.printer(a.Stderr).Line("proctor: warning: %s", line)
		}
	}
	if err != nil || s.only == nil {
		return all, err
	}
	var ids []string
	kept := map[*scenario.Scenario]bool{}
	for _, sc := range all {
		ids = append(ids, sc.ID)
	}
	for _, glob := range s.only {
		fits, found := scenario.Glob(glob), false
		for _, sc := range all {
			if fits(sc) {
				kept[sc], found = true, true
			}
		}
		if !found {
			a.printer(a.Stderr).Line("proctor: no scenario fits --only %s; %s", glob, suggest.Hint(glob, ids))
		}
	}
	return slices.DeleteFunc(all, func(sc *scenario.Scenario) bool { return !kept[sc] }), nil
}
