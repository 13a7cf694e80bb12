package cli

import (
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
)

type listing struct {
	ID    string   `json:"id"`
	Title string   `json:"title"`
	Tags  []string `json:"tags"`
	World string   `json:"world"`
	Turns int      `json:"turns"`
	File  string   `json:"file"`
}

func (a *App) listCommand() *cobra.Command {
	var chosen selection
	var asJSON bool
	c := &cobra.Command{
		Use:     "list " + targetsUsage,
		Short:   "List scenarios",
		Long:    "List scenarios with their titles and tags. It starts none of their servers.\n" + targetsHelp,
		Example: `  proctor list control-plane --only 'ix-*'`,
		RunE: func(c *cobra.Command, targets []string) error {
			scenarios, err := a.loadWith(c.Context(), a.lister(), targets, chosen)
			if err != nil {
				return err
			}
			result, width := list(scenarios), 0
			if asJSON {
				return a.printJSON(result)
			}
			for _, row := range result.Scenarios {
				width = max(width, utf8.RuneCountInString(row.ID))
			}
			for _, row := range result.Scenarios {
				tags := ""
				if len(row.Tags) > 0 {
					tags = "[" + strings.Join(row.Tags, ", ") + "]"
				}
				a.printer(a.Stdout).Line("%-*s  %s  %s", width, row.ID, row.Title, tags)
			}
			return nil
		},
	}
	chosen.addFlags(c)
	c.Flags().BoolVar(&asJSON, "json", false, "print the list as one JSON object")
	return c
}

func list(scenarios []*scenario.Scenario) ListResult {
	rows := []listing{}
	for _, s := range scenarios {
		secrets := redact.New(s.Secrets...)
		row := listing{ID: s.ID, Title: secrets.Text(s.Title), Tags: []string{}, World: s.Kind, Turns: len(s.Turns), File: s.File}
		for _, tag := range s.Tags {
			row.Tags = append(row.Tags, secrets.Text(tag))
		}
		rows = append(rows, row)
	}
	return ListResult{rows}
}
