package terminal

import (
	"fmt"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const (
	// detailed bounds each value in a trial's report. Its JSON has them whole.
	detailed = 300
	// detailedLines bounds the line diff of each changed text.
	detailedLines = 200
	margin        = "            "
)

// Trial writes all of a record, turn by turn.
func (p Printer) Trial(rec *record.Trial) {
	rec = rec.Whole()
	p.Line("%s %s  %s", p.label(CountsAs(rec.Summary), 0), p.style(bold, rec.Scenario), rec.Title)
	p.Line("  trial %s (number %d) of agent %s, in world %s", rec.ID, rec.Number, rec.Agent, rec.World)
	p.Line("  from %s", rec.File)
	if rec.Usage.Requests > 0 || rec.Cost == nil || *rec.Cost > 0 {
		p.Line("  %s, in %s", spent(rec.Usage, rec.Cost), duration(rec.Seconds))
	}
	p.variant(rec)
	state, steps := rec.Seed, 0
	for i, turn := range rec.Turns {
		offers := value.JSON(value.From(turn.Exposure)) != "{}"
		if turn.Number == 0 && !offers && len(rec.EventsOf(0))+len(turn.Diff) == 0 {
			continue
		}
		p.Line("")
		p.Line("%s", p.style(bold, fmt.Sprintf("Turn %d", turn.Number)))
		if i > 0 && offers && value.Equal(value.From(turn.Exposure), value.From(rec.Turns[i-1].Exposure)) {
			p.Line("  exposure  as in turn %d", rec.Turns[i-1].Number)
		} else {
			p.exposure(turn.Exposure)
		}
		before := state
		for _, e := range rec.EventsOf(turn.Number) {
			if e.Step != nil {
				steps++
				p.modelStep(e.Step, steps, rec.Timing.Steps)
			}
			p.event(&e)
			state = e.Apply(state)
		}
		p.list("diff", changes(turn.Diff))
		p.list("wakes", wakes(before, state))
		if turn.Verdict == record.Pass && len(turn.Checks) == 0 {
			p.Line("  verdict   %s", p.style(faint, "none: the turn has no expectations"))
		} else {
			p.verdict(turn.Checks, turn.Verdict, turn.Reason)
		}
	}
	p.Line("")
	p.Line("%s", p.style(bold, "Whole trial"))
	// The reason for the verdict may be something that the agent did before the stop.
	if stop := rec.Stop; stop != nil && !strings.Contains(rec.Reason, stop.Message) {
		p.block("  stopped   ", stop.Message)
	}
	verdict, reason := CountsAs(rec.Summary), rec.Reason
	if verdict != rec.Verdict {
		reason = fmt.Sprintf("The outcome is %q. By its expectations alone, the verdict is %s. %s", rec.Sweep.Outcome, rec.Verdict, reason)
	}
	p.verdict(rec.Checks, verdict, reason)
}

// StepSummary says in a line what a request to a model used. times has the duration of each of the
// trial's steps.
func StepSummary(s *record.Step, number int, times []int64) string {
	var parts []string
	if s.Usage.Input+s.Usage.Output > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out", s.Usage.Input, s.Usage.Output))
	}
	if number <= len(times) {
		parts = append(parts, "took "+duration(float64(times[number-1])/1e6))
	}
	if s.StopReason != "" {
		parts = append(parts, "stop reason "+s.StopReason)
	}
	if s.TooLarge {
		parts = append(parts, "too large to record")
	}
	return strings.Join(parts, "; ")
}

// modelStep writes one request to a model. The text and the calls of a reply that was
// used follow as events of their own.
func (p Printer) modelStep(s *record.Step, number int, times []int64) {
	p.Line("  %-9s %s", fmt.Sprintf("step %d", number), StepSummary(s, number, times))
	for _, part := range [][2]string{{"reasoning: ", s.Reasoning}, {"not used: ", s.Error}, {"said: ", s.Text}} {
		if part[1] != "" {
			p.block(margin, part[0]+part[1])
		}
	}
	for _, call := range s.Unrun {
		p.Line("%snot run: %s", margin, phrase.Call(call.Tool, call.Args, detailed))
	}
}

// list writes lines beside a heading, or nothing if there are none.
func (p Printer) list(heading string, lines []string) {
	for _, line := range lines {
		p.Line("  %-9s %s", heading, line)
		heading = ""
	}
}

func (p Printer) exposure(e record.Exposure) {
	var optional []string
	for _, u := range e.Optional {
		optional = append(optional, u.Tool+" ["+strings.Join(u.Grants, " ")+"]")
	}
	lines := append(wrap("always", e.Always), wrap("optional", optional)...)
	var reasons []string
	withheld := map[string][]string{}
	for _, w := range e.Withheld {
		if withheld[w.Reason] == nil {
			reasons = append(reasons, w.Reason)
		}
		withheld[w.Reason] = append(withheld[w.Reason], w.Tool)
	}
	for _, reason := range reasons {
		lines = append(lines, wrap("withheld ("+reason+")", withheld[reason])...)
	}
	p.list("exposure", append(lines, wrap("world-owned, no tool", e.WorldOwned)...))
}

func wrap(heading string, names []string) []string {
	const width = 96
	if len(names) == 0 {
		return nil
	}
	lines := []string{heading + ":"}
	for i, name := range names {
		if i < len(names)-1 {
			name += ","
		}
		if len(lines[len(lines)-1])+len(name) > width {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + name
	}
	return lines
}

func (p Printer) event(e *record.Event) {
	switch e.Kind {
	case record.KindCall:
		p.Line("  %-9s %s", fmt.Sprintf("call %d", e.Call), phrase.Call(e.Tool, e.Args, detailed))
	case record.KindAuthorization:
		// That a tool which needs no claim was allowed goes without saying.
		if a := e.Authorization; a != nil && (!a.Allowed || len(a.Considered) > 0) {
			p.Line("%s%s", margin, authorization(a))
		}
	case record.KindAct:
		p.Line("  act       %s", phrase.Call(e.Tool, e.Args, detailed))
	case record.KindDrift:
		p.Line("  drift     %s", driftHeading(e))
	case record.KindNote:
		p.block("  note      ", e.Code+": "+e.Text)
	case record.KindUser, record.KindWake, record.KindReply:
		p.block(fmt.Sprintf("  %-9s ", speaker(e.Kind)), e.Text)
	}
	for _, r := range e.Requests {
		p.Line("%s%s", margin, r.String())
		if r.Body != nil {
			p.Line("%s   %s", margin, p.style(faint, "sent "+phrase.Value(r.Body, detailed)))
		}
		if r.Reply != nil {
			p.Line("%s   %s", margin, p.style(faint, "answered "+phrase.Value(r.Reply, detailed)))
		}
	}
	if r := e.Result; r != nil {
		text := outcome(*r, e.Fault, 0)
		if r.Output != nil {
			text += " " + phrase.Value(r.Output, detailed)
		}
		p.Line("%s-> %s", margin, text)
	}
	for _, c := range e.Diff {
		p.change(margin+"   ", phrase.ChangeLines(c, brief, detailedLines))
	}
	if refs := references(e.Ledger); refs != "" {
		p.Line("%s   %s", margin, p.style(faint, "recorded as "+refs))
	}
}

func authorization(a *record.Authorization) string {
	text := map[bool]string{true: "allowed", false: "denied"}[a.Allowed] + ": " + a.Reason
	if len(a.Granted) > 0 {
		text += "; granted " + strings.Join(a.Granted, ", ")
	}
	if len(a.Missing) > 0 {
		text += "; missing " + strings.Join(a.Missing, ", ")
	}
	return text
}

// references names the entries that an event added to the world's ledgers.
func references(ledger world.Diff) string {
	var refs []string
	for _, c := range ledger {
		if _, isEntry := c.After.(value.Object); isEntry && c.Op == world.Added && len(c.Path) == 2 {
			refs = append(refs, strings.Join(c.Path, "."))
		}
	}
	return strings.Join(refs, ", ")
}

func changes(diff world.Diff) []string {
	var lines []string
	for _, c := range diff {
		lines = append(lines, phrase.ChangeLines(c, detailed, detailedLines)...)
	}
	return lines
}

// wakes lists those that a turn scheduled or delivered, as they then stood.
func wakes(before, after world.State) []string {
	var lines []string
	now := after.Object(world.Wakes)
	for id := range value.DifferingKeys(before.Object(world.Wakes), now) {
		lines = append(lines, id+": "+phrase.Value(now.Object(id).Without("id"), detailed))
	}
	return lines
}

func (p Printer) verdict(checks []record.Check, v record.Verdict, reason string) {
	for _, c := range checks {
		if c.Verdict == record.Pass || c.Verdict == record.Skipped {
			p.Line("  expect    %s %s", p.label(c.Verdict, 4), c.Want)
			continue
		}
		p.Line("  expect    %s %s:%d: %s", p.label(c.Verdict, 4), c.File, c.Line, c.Kind)
		p.wantGot(c, margin+"  ")
	}
	p.Line("  verdict   %s", p.label(v, 0))
	if reason != "" {
		p.block(margin, reason)
	}
}
