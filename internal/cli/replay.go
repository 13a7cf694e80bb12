package cli

import (
	"context"
	"errors"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/analysis/replay"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

type replayFlags struct {
	agentFlags
	from   int
	ignore patterns
	json   bool
}

func (a *App) replayCommand() *cobra.Command {
	var f replayFlags
	c := &cobra.Command{
		Use:   "replay RUN|TRIAL " + targetsUsage,
		Short: "Play a stored trial against a fresh world, with no model",
		Long: `Make the recorded agent's calls again in the world that the scenario's file now gives,
and show the first place where it answers differently. In an app world, give the program the
recorded model replies, and show the first request or state that differs. Name files if they have moved.
With --from-turn, a live agent takes over at that turn, and the trial is stored as a new run.

Exit status without --from-turn: 0 all is as recorded, failures too; 1 something differs;
3 a trial could not be replayed faithfully.`,
		Example: `  proctor replay last
  proctor replay 7f3k2m9q-1 --from-turn 3 --agent anthropic/claude-sonnet-4-6`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			live := c.Flags().Changed("from-turn")
			if live && len(f.Specs) != 1 || !live && len(f.Specs) > 0 {
				return errors.New("--from-turn N goes with one --agent SPEC, which takes over at turn N")
			}
			db, err := a.openStore(c.Context())
			if err != nil {
				return err
			}
			r := a.finder(db, args[1:])
			r.Ignore = f.ignore
			if live {
				return a.takeOver(c.Context(), r, args[0], f)
			}
			return a.replay(c.Context(), r, args[0], f.json)
		},
	}
	f.addFlags(c)
	c.Flags().Lookup("agent").Usage = "the agent that takes over, as `SPEC`"
	c.Flags().IntVar(&f.from, "from-turn", 0, "play the turns before turn `N`, and let --agent go on from there")
	f.ignore.addFlag(c)
	c.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	return c
}

// patterns are the regular expressions that were given with --ignore.
type patterns []*regexp.Regexp

func (p *patterns) addFlag(c *cobra.Command) {
	c.Flags().Func("ignore", "let any text that matches `REGEXP` differ from the record (repeatable)", func(text string) error {
		pattern, err := regexp.Compile(text)
		if err == nil && pattern.MatchString("") {
			err = errors.New("it matches the empty text; write a pattern for the part that changes")
		}
		*p = append(*p, pattern)
		return err
	})
}

func (a *App) finder(db *store.Store, targets []string) *replay.Finder {
	return &replay.Finder{Store: db, Loader: a.loader(), Targets: targets, UsingCopy: func(gone error) {
		a.printer(a.Stderr).Line("proctor: %s; using the copy that was stored with the run", gone.Error())
	}}
}

func (a *App) replay(ctx context.Context, r *replay.Finder, id string, asJSON bool) error {
	all := ReplayResult{Trials: []*replay.Result{}}
	counts := map[replay.Outcome]*int{replay.Same: &all.Same, replay.Differs: &all.Differs, replay.Unknown: &all.Unknown}
	p := a.printer(a.Stdout)
	for rec, err := range r.Store.Select(ctx, id) {
		if err != nil {
			return err
		}
		result, err := r.Replay(ctx, rec)
		if err != nil {
			return err
		}
		*counts[result.Outcome]++
		if asJSON {
			all.Trials = append(all.Trials, result)
		} else if *counts[result.Outcome] <= mostListed {
			p.Replay(result)
		}
	}
	total := all.Same + all.Differs + all.Unknown
	if !asJSON {
		p.Line("")
		if max(all.Same, all.Differs, all.Unknown) > mostListed {
			p.Line("(at most %d of each outcome are listed; --json has them all)", mostListed)
		}
		p.Line("%s replayed: %d the same, %d different, %d unknown", phrase.Count(total, "trial"), all.Same, all.Differs, all.Unknown)
	} else if err := a.printJSON(all); err != nil {
		return err
	}
	switch {
	case all.Differs > 0:
		return exitFailed
	case all.Unknown > 0 || total == 0:
		return exitUndecided
	}
	return nil
}

// takeOver runs one trial whose first turns are played from a record.
func (a *App) takeOver(ctx context.Context, from *replay.Finder, id string, f replayFlags) error {
	p := a.printer(a.Stderr)
	roster, err := a.roster(f.Choice, terminal.NewProgress(p, false).Waiting)
	if err != nil {
		return err
	}
	r, difference, err := from.TakeOver(ctx, id, f.from, roster)
	if err != nil {
		return err
	}
	if difference != nil {
		p.Line("The world now answers the earlier turns differently. The agent is told the new answers.")
		p.Difference(difference)
	}
	spans := a.spans(ctx, r.Agents...)
	defer spans.Close()
	return a.play(ctx, from.Store, r, f.json, func(_ int, rec *record.Trial) { spans.Trial(rec) })
}
