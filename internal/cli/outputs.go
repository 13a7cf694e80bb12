package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/export"
	"github.com/proctor/proctor/internal/report"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/telemetry"
)

// outputFlags say which files a run leaves, and what passes for a success.
type outputFlags struct {
	junit, markdown string
	minRate         share
}

func (f *outputFlags) addFlags(c *cobra.Command) {
	c.Flags().StringVar(&f.junit, "junit", "", "write JUnit XML to `FILE`")
	c.Flags().StringVar(&f.markdown, "markdown", "", "write a summary in Markdown to `FILE`")
	c.Flags().Var(&f.minRate, "min-pass-rate", "let trials fail as long as each agent's pass rate is at least `RATE`, such as 0.9 or 90%")
}

// check comes before the first trial, so that none is paid for in vain.
func (f outputFlags) check() error {
	if f.junit != "" && f.junit == f.markdown {
		return errors.New("--junit and --markdown name the same file")
	}
	return errors.Join(checkFile(f.junit), checkFile(f.markdown))
}

func (f outputFlags) write(ctx context.Context, r *export.Run) error {
	return errors.Join(
		writeFile(f.junit, func(w io.Writer) error { return export.JUnit(ctx, w, r) }),
		writeFile(f.markdown, func(w io.Writer) error { return export.Markdown(ctx, w, r) }))
}

// A share is a flag for a number from 0 to 1.
type share struct {
	value float64
	set   bool
}

func (*share) Type() string { return "rate" }

func (s *share) String() string {
	if !s.set {
		return ""
	}
	return report.Percent(s.value)
}

func (s *share) Set(text string) error {
	digits, percent := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if percent {
		v /= 100
	}
	if err != nil || !(v >= 0 && v <= 1) {
		return errors.New("it must be from 0 to 1, or from 0% to 100%")
	}
	s.value, s.set = v, true
	return nil
}

// A tracer sends trials to a collector, if the environment names one. Whatever
// goes wrong with that is a remark, and no failure.
type tracer struct {
	*telemetry.Exporter
	app *App
}

func (a *App) spans(ctx context.Context, agents ...run.Agent) tracer {
	e, err := telemetry.New(ctx, a.Getenv, agents...)
	if err != nil {
		a.complain(fmt.Errorf("no spans are sent: %w", err))
	}
	return tracer{e, a}
}

func (t tracer) Close() {
	if err := t.Exporter.Close(); err != nil {
		t.app.complain(err)
	}
}
