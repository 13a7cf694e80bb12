package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// A Digest is what a report needs from a run's trials. Every summary of a run is made from one, so
// that all of them agree with the run's exit status.
type Digest struct {
	// Head has the totals, the verdict and the gates of the trials that were read.
	Head    *store.Run
	Outcome run.Outcome
	stats.Table
	// Sweep holds the trials of a fault sweep, and those with a planted instruction.
	Sweep []record.Summary
	Gaps  Gaps

	results run.Results
	usages  []*agentUsage
}

// ReadDigest reads the summaries of a run one at a time, and brings head up to date with them.
func ReadDigest(ctx context.Context, db *store.Store, head *store.Run) (*Digest, error) {
	d := &Digest{Head: head}
	// A run that is still going on may have grown since its head was read.
	head.Tally = record.Tally{}
	for entry, err := range db.Summaries(ctx, head.ID) {
		if err != nil {
			return nil, err
		}
		d.add(entry.Summary)
		if entry.Sweep == nil {
			head.Count(entry.Verdict)
		}
	}
	return d.conclude(), nil
}

// DigestOf is for a run that has been read with its trials.
func DigestOf(stored *store.Run) *Digest {
	d := &Digest{Head: stored}
	for _, t := range slices.Concat(stored.Trials, stored.Sweep) {
		d.add(t)
	}
	return d.conclude()
}

func (d *Digest) add(t record.Summary) {
	d.Add(t)
	d.Gaps.Add(t)
	d.results.Add(t)
	if t.Sweep != nil {
		d.Sweep = append(d.Sweep, t)
	}
	d.spend(t)
}

func (d *Digest) conclude() *Digest {
	d.Outcome = d.results.Outcome(d.Head)
	d.Head.Verdict, d.Head.Gates = d.Outcome.Verdict, d.Outcome.Gates
	return d
}

// Standing returns a better word for the run than its verdict, or "" if there is none. A run is
// going if a process is working on it. It has no verdict then, since even a failure may be made up
// for by the trials that follow.
func (d *Digest) Standing(going bool) string {
	switch {
	case going:
		return "Running"
	case d.Head.Why != nil:
		return "Forks"
	case d.Outcome.Unfinished == "":
		return ""
	case d.Outcome.Verdict == record.Fail:
		return "Fail, interrupted"
	}
	return "Interrupted"
}

// Headline sums a run up in one line: its totals, and whatever else decided its verdict.
func (d *Digest) Headline() string {
	if w := d.Head.Why; w != nil {
		return "Forks of " + w.Trial + ", made by proctor why"
	}
	o, known := d.Outcome, d.KnownFailures()
	parts := []string{Totals(d.Head.Tally, known)}
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	bad := slices.DeleteFunc(slices.Clone(d.Sweep), func(t record.Summary) bool { return !countsAgainstRun(t) })
	swept, planted := ofKind(bad, record.VariantSweep), ofKind(bad, record.VariantInject)
	var gates record.Tally
	for _, g := range o.Gates {
		gates.Count(g.Verdict)
	}
	add(len(swept) > 0, "sweep: "+countOutcomes(swept))
	add(len(planted) > 0, "planted instructions: "+countOutcomes(planted))
	add(gates.Failed > 0, phrase.Count(gates.Failed, "gate")+" broke")
	add(gates.Errors > 0, phrase.Count(gates.Errors, "gate")+" undecided")
	add(o.Verdict == record.Pass && d.Head.Failed > known, "within the required pass rate")
	add(o.Verdict == record.Skipped && d.Head.Passed+d.Head.Failed > 0, "a skip needs --allow-skips")
	add(o.Unfinished != "", "unfinished")
	if o.Verdict == record.Error && o.Reason != "" {
		parts = append(parts, strings.ToLower(o.Reason[:1])+strings.TrimSuffix(o.Reason[1:], "."))
	}
	return strings.Join(parts, "; ")
}

// Totals writes a tally, and how many of its failures were known.
func Totals(t record.Tally, known int) string {
	text := fmt.Sprintf("%d passed, %d failed", t.Passed, t.Failed)
	if known > 0 {
		text += fmt.Sprintf(" (%d known)", known)
	}
	if t.Errors > 0 {
		text += ", " + phrase.Count(t.Errors, "error")
	}
	if t.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", t.Skipped)
	}
	return text
}

func tally(t record.Tally) string { return Totals(t, 0) }
