package cli

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/run/queue"
	"github.com/proctor/proctor/internal/store"
)

type deleteFlags struct {
	olderThan age
	keep      int
	dryRun    bool
}

func (a *App) deleteCommand() *cobra.Command {
	var f deleteFlags
	c := &cobra.Command{
		Use:   "delete [RUN ...]",
		Short: "Delete stored runs",
		Long:  "Delete the named runs, or else those that both --older-than and --keep let go.\nA run that is still going on is left alone.",
		Example: `  proctor delete 7f3k2m9q
  proctor delete --older-than 30d --keep 10`,
		RunE: func(c *cobra.Command, ids []string) error {
			switch byRule := c.Flags().Changed("older-than") || c.Flags().Changed("keep"); {
			case byRule == (len(ids) > 0):
				return errors.New("name the runs to delete, or else give --older-than or --keep; `proctor runs` lists them")
			case f.keep < 0:
				return errors.New("--keep must be 0 or more")
			}
			return a.delete(c.Context(), ids, f)
		},
	}
	c.Flags().Var(&f.olderThan, "older-than", "delete the runs that started more than `AGE` ago, such as 30d or 12h")
	c.Flags().IntVar(&f.keep, "keep", 0, "keep the `N` newest runs")
	c.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would be deleted, and delete nothing")
	return c
}

func (a *App) delete(ctx context.Context, ids []string, f deleteFlags) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	// All are looked up first, so that a mistyped id deletes nothing.
	chosen, err := f.choose(ctx, db, ids)
	if err != nil {
		return err
	}
	p := a.printer(a.Stdout)
	if len(chosen) == 0 {
		p.Line("No run to delete.")
	}
	act, deleted, kept := queue.Delete, "Deleted", "Kept"
	if f.dryRun {
		act, deleted, kept = queue.CheckIdle, "Would delete", "Would keep"
	}
	for _, r := range chosen {
		if err := act(ctx, db, r); err == nil {
			p.Line("%s %s", deleted, runLine(r))
		} else if errors.Is(err, store.ErrBusy) && len(ids) == 0 {
			p.Line("%s %s, which is still going on.", kept, r.ID)
		} else {
			return err
		}
	}
	return nil
}

func (f deleteFlags) choose(ctx context.Context, db *store.Store, ids []string) (runs []*store.Run, err error) {
	if len(ids) == 0 {
		return db.Old(ctx, f.keep, time.Duration(f.olderThan))
	}
	for _, id := range ids {
		r, err := db.Head(ctx, id)
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	return runs, nil
}

// An age is a duration that may be given in days too.
type age time.Duration

func (a *age) Set(text string) error {
	d, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		d, err = time.ParseDuration(days + "h")
		if d > math.MaxInt64/24 {
			err = strconv.ErrRange
		}
		d *= 24
	}
	if err != nil || d <= 0 {
		return errors.New("it must be a duration with its unit, such as 30d or 12h")
	}
	*a = age(d)
	return nil
}

func (a *age) String() string {
	if *a == 0 {
		return ""
	}
	return time.Duration(*a).String()
}

func (*age) Type() string { return "age" }
