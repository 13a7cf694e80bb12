package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/evidence"
	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/record"
)

// outputFlags say how a run is reported, and what it takes to pass.
type outputFlags struct {
	junit, markdown, evidence string
	json                      bool
	criteria                  store.Criteria
}

func (f *outputFlags) addFlags(c *cobra.Command) {
	c.Flags().StringVar(&f.junit, "junit", "", "write JUnit XML to `FILE`")
	c.Flags().StringVar(&f.markdown, "markdown", "", "write a summary in Markdown to `FILE`")
	c.Flags().Var(rateFlag{&f.criteria.MinPassRate}, "min-pass-rate", "let trials fail as long as each agent's pass rate is at least `RATE`, such as 0.9 or 90%")
	c.Flags().BoolVar(&f.criteria.AllowSkips, "allow-skips", false, "exit with 0 even if some trials, but not all, were skipped")
	c.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
}

// check is called before the first trial, so that no run is paid for whose report cannot be written.
func (f outputFlags) check(a *App) error {
	if f.junit != "" && f.junit == f.markdown {
		return errors.New("--junit and --markdown name the same file")
	}
	if f.evidence != "" {
		if err := evidence.CheckPath(f.evidence); err != nil {
			return err
		}
	}
	return errors.Join(a.checkOutput(f.junit, ".xml"), a.checkOutput(f.markdown, ".md"))
}

// checkOutput refuses a report path that would overwrite the store or a scenario, as `run
// --junit scenarios/*` would. ending is the report's usual file extension.
func (a *App) checkOutput(path, ending string) error {
	if info, err := os.Stat(path); err == nil {
		if db, err := os.Stat(a.storePath()); err == nil && os.SameFile(info, db) {
			return fmt.Errorf("cannot write %s: it is the store; name another file", path)
		}
		has := strings.ToLower(filepath.Ext(path))
		if has == ".yaml" || has == ".yml" || has == ".json" && !strings.HasPrefix(ending, has) {
			return fmt.Errorf("cannot write %s: it exists, and may be a scenario; name another file, such as report%s", path, ending)
		}
	}
	return outfile.Check(path)
}

func (f outputFlags) write(ctx context.Context, r *export.Run) error {
	return errors.Join(
		outfile.Replace(f.junit, func(w io.Writer) error { return export.JUnit(ctx, w, r) }),
		outfile.Replace(f.markdown, func(w io.Writer) error { return export.Markdown(ctx, w, r) }))
}

// writeEvidence reports on what the store holds, even if the run was cut short.
func (f outputFlags) writeEvidence(ctx context.Context, db *store.Store, r *run.Run) error {
	if f.evidence == "" {
		return nil
	}
	stored, err := db.Run(ctx, r.ID)
	if err != nil {
		return err
	}
	report, err := evidence.Build(&stored.Run, r.Agents, func(id string) (*record.Trial, error) { return db.Trial(ctx, id) })
	if err != nil {
		return err
	}
	return report.Write(f.evidence)
}

// A rateFlag is a flag for a number from 0 to 1, which stays nil unless it is given.
type rateFlag struct{ value **float64 }

func (rateFlag) Type() string { return "rate" }

func (s rateFlag) String() string {
	if *s.value == nil {
		return ""
	}
	return phrase.Percent(**s.value)
}

func (s rateFlag) Set(text string) error {
	rate, err := agents.ParseRate(text)
	*s.value = &rate
	return err
}

// A labelFlag collects KEY=VALUE pairs. A value may hold any character.
type labelFlag struct{ labels *map[string]string }

func (labelFlag) Type() string   { return "label" }
func (labelFlag) String() string { return "" }

func (f labelFlag) Set(text string) error {
	key, value, _ := strings.Cut(text, "=")
	if _, given := (*f.labels)[key]; given || key == "" || value == "" {
		return errors.New("it must be KEY=VALUE, with each KEY given once")
	}
	if *f.labels == nil {
		*f.labels = map[string]string{}
	}
	(*f.labels)[key] = value
	return nil
}
