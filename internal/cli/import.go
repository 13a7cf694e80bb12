package cli

import (
	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/scenario/document"
)

func (a *App) importCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "import FILE",
		Short: "Add exported runs to the store",
		Long: `Add the runs in a file that ` + "`proctor export`" + ` wrote as JSON Lines; - is standard input.
A run is added whole or not at all, and a later export of an imported run brings it up to date.`,
		Example: `  proctor import baseline.jsonl`,
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			name, from := "standard input", c.InOrStdin()
			if args[0] != "-" {
				file, err := document.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				name, from = args[0], file
			}
			db, err := a.createStore(c.Context())
			if err != nil {
				return err
			}
			runs, err := export.Import(c.Context(), db, name, from)
			if asJSON && err == nil {
				return a.printJSON(ImportResult{runs})
			}
			p := a.printer(a.Stdout)
			if asJSON {
				p = a.printer(a.Stderr)
			}
			for _, r := range runs {
				p.Line("Imported run %s: %s, %d of them new.", r.Run, phrase.Count(r.Trials, "trial"), r.New)
			}
			return err
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print what was imported as one JSON object")
	c.AddCommand(a.importTauCommand())
	return c
}
