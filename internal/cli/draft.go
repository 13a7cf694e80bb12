package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/audit"
	"github.com/proctor/proctor/internal/draft"
	"github.com/proctor/proctor/internal/outfile"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

func (a *App) draftCommand() *cobra.Command {
	var out string
	c := &cobra.Command{
		Use:   "draft TRIAL",
		Short: "Turn a stored trial into a scenario file",
		Long: `Write a scenario with the trial's world and turns, the agent's calls as its script,
and expectations proposed from what changed. The draft is played and audited first.
A run with one trial, or "last", can stand for that trial.`,
		Example: `  proctor draft 7f3k2m9q-1 --out scenarios/renewal.yaml`,
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			db, err := store.Open(c.Context(), a.storePath())
			if err != nil {
				return err
			}
			defer db.Close()
			var rec *record.Trial
			for next, err := range records(c.Context(), db, args[0]) {
				if err != nil {
					return err
				}
				if rec != nil {
					return fmt.Errorf("run %s has several trials; name one, such as %s", rec.Run, rec.ID)
				}
				rec = next
			}
			if rec == nil {
				return fmt.Errorf("run %s has no trial", args[0])
			}
			d, err := draft.From(c.Context(), a.loader(), rec, cmp.Or(out, "draft.yaml"))
			if err != nil {
				return err
			}
			if out == "" {
				_, err = io.WriteString(a.Stdout, d.Text)
			} else if err = outfile.Create(out, []byte(d.Text)); err == nil {
				a.printer(a.Stderr).Line("Wrote %s.", out)
			}
			if err != nil || d.Audit.Sound {
				return err
			}
			a.printer(a.Stderr).Audit([]*audit.Report{d.Audit}, false)
			return auditStatus([]*audit.Report{d.Audit})
		},
	}
	c.Flags().StringVarP(&out, "out", "o", "", "write to `FILE`, which must not exist, and not to standard output")
	return c
}
