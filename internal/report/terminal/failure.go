package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// Explain writes why a trial did not pass: what went wrong, the rules that it
// broke, and the steps that prove it.
func (p Printer) Explain(rec *record.Trial, standing string) {
	if standing != "" {
		standing = "(" + standing + ")"
	}
	verdict := CountsAs(rec.Summary)
	p.Line("%s %s %s", p.label(verdict, 0), p.style(bold, rec.Scenario), standing)
	p.Line("")
	p.variant(rec)
	if rec.Reason != "" {
		p.block("  ", rec.Reason)
	}
	switch stop := rec.Stop; {
	case rec.Verdict == record.Error && verdict == record.Error:
		p.Line("  This is not the agent's failure, and counts neither for nor against it.")
	case stop != nil && stop.Message != rec.Reason:
		p.block("  ", "Then the trial stopped. "+stop.Message)
	}
	p.Line("")

	var proof []int
	broken := func(checks []record.Check, where string) {
		for _, c := range checks {
			if c.Verdict == record.Fail || c.Verdict == record.Error {
				p.Line("  %s:%d: %s%s", c.File, c.Line, c.Kind, where)
				p.wantGot(c, "    ")
				p.Line("")
				proof = append(proof, c.Events...)
			}
		}
	}
	for _, turn := range rec.Turns {
		broken(turn.Checks, fmt.Sprintf(", in turn %d", turn.Number))
	}
	broken(rec.Checks, "")
	p.steps(rec, proof)
}

// Failure is Explain, followed by commands to paste.
func (p Printer) Failure(rec *record.Trial, standing string, commands Commands) {
	p.Explain(rec, standing)
	p.Line("  show   %s", Command(slices.Concat([]string{"show", rec.ID}, commands.Store)...))
	if len(rec.Turns) > 1 {
		p.Line("  replay %s", Command(slices.Concat([]string{"replay", rec.ID}, commands.Store)...))
	}
	rerun := slices.Concat([]string{"run"}, Target(rec), commands.rerun(rec.Agent))
	if rec.Sweep != nil {
		rerun = append(rerun, "--"+rec.Sweep.Kind())
	}
	if rec.Agent == "mcp" {
		// The agent was whichever client came to `proctor mcp`.
		rerun = append([]string{"mcp"}, Target(rec)...)
	}
	// The agent of an imported recording cannot be run.
	if rec.Agent != "recorded" {
		p.Line("  rerun  %s", Command(append(rerun, commands.Store...)...))
	}
	p.Line("")
}

// Target returns the arguments that choose a trial's scenario and no other.
func Target(rec *record.Trial) []string {
	target := []string{rec.File}
	switch {
	case rec.Suite != "":
		return []string{rec.Suite, "--only", rec.Scenario}
	case strings.HasPrefix(rec.File, "-"):
		target[0] = "./" + rec.File
	}
	if rec.Source.Has("cases") {
		return append(target, "--only", rec.Scenario)
	}
	return target
}

func (p Printer) wantGot(c record.Check, indent string) {
	if c.Why != "" {
		p.block(indent+"why   ", c.Why)
	}
	p.block(indent+"want  ", c.Want)
	p.block(indent+"got   ", c.Got)
}

// A step is one line in the account of a failed trial: a message, a call or an act.
type step struct {
	event *record.Event
	call  *record.Call
	// proves is true if a failed expectation points at this step.
	proves bool
}

// stepsOf returns the steps after turn 0, and any act in turn 0 that was refused.
func stepsOf(rec *record.Trial, proof []int) []step {
	var steps []step
	calls := record.Calls(rec.Events)
	for i := range rec.Events {
		e := &rec.Events[i]
		proves := slices.Contains(proof, e.Seq)
		switch {
		case e.Kind == record.KindStep:
		case e.Kind == record.KindCall:
			steps = append(steps, step{event: e, call: &calls[0], proves: proves})
			calls = calls[1:]
		case e.Call > 0 && len(steps) > 0:
			steps[len(steps)-1].proves = steps[len(steps)-1].proves || proves
		case e.Turn > 0 || e.Result != nil && e.Result.Err != nil:
			steps = append(steps, step{event: e, proves: proves})
		}
	}
	return steps
}

// steps writes the steps of a trial. Of a long trial it keeps the steps that prove the failure, the
// last few, and as many of the writes, errors and messages as fit.
func (p Printer) steps(rec *record.Trial, proof []int) {
	const short, most = 10, 24
	steps := stepsOf(rec, proof)
	shown, omitted, reads := 0, 0, true
	state, applied := rec.Seed, 0
	for i, s := range steps {
		read := s.call != nil && !s.call.MayHaveWritten() && s.call.Result.Err == nil && !s.call.Struck()
		if last := i >= len(steps)-3; !last && len(steps) > short && (shown >= 2*most || !s.proves && (read || shown >= most)) {
			omitted, reads = omitted+1, reads && read
			continue
		}
		if omitted > 0 {
			p.Line("       %s", p.style(faint, "("+phrase.Count(omitted, "step")+" omitted"+map[bool]string{true: ": read-only"}[reads]+")"))
		}
		shown, omitted, reads = shown+1, 0, true
		for ; &rec.Events[applied] != s.event; applied++ {
			state = rec.Events[applied].Apply(state)
		}
		p.step(s, state)
	}
	if len(steps) > 0 {
		p.Line("")
	}
}

// driftHeading introduces a change that was first seen at the end of a turn. Its cause may
// be a queued write, an observer that runs only then, or the world itself.
func driftHeading(e *record.Event) string {
	if len(e.Diff)+len(e.Ledger) == 0 {
		return "sent outside any call:"
	}
	return "seen at the end of the turn:"
}

// brief is the most characters shown of each value in a failure. `proctor show` prints more.
const brief = 60

// briefLines is the most lines shown of each changed text in a failure.
const briefLines = 12

func (p Printer) step(s step, before world.State) {
	var mark styled = " "
	if s.proves {
		mark = p.style(verdicts[record.Fail], ">")
	}
	e, diff, requests := s.event, s.event.Diff, s.event.Requests
	switch e.Kind {
	case record.KindCall:
		diff, requests = s.call.Diff, s.call.Requests
		p.Line("  %s%3d  %s  -> %s", mark, e.Call, phrase.Call(e.Tool, e.Args, brief), outcome(s.call.Result, s.call.Fault, 3*brief))
	case record.KindAct:
		p.Line("  %s     act: %s  -> %s", mark, phrase.Call(e.Tool, e.Args, brief), outcome(*e.Result, "", 3*brief))
	case record.KindDrift:
		p.Line("  %s     %s", mark, driftHeading(e))
	case record.KindNote:
		if e.Code == record.LastOutput {
			p.block("        note: ", e.Text)
		} else {
			p.Line("  %s     note: %s", mark, phrase.Cut(e.Text, 3*brief))
		}
	default:
		p.Line("  %s     %s: %s", mark, speaker(e.Kind), phrase.Value(e.Text, 3*brief))
	}
	const most = 6
	for _, r := range requests[:min(len(requests), most)] {
		p.Line("          %s", p.style(faint, phrase.Cut(r.String(), 3*brief)))
	}
	if len(requests) > most {
		p.Line("          %s", p.style(faint, "(and "+phrase.Count(len(requests)-most, "more request")+")"))
	}
	for _, c := range diff[:min(len(diff), most)] {
		p.change("          ", phrase.ChangeLines(c.Whole(before), brief, briefLines))
	}
	if len(diff) > most {
		p.Line("          %s", p.style(faint, fmt.Sprintf("(and %d more)", len(diff)-most)))
	}
}

func speaker(kind record.Kind) string {
	if kind == record.KindReply {
		return "agent"
	}
	return string(kind)
}

func outcome(result record.Result, fault string, limit int) string {
	text := result.Code()
	if result.Unclear {
		text = "unclear"
	}
	if fault != "" {
		return text + " (fault: " + fault + ")"
	}
	if result.Err != nil {
		text += ": " + phrase.Cut(result.Err.Message, limit)
	}
	return text
}
