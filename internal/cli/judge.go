package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/eval/phrase"
)

type judgeFlags struct {
	agentFlags
	outputs outputFlags
}

func (a *App) judgeCommand() *cobra.Command {
	var f judgeFlags
	c := &cobra.Command{
		Use:   "judge RUN|TRIAL " + targetsUsage,
		Short: "Apply edited expectations to stored trials",
		Long: `Judge stored records by their scenarios' files as they are now, with no agent running.
The earlier verdicts are kept, and ` + "`proctor show TRIAL`" + ` lists them. Name files if they
have moved. The exit status is that of the whole run as it then stands, or 3 if a
trial could not be judged again.`,
		Example: `  proctor judge last
  proctor judge 7f3k2m9q scenarios --grader anthropic/claude-sonnet-4-6`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.judge(c.Context(), args[0], args[1:], f) },
	}
	f.addFlags(c)
	c.PreRunE = func(c *cobra.Command, _ []string) error {
		if c.Flags().Changed("agent") || c.Flags().Changed("user") {
			return errors.New("judge runs no agent and no user; `proctor replay --from-turn` does")
		}
		return f.outputs.check(a)
	}
	c.Flags().Lookup("agent").Hidden, c.Flags().Lookup("user").Hidden = true, true
	f.outputs.addFlags(c)
	return c
}

func (a *App) judge(ctx context.Context, id string, targets []string, f judgeFlags) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	roster, err := a.roster(f.Choice, func(string) {})
	if err != nil {
		return err
	}
	h, err := replay.JudgeAgain(ctx, a.finder(db, targets), id, roster, f.outputs.criteria)
	if err != nil {
		return err
	}
	r, err := a.openRun(ctx, db, h.Run)
	if err == nil {
		err = errors.Join(a.printJudgeResult(h, r.Headline(), f.outputs.json), f.outputs.write(ctx, r))
	}
	if err != nil {
		return err
	}
	a.printer(a.Stderr).Gates(r.Outcome.Gates)
	if err := a.status(r); err != nil || h.Left == 0 {
		return err
	}
	return exitUndecided
}

// mostListed bounds the trials that replay and judge list in a terminal.
const mostListed = 100

func (a *App) printJudgeResult(h *replay.Rulings, headline string, asJSON bool) error {
	if asJSON {
		return a.printJSON(h)
	}
	p := a.printer(a.Stdout)
	for _, ruling := range h.Trials[:min(len(h.Trials), mostListed)] {
		p.Ruling(ruling)
	}
	if more := len(h.Trials) - mostListed; more > 0 {
		p.Line("(and %d more; --json has them all)", more)
	}
	for _, remark := range h.Remarks {
		p.Line("%s", remark)
	}
	if len(h.Trials)+len(h.Remarks) > 0 {
		p.Line("")
	}
	if h.Left > 0 {
		p.Line("%s could not be judged again.", phrase.Count(h.Left, "trial"))
	}
	p.Line("%s changed. Now %s  (run %s)", phrase.Count(h.Changed, "verdict"), headline, h.Run)
	return nil
}
