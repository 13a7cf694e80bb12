package terminal

import (
	"cmp"
	"fmt"

	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/record"
)

// CountsAs returns the verdict with which a trial is shown. A variant has that of its outcome,
// since a trial can meet its own expectations although a write in it was made twice.
func CountsAs(t record.Summary) record.Verdict {
	if s := t.Sweep; s != nil && s.Outcome != record.ForkPassed && s.Outcome != record.ForkFailed {
		return run.VariantVerdict(s.Outcome)
	}
	return t.Verdict
}

// Counted returns a summary with the verdict of [CountsAs], for those who read it as data.
func Counted(t record.Summary) record.Summary {
	if verdict := CountsAs(t); verdict != t.Verdict {
		t.Sweep = new(*t.Sweep)
		t.Sweep.ByExpectations, t.Verdict = t.Verdict, verdict
		t.Reason = cmp.Or(t.Reason, fmt.Sprintf("The outcome is %q.", t.Sweep.Outcome))
	}
	return t
}

// CountedTrial is Counted for a whole record, which it leaves as it is.
func CountedTrial(rec *record.Trial) *record.Trial {
	if rec.Sweep != nil {
		rec = new(*rec)
		rec.Summary = Counted(rec.Summary)
	}
	return rec
}

// OutcomeAdvice says what to do about each outcome that leaves a question open.
var OutcomeAdvice = map[string]string{
	record.SweepNotObserved: "A service accepted a write again, and may have applied it twice. To find out, add an observer that reads the service at its ${services.NAME.url}.",
	record.SweepUnclear:     "The agent wrote again where the failed call had written, and the record cannot show whether that repeats the write, retries it or only remarks on it. Read the trial to decide; docs/reference/sweep.md says how to avoid this outcome.",
}

// Advice returns the advice for the outcomes of these variants, once for each outcome.
func Advice(variants []record.Summary) (list []string) {
	given := map[string]bool{}
	for _, t := range variants {
		if text := OutcomeAdvice[t.Sweep.Outcome]; text != "" && !given[text] {
			given[text], list = true, append(list, text)
		}
	}
	return list
}

// variant says how a trial differs from the one that it repeats, if it repeats one.
func (p Printer) variant(rec *record.Trial) {
	switch s := rec.Sweep; {
	case s == nil:
	case rec.Variant.Kind == record.VariantFork:
		p.Line("  fork of %s, which keeps the replies to its first %d requests", s.Of, s.Call)
	default:
		p.Line("  %s of %s, with %s at call %d, %s: %s", s.Kind(), s.Of, s.Change(), s.Call, s.Tool, s.Outcome)
		if advice := OutcomeAdvice[s.Outcome]; advice != "" {
			p.block("  ", advice)
		}
	}
}
