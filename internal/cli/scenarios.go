package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/builtin"
	"github.com/proctor/proctor/internal/document"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/suggest"
	"github.com/proctor/proctor/internal/worlds/mcp"
)

const (
	targetsUsage = "[FILE|DIR|SUITE ...]"
	targetsHelp  = "With no argument: ./" + builtin.DefaultFolder + " if it exists, else the built-in " + builtin.DefaultSuite + " suite."
)

func (a *App) loader() *scenario.Loader {
	l := builtin.Loader(a.Getenv)
	l.Getenv = a.secret
	if a.delegating {
		// The servers are the workers' to start.
		l.Kinds["mcp"] = mcp.Kind(nil)
	}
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
	all, err := a.loader().LoadAll(ctx, builtin.Targets(targets))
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
	kept, unmatched := scenario.Select(all, s.only)
	var ids []string
	for _, sc := range all {
		ids = append(ids, sc.ID)
	}
	for _, glob := range unmatched {
		a.printer(a.Stderr).Line("proctor: no scenario fits --only %s; %s", glob, suggest.Hint(glob, ids))
	}
	return kept, nil
}
