package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run/queue"
)

func (a *App) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel RUN",
		Short:   "Stop a remote run",
		Long:    "Take a remote run's trials off the queue, and stop those under way. RUN may be `last`.\nThe trials that have ended are kept, and `proctor run --resume` does the rest.",
		Example: "  proctor cancel last --store postgres://localhost/proctor",
		Args:    cobra.ExactArgs(1),
		RunE:    func(c *cobra.Command, args []string) error { return a.cancel(c.Context(), args[0]) },
	}
}

func (a *App) cancel(ctx context.Context, id string) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	head, err := db.Head(ctx, id)
	if err == nil {
		err = queue.Cancel(ctx, db, head)
	}
	if err != nil {
		return err
	}
	a.printer(a.Stdout).Line("Cancelled run %s after %d of %s.", head.ID, head.Total(), phrase.Count(head.Planned, "trial"))
	return nil
}
