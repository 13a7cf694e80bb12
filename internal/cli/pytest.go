package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/report/pytest"
	"github.com/proctor/proctor/internal/scenario"
)

// pytestCommand has the hidden commands that the plugin in packaging/python starts.
func (a *App) pytestCommand() *cobra.Command {
	collect := &cobra.Command{
		Use:  "collect FILE FOLDER",
		Args: cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, args []string) (err error) {
			var scenarios []*scenario.Scenario
			if pytest.Collects(c.Context(), a.lister(), args[0], args[1]) {
				scenarios, err = a.loadWith(c.Context(), a.lister(), args[:1], selection{})
			}
			return errors.Join(err, a.printJSON(list(scenarios)))
		},
	}
	var f runFlags
	play := &cobra.Command{
		Use:  "run",
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if f.resume != "" || f.request.Remote || f.outputs.json || f.only != nil {
				return errors.New("--resume, --remote, --json and --only cannot be used under pytest")
			}
			var plan pytest.Plan
			requests := json.NewDecoder(c.InOrStdin())
			if err := requests.Decode(&plan); err != nil {
				return err
			}
			if len(plan.Only) > 0 {
				f.only = plan.Only
			}
			if err := errors.Join(plan.Check(a.lister(), f.Config), a.checkRun(c, &f, plan.Files)); err != nil {
				return err
			}
			return a.servePytest(c.Context(), f, requests)
		},
	}
	f.addFlags(play)
	c := &cobra.Command{Use: "pytest", Hidden: true}
	c.AddCommand(collect, play)
	return c
}

// servePytest answers the plugin's requests, and then writes a last line about the whole run.
func (a *App) servePytest(ctx context.Context, f runFlags, requests *json.Decoder) error {
	s := a.newRunner(f)
	defer s.close()
	if err := s.start(ctx); err != nil {
		return err
	}
	r := s.session.Run
	spans := a.spans(ctx, r.Agents...)
	defer spans.Close()
	demand, err := s.session.OnDemand(ctx, spans.Trial)
	if err != nil {
		return err
	}
	stored, err := a.openRun(ctx, s.db, r.ID)
	if err != nil {
		return err
	}
	answers := json.NewEncoder(a.Stdout)
	pytest.Serve(ctx, demand, stored, requests, answers)
	ctx = context.WithoutCancel(ctx)
	if stored, err = a.openRun(ctx, s.db, r.ID); err != nil {
		return err
	}
	if err := errors.Join(f.outputs.write(ctx, stored), f.outputs.writeEvidence(ctx, s.db, r)); err != nil {
		return err
	}
	return answers.Encode(stored.Ending())
}
