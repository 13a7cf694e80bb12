package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/internal/worlds/mcp"
)

const (
	targetsUsage = "[FILE|DIR|SUITE ...]"
	targetsHelp  = "With no argument: ./" + builtin.DefaultFolder + " if it exists, else the built-in " + builtin.DefaultSuite + " suite."
)

func (a *App) loader() *scenario.Loader {
	if a.delegating {
		// The workers will start the MCP servers, so this process must not.
		return a.lister()
	}
	l := builtin.Loader(a.Getenv)
	l.Getenv = a.secret
	return l
}

// lister is a loader that starts no server, and so cannot check an mcp world's tools.
func (a *App) lister() *scenario.Loader {
	l := builtin.Loader(a.Getenv)
	l.Getenv, l.Kinds["mcp"] = a.secret, mcp.Kind(nil)
	return l
}

// A selection is the scenarios that a command works on.
type selection struct {
	only []string
	// config is the file that --config names, in a command that has that flag.
	config string
}

func (s *selection) addFlags(c *cobra.Command) {
	c.Flags().StringArrayVar(&s.only, "only", nil, "keep the scenarios whose id fits `GLOB`, or with tag:GLOB one of whose tags does (repeatable)")
}

// load returns the selected scenarios. If some files have mistakes, it returns the valid scenarios with the error.
func (a *App) load(ctx context.Context, targets []string, s selection) ([]*scenario.Scenario, error) {
	return a.loadWith(ctx, a.loader(), targets, s)
}

func (a *App) loadWith(ctx context.Context, loader *scenario.Loader, targets []string, s selection) ([]*scenario.Scenario, error) {
	if s.only != nil {
		ctx = scenario.ToPlaySelected(ctx, s.only)
	}
	all, err := loader.LoadAll(ctx, builtin.Targets(targets))
	if warnings := warningsOf(all); len(warnings) > 0 {
		for line := range strings.SplitSeq(warnings.Error(), "\n") {
			a.printer(a.Stderr).Line("proctor: warning: %s", line)
		}
	}
	if err != nil || s.only == nil {
		return all, err
	}
	kept, err := run.Choose(all, s.only, s.config)
	if kept == nil && err == nil {
		for _, glob := range s.only {
			a.printer(a.Stderr).Line("proctor: %s", run.NoneFits(glob, all))
		}
	}
	return kept, err
}

func warningsOf(scenarios []*scenario.Scenario) (all document.Problems) {
	for _, s := range scenarios {
		all = append(all, s.Warnings...)
	}
	return all.Sorted()
}
