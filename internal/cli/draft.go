package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/analysis/draft"
	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func (a *App) draftCommand() *cobra.Command {
	var out string
	c := &cobra.Command{
		Use:   "draft TRIAL " + targetsUsage,
		Short: "Turn a stored trial into a scenario file",
		Long: `Write a scenario with the trial's world and turns, the agent's calls as its script,
and expectations proposed from what changed. The draft is played and audited first.
A run with one trial, or "last", can stand for that trial. The world of an imported trial
is taken from its scenario's file on this machine; name that if it has moved.`,
		Example: `  proctor draft 7f3k2m9q-1 --out scenarios/renewal.yaml`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			db, err := store.Open(c.Context(), a.storePath())
			if err != nil {
				return err
			}
			defer db.Close()
			rec, err := db.One(c.Context(), args[0])
			if err != nil {
				return err
			}
			if rec, err = a.withTrustedWorld(c.Context(), db, rec, args[1:]); err != nil {
				return err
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

// withTrustedWorld returns a record whose world is safe to set up. An imported record
// could name any command, so its settings are replaced by those of the local file that
// a replay would load. If targets are named, that is done for any record.
func (a *App) withTrustedWorld(ctx context.Context, db *store.Store, rec *record.Trial, targets []string) (*record.Trial, error) {
	if len(targets) == 0 {
		if own, err := db.Scenarios(ctx, rec.Run, rec.Scenario); err != nil || len(own) > 0 {
			return rec, err
		}
	}
	s, err := a.finder(db, targets).Find(ctx, rec)
	if errors.Is(err, replay.ErrGone) && len(targets) == 0 {
		return nil, fmt.Errorf("%w, and the store has no copy; name its file or folder after the id", err)
	} else if err != nil {
		return nil, err
	}
	local := *rec
	local.File, local.Suite, local.Source = s.File, s.Suite, run.Plan(s).Redactor().Value(s.Source).(value.Object)
	return &local, nil
}
