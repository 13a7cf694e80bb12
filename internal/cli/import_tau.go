package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/tau"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/run"
)

type tauFlags struct {
	domain, data, out, recordings, grader string
	json                                  bool
}

func (a *App) importTauCommand() *cobra.Command {
	var f tauFlags
	c := &cobra.Command{
		Use:   "tau --domain retail|airline --data DIR (--out DIR | --recordings FILE)",
		Short: "Write tau-bench's tasks as scenarios, or judge its recordings",
		Long: `Read your copy of tau-bench. With --out, write a scenario for each task. With --recordings,
play each recorded conversation through the world and the judge, and store them as a run,
whose exit status is that of ` + "`proctor run`" + `. The recorded rewards are not read.`,
		Example: `  proctor import tau --domain retail --data tau/retail --out scenarios/retail
  proctor import tau --domain airline --data tau/airline --recordings gpt-4o-airline.json`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			switch {
			case f.domain == "" || f.data == "":
				return errors.New("give --domain retail or airline, and --data with that domain's folder")
			case (f.out == "") == (f.recordings == ""):
				return errors.New("give either --out DIR, to write scenarios, or --recordings FILE, to judge recordings")
			case f.out != "" && (f.json || f.grader != ""):
				return errors.New("--json and --grader go with --recordings")
			}
			data, err := tau.Open(f.domain, f.data)
			if err != nil {
				return err
			}
			if f.out == "" {
				return a.playTau(c.Context(), data, f)
			}
			n, err := data.Write(f.out)
			if err == nil {
				a.printer(a.Stdout).Line("Wrote %s to %s.", phrase.Count(n, "scenario"), f.out)
			}
			return err
		},
	}
	c.Flags().StringVar(&f.domain, "domain", "", "the domain's `NAME`: retail or airline")
	completeFrom(c, "domain", "retail", "airline")
	c.Flags().StringVar(&f.data, "data", "", "the `DIR` with the domain's database, policy and tasks")
	c.Flags().StringVar(&f.out, "out", "", "write the scenarios into `DIR`")
	c.Flags().StringVar(&f.recordings, "recordings", "", "judge the conversations in `FILE`")
	c.Flags().StringVar(&f.grader, "grader", "", "the model, as `PROVIDER/MODEL`, for recordings whose reward needs one")
	c.Flags().BoolVar(&f.json, "json", false, "print the run as one JSON object")
	return c
}

func (a *App) playTau(ctx context.Context, data *tau.Data, f tauFlags) error {
	playback, err := data.Playback(ctx, f.recordings, a.loader())
	if err != nil {
		return err
	}
	roster, err := a.roster(agents.Choice{Grader: f.grader}, nil)
	if err != nil {
		return err
	}
	r, err := run.ForRecordings(playback.Scenarios, tau.AgentName, playback, roster)
	if err != nil {
		return err
	}
	db, err := a.createStore(ctx)
	if err != nil {
		return err
	}
	status := a.play(ctx, db, r, f.json, nil)
	p := a.printer(a.Stderr)
	p.Line("%d of %s equal the recorded ones.", playback.Results-len(playback.Differences), phrase.Count(playback.Results, "tool result"))
	if playback.Differences != nil {
		p.Line("These do not, so their verdicts may not be tau-bench's: %s", phrase.Some(playback.Differences, "; "))
	}
	if playback.Caveat != "" {
		p.Line("%s", playback.Caveat)
	}
	return status
}
