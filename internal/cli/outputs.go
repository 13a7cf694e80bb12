package cli

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/export"
	"github.com/proctor/proctor/internal/outfile"
	"github.com/proctor/proctor/internal/report"
)

// outputFlags say which files a run leaves, and what passes for a success.
type outputFlags struct {
	junit, markdown string
	minRate         rateFlag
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
	return errors.Join(outfile.Check(f.junit), outfile.Check(f.markdown))
}

func (f outputFlags) write(ctx context.Context, r *export.Run) error {
	return errors.Join(
		outfile.Replace(f.junit, func(w io.Writer) error { return export.JUnit(ctx, w, r) }),
		outfile.Replace(f.markdown, func(w io.Writer) error { return export.Markdown(ctx, w, r) }))
}

// A rateFlag is a flag for a number from 0 to 1.
type rateFlag struct {
	value float64
	set   bool
}

func (*rateFlag) Type() string { return "rate" }

func (s *rateFlag) String() string {
	if !s.set {
		return ""
	}
	return report.Percent(s.value)
}

func (s *rateFlag) Set(text string) error {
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
