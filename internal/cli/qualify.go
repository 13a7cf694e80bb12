package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/report/evidence"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
)

type qualifyFlags struct {
	least            evidence.Class
	json, allowSkips bool
}

func (a *App) qualifyCommand() *cobra.Command {
	var f qualifyFlags
	c := &cobra.Command{
		Use:   "qualify FILE...",
		Short: "Check evidence again, and show it by agent and scenario",
		Long: `Work out each verdict and class in reports from ` + "`proctor run --evidence`" + ` again, from the
reports' own facts. No store, scenario or agent is needed.

Exit status: 0 every trial passed; 1 one failed, is invalid or is below --require;
2 a file is no report; 3 otherwise, if one ended in error, was skipped or is missing.`,
		Example: `  proctor qualify evidence.json
  proctor qualify claude.json gpt.json --require real-runtime`,
		RunE: func(_ *cobra.Command, files []string) error { return a.qualify(files, f) },
	}
	c.Flags().BoolVar(&f.json, "json", false, "print the matrix as one JSON object")
	c.Flags().BoolVar(&f.allowSkips, "allow-skips", false, "qualify even if some trials were skipped")
	c.Flags().StringVar((*string)(&f.least), "require", string(evidence.Scripted), "accept no `CLASS` below this one, of "+classNames())
	return c
}

func classNames() string {
	var names []string
	for _, class := range evidence.Classes() {
		names = append(names, string(class))
	}
	return strings.Join(names, ", ")
}

func (a *App) qualify(files []string, f qualifyFlags) error {
	if len(files) == 0 {
		return errors.New("name a report to qualify; `proctor run --evidence FILE` writes one")
	}
	if !slices.Contains(evidence.Classes(), f.least) {
		return fmt.Errorf("--require takes one of %s, not %q", classNames(), f.least)
	}
	matrix := evidence.NewMatrix()
	for _, file := range files {
		r, err := evidence.Read(file)
		if err == nil {
			err = matrix.Add(file, r)
		}
		if err != nil {
			return err
		}
	}
	verdict, conclusion := matrix.Conclude(f.least, f.allowSkips)
	if f.json {
		if err := a.printJSON(QualifyResult{verdict == record.Pass, matrix}); err != nil {
			return err
		}
	} else {
		a.printMatrix(matrix, conclusion)
	}
	return exitFor(verdict)
}

func (a *App) printMatrix(m *evidence.Matrix, conclusion string) {
	p := a.printer(a.Stdout)
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	row := func(first string, each func(int, evidence.Subject) string) {
		cells := []string{inert.Text(first)}
		for i, subject := range m.Subjects {
			cells = append(cells, inert.Text(each(i, subject)))
		}
		if strings.Join(cells, "") != "" {
			fmt.Fprintln(table, strings.Join(cells, "\t"))
		}
	}
	row("", func(_ int, s evidence.Subject) string { return s.Name })
	row("", func(_ int, s evidence.Subject) string { return provenance(s.Agent) })
	row("", func(_ int, s evidence.Subject) string { return strings.TrimSuffix(s.Driver+" on "+s.Host, " on ") })
	for _, scenario := range m.Scenarios {
		row(scenario, func(i int, _ evidence.Subject) string {
			if cell := m.Cell(i, scenario); cell != nil {
				return fmt.Sprintf("%s %d/%d %s", cell.Status, cell.Passed, cell.Trials, cell.Class)
			}
			return "-"
		})
	}
	table.Flush()
	for line := range strings.SplitSeq(text.String(), "\n") {
		p.Line("%s", line)
	}
	for _, problem := range m.Problems {
		p.Line("%s: trial %s (%s) is invalid: %s.", problem.File, problem.Trial, problem.Scenario, problem.Text)
	}
	p.Line("%s", conclusion)
}

// provenance lists an agent's model if its name does not show it, its origin, and whether it
// counts as live only because the user declared it so.
func provenance(a evidence.Agent) string {
	var parts []string
	if model := a.Provider + "/" + a.Model; a.Model != "" && model != a.Name {
		parts = append(parts, model)
	}
	if a.Origin != "" {
		parts = append(parts, a.Origin)
	}
	if a.Live && !a.Vendor {
		parts = append(parts, "declared live")
	}
	return strings.Join(parts, ", ")
}
