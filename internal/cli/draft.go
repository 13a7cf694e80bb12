package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/analysis/draft"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/outfile"
)

func (a *App) draftCommand() *cobra.Command {
	var out, as string
	var from draft.Trace
	c := &cobra.Command{
		Use:   "draft TRIAL " + targetsUsage,
		Short: "Turn a stored trial, or a trace from production, into a test",
		Long: `Write a scenario with the trial's world and turns, the agent's calls as its script,
and expectations proposed from what changed. The draft is played and audited first.
The draft of a failed trial keeps its scenario's expectations, and has the calls as a
wrong script. --as wrong adds that script to the scenario's own file.

A run with one trial, or "last", can stand for that trial. The world of an imported trial
is taken from its scenario's file on this machine; name that if it has moved.
With --from, a trace takes the trial's place, and is played in the world of --extends.`,
		Example: `  proctor draft 7f3k2m9q-1 --out scenarios/renewal.yaml
  proctor draft 7f3k2m9q-2 --as wrong
  proctor draft --from spans.jsonl --extends scenarios/_shop.yaml --as wrong --out scenarios/incident.yaml`,
		RunE: func(c *cobra.Command, args []string) (err error) {
			var d *draft.Draft
			switch from.Wrong = as == "wrong"; {
			case as != "" && !from.Wrong:
				return fmt.Errorf("--as takes only the word wrong, not %q", as)
			case from.File != "" && len(args) > 0:
				return errors.New("name a trial or --from FILE, not both")
			case from.File != "" && from.Base == "":
				return errors.New("--from needs --extends FILE, a scenario file with the world in which to play the trace")
			case from.File != "":
				d, err = from.Draft(c.Context(), a.loader(), cmp.Or(out, "draft.yaml"))
			case from.Base != "" || from.ID != "":
				return errors.New("--extends and --trace need --from FILE")
			case len(args) == 0:
				return errors.New(`name a trial, such as "last", or a trace with --from FILE`)
			default:
				var db *store.Store
				if db, err = a.openStore(c.Context()); err == nil {
					d, err = draft.Stored(c.Context(), a.finder(db, args[1:]), args[0], from.Wrong, out)
				}
			}
			if err != nil {
				return err
			}
			return a.printDraft(d, out)
		},
	}
	c.Flags().StringVarP(&out, "out", "o", "", "write to `FILE`, which must not exist, and not to standard output or the scenario's file")
	c.Flags().StringVar(&as, "as", "", "with the `WORD` wrong, make what the agent did a script that must fail")
	c.Flags().StringVar(&from.File, "from", "", "draft from the messages or the OTLP spans in `FILE`")
	c.Flags().StringVar(&from.Base, "extends", "", "play the trace in the world of the scenario `FILE`")
	c.Flags().StringVar(&from.ID, "trace", "", "choose the conversation with this `ID`, if the file has several")
	return c
}

func (a *App) printDraft(d *draft.Draft, out string) (err error) {
	if out == "" {
		_, err = io.WriteString(a.Stdout, d.Text)
	} else {
		err, d.Notes = outfile.Create(out, []byte(d.Text)), append(d.Notes, "Wrote "+out+".")
	}
	if err != nil {
		return err
	}
	for _, note := range d.Notes {
		a.printer(a.Stderr).Line("%s", note)
	}
	switch {
	case d.Uncaught:
		return exitFailed
	case d.Audit == nil || d.Audit.Sound:
		return nil
	}
	a.printer(a.Stderr).Audit([]*audit.Report{d.Audit}, false)
	return auditStatus([]*audit.Report{d.Audit})
}
