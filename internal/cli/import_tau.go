package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/tau"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/record"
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
			if f.out != "" {
				return a.writeTau(data, f.out)
			}
			return a.playTau(c.Context(), data, f)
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

// writeTau writes nothing if that would replace a file which someone may have edited.
func (a *App) writeTau(data *tau.Data, dir string) error {
	scenarios, others, err := data.Scenarios()
	if err != nil {
		return err
	}
	files := slices.Concat(others, scenarios)
	for _, f := range files {
		path := filepath.Join(dir, f.Path)
		if old, err := document.Read(path, document.MaxDump); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(old, f.Content) {
			return cmp.Or(err, fmt.Errorf("%s is there already, with other content; remove it, or name another --out", path))
		}
	}
	for _, f := range files {
		if err := outfile.Replace(filepath.Join(dir, f.Path), func(w io.Writer) error {
			_, err := w.Write(f.Content)
			return err
		}); err != nil {
			return err
		}
	}
	a.printer(a.Stdout).Line("Wrote %s to %s.", phrase.Count(len(scenarios), "scenario"), dir)
	return nil
}

func (a *App) playTau(ctx context.Context, data *tau.Data, f tauFlags) error {
	playback, err := data.Playback(ctx, f.recordings, a.loader())
	if err != nil {
		return err
	}
	r := &run.Run{Scenarios: playback.Scenarios, Recordings: playback.Len(), Agents: []agents.Agent{{Name: tau.AgentName}}}
	pool := &provider.Pool{}
	defer pool.Close()
	roster, err := a.roster(agents.Choice{Grader: f.grader}, pool, nil)
	if err == nil {
		r.Cast, err = roster.Cast(r.Scenarios, r.Agents)
	}
	if err != nil {
		return err
	}
	db, err := store.Create(ctx, a.storePath())
	if err != nil {
		return err
	}
	defer db.Close()
	session, err := run.Start(ctx, db, r)
	if err != nil {
		return err
	}
	defer session.Close()
	play := func(ctx context.Context, done func(int, *record.Trial) error) error {
		return playback.Play(ctx, r, done)
	}
	if err := session.Record(ctx, play, nil); err != nil {
		return err
	}
	status := a.conclude(ctx, db, r, outputFlags{json: f.json})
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
