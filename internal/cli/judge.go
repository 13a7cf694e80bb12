package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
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
	db, err := store.Open(ctx, a.storePath())
	if err != nil {
		return err
	}
	defer db.Close()
	// A resume could replace a record between its being read here and written back.
	id, release, err := lockRunOf(ctx, db, id)
	if err != nil {
		return err
	}
	defer release()
	pool := &provider.Pool{}
	defer pool.Close()
	judges, err := a.judges(ctx, db, id, targets, f.agentFlags, pool)
	if err != nil {
		return err
	}
	h := &JudgeResult{Trials: []replay.Ruling{}}
	for rec, err := range records(ctx, db, id) {
		if err == nil {
			err = h.rejudge(ctx, db, judges[rec.Scenario], rec)
		}
		if err != nil {
			return err
		}
	}
	head, err := db.Head(ctx, h.Run)
	if err != nil {
		return err
	}
	head.Criteria = f.outputs.criteria
	if err := db.UpdateRun(ctx, head); err != nil {
		return err
	}
	r, err := a.openRun(ctx, db, h.Run)
	if err == nil {
		err = errors.Join(a.printJudgeResult(h, f.outputs.json), f.outputs.write(ctx, r))
	}
	if err != nil {
		return err
	}
	if err := a.status(r); err != nil || h.Left == 0 {
		return err
	}
	return exitUndecided
}

// lockRunOf takes the id of a run or a trial, and returns it with `last` settled.
func lockRunOf(ctx context.Context, db *store.Store, id string) (_ string, release func(), _ error) {
	for rec, err := range records(ctx, db, id) {
		if err != nil {
			return "", nil, err
		}
		if id == store.Last {
			id = rec.Run
		}
		release, err = db.Lock(ctx, rec.Run)
		return id, release, err
	}
	return "", nil, errors.New("the run has no trial to judge")
}

// judges loads every scenario first, so that a mistake in one file changes no
// verdict. A scenario that is gone has no judge.
func (a *App) judges(ctx context.Context, db *store.Store, id string, targets []string, f agentFlags, pool *provider.Pool) (map[string]*replay.Judge, error) {
	finder, judges := a.finder(targets), map[string]*replay.Judge{}
	work := &run.Run{}
	for rec, err := range records(ctx, db, id) {
		if err != nil {
			return nil, err
		}
		if _, seen := judges[rec.Scenario]; seen {
			continue
		}
		s, err := finder.find(ctx, rec)
		judges[rec.Scenario] = nil
		if err == nil {
			work.Scenarios = append(work.Scenarios, s)
		} else if !errors.Is(err, errGone) {
			return nil, err
		}
	}
	roster, err := a.roster(f.Choice, pool, func(string) {})
	if err == nil {
		work.Cast, err = roster.Cast(work.Scenarios, nil)
	}
	if err != nil {
		return nil, err
	}
	for i, b := range scenario.Bundle(work.Scenarios) {
		judges[b.ID] = &replay.Judge{Scenario: work.Scenarios[i], Hash: b.Hash, Cast: work.Cast}
	}
	return judges, nil
}

func (h *JudgeResult) rejudge(ctx context.Context, db *store.Store, j *replay.Judge, rec *record.Trial) error {
	h.Run = rec.Run
	if rec.Sweep != nil {
		h.remark("The trials of a sweep are not judged again.")
		return nil
	}
	ruling := replay.Ruling{
		Trial: rec.ID, Scenario: rec.Scenario, Agent: rec.Agent, Was: rec.Verdict,
		Reason: "Its scenario was not found. It was in " + rec.File + "; if it has moved, name its file or folder after the run.",
	}
	if j != nil {
		ruling = j.Trial(ctx, rec)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if ruling.Record != nil {
		if err := db.Rejudge(ctx, ruling.Record); err != nil {
			return err
		}
	}
	for _, remark := range ruling.Remarks {
		h.remark(remark)
	}
	ruling.Record, ruling.Remarks = nil, nil
	switch ruling.Now {
	case "":
		h.Count(ruling.Was)
		h.Left, h.Trials = h.Left+1, append(h.Trials, ruling)
	case ruling.Was:
		h.Count(ruling.Was)
	default:
		h.Count(ruling.Now)
		h.Changed, h.Trials = h.Changed+1, append(h.Trials, ruling)
	}
	return nil
}

func (h *JudgeResult) remark(text string) {
	if !slices.Contains(h.Remarks, text) {
		h.Remarks = append(h.Remarks, text)
	}
}

// mostListed bounds the trials that replay and judge list in a terminal.
const mostListed = 100

func (a *App) printJudgeResult(h *JudgeResult, asJSON bool) error {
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
	p.Line("%s changed. Now %s  (run %s)", phrase.Count(h.Changed, "verdict"), terminal.Totals(h.Tally, 0), h.Run)
	return nil
}
