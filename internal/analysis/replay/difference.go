package replay

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/recorded"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Difference is one place where a replay departs from its record.
type Difference struct {
	// Seq is the recorded event's sequence number, and Call is the number of its call, if any.
	Seq  int `json:"seq"`
	Turn int `json:"turn"`
	Call int `json:"call,omitzero"`
	// Request is the number of the recorded request to the model, if that is what differs.
	Request int `json:"request,omitzero"`
	// Step describes the event, and What names the part of it that differs.
	Step string `json:"step"`
	What string `json:"what"`
	Was  string `json:"was"`
	Now  string `json:"now"`

	like *recorded.Likeness
}

// A comparison compares a record with its replay.
type comparison struct {
	expect []scenario.Expectation
	// hosted says that the agent is a program, whose requests and replies are compared too.
	hosted bool
	like   *recorded.Likeness
	// until is the first recorded event that was not played, or nil.
	until *record.Event
}

func compare(s *scenario.Scenario, was, now *record.Trial, ignore []*regexp.Regexp, until *record.Event) comparison {
	// An id in the seed may have been edited in its file, so it must match exactly. Only a
	// program's seed may have generated ids.
	given := []any{s.Source}
	if !s.World.Hosted {
		given = append(given, now.Seed)
	}
	return comparison{s.Expectations(), s.World.Hosted, recorded.NewLikeness(was, now.Timing.Started, ignore, given...), until}
}

// first returns the earliest difference, or nil.
func (c comparison) first(was, now *record.Trial) *Difference {
	d := c.inEvents(was.Whole(), now.Whole())
	if c.hosted {
		if asked := c.inRequests(was, now); asked != nil && (d == nil || asked.Seq <= d.Seq) {
			return asked
		}
	}
	return d
}

// shown is the longest that a value in a Difference may be.
const shown = 200

// answers returns the events that came from the world or the user, and those of the extra kinds. It
// leaves out drift, whose timing varies and which is compared in the turn's diff.
func answers(events []record.Event, also ...record.Kind) []record.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e record.Event) bool {
		return !slices.Contains([]record.Kind{record.KindUser, record.KindWake, record.KindResult, record.KindAct}, e.Kind) && !slices.Contains(also, e.Kind)
	})
}

// inEvents returns the first difference between the events of two trials. It skips changes that the
// expectations ignore, such as a real world's timestamps.
func (c comparison) inEvents(was, now *record.Trial) *Difference {
	var also []record.Kind
	if c.hosted {
		also = append(also, record.KindReply)
	}
	// If a time limit ended the trial, its last refusal came from that limit and is not compared.
	cut := 0
	if all := answers(was.Events); was.Stop != nil && len(all) > 0 {
		last := all[len(all)-1]
		refused := last.Result != nil && last.Result.Err != nil
		if refused && (was.Stop.Code == "time_limit" || was.Stop.Code == "agent_broke" && last.Result.Code() == gate.CodeLimit) {
			cut = last.Seq
		}
	}
	seq, argsWas, argsNow := 0, arguments(was), arguments(now)
	for turn := 0; turn <= max(was.Turns[len(was.Turns)-1].Number, now.Turns[len(now.Turns)-1].Number); turn++ {
		before, after := answers(was.EventsOf(turn), also...), answers(now.EventsOf(turn), also...)
		last := c.until != nil && turn >= c.until.Turn
		for i := range max(len(before), len(after)) {
			if last && (i >= len(before) || before[i].Seq >= c.until.Seq) {
				return nil
			}
			d := &Difference{Seq: seq + 1, Turn: turn, Step: "the turn", What: "next step", Was: "nothing more", Now: "nothing more", like: c.like}
			if i < len(after) {
				d.Now = step(after[i], argsNow)
			}
			if i >= len(before) {
				return d
			}
			old := before[i]
			seq, d.Seq, d.Was = old.Seq, old.Seq, step(old, argsWas)
			if seq == cut {
				return nil
			}
			if i >= len(after) || old.Kind != after[i].Kind || old.Tool != after[i].Tool {
				return d
			}
			d.Step, d.Call = d.Was, old.Call
			if d.between(old, after[i], c.expect) {
				return d
			}
		}
		if last {
			return nil
		}
		if d := (&Difference{Seq: seq + 1, Turn: turn, Step: "the turn's end", like: c.like}); d.inDiffs(diffOf(was, turn), diffOf(now, turn), c.expect) {
			return d
		}
	}
	return nil
}

func diffOf(rec *record.Trial, turn int) world.Diff {
	if i := slices.IndexFunc(rec.Turns, func(t record.Turn) bool { return t.Number == turn }); i >= 0 {
		return rec.Turns[i].Diff
	}
	return nil
}

// arguments maps the number of each call to its arguments.
func arguments(rec *record.Trial) map[int]any {
	args := map[int]any{}
	for _, c := range record.Calls(rec.Events) {
		args[c.Number] = c.Args
	}
	return args
}

func step(e record.Event, args map[int]any) string {
	switch e.Kind {
	case record.KindAct:
		return "the act " + phrase.Call(e.Tool, e.Args, 60)
	case record.KindResult:
		return phrase.Call(e.Tool, args[e.Call], 60)
	case record.KindReply:
		return "the program's reply"
	}
	return "the " + string(e.Kind) + " message"
}

// between fills in how two events of one kind differ, and reports whether they do.
func (d *Difference) between(was, now record.Event, expect []scenario.Expectation) bool {
	if d.inValues("text", was.Text, now.Text) {
		return true
	}
	if was.Result != nil && now.Result != nil {
		if was.Result.Code() != now.Result.Code() {
			d.What, d.Was, d.Now = "result", outcome(*was.Result), outcome(*now.Result)
			return true
		}
		if d.inValues("result", was.Result.Value(), now.Result.Value()) {
			return true
		}
	}
	// When calls ran at the same time, timing decides which of them a change is attributed to, so
	// their diffs are not compared.
	return len(was.SharedWith)+len(now.SharedWith) == 0 && d.inDiffs(was.Diff, now.Diff, expect)
}

func outcome(r record.Result) string {
	if r.Err != nil {
		return r.Err.Code + ": " + phrase.Cut(r.Err.Message, shown)
	}
	return record.OK + ": " + phrase.Value(r.Output, shown)
}

// inValues reports whether two values differ, and fills in the first part that does. If the whole
// of a long result were shown, that part might be cut off.
func (d *Difference) inValues(what string, was, now any) bool {
	if now = d.like.Align(was, now); value.Equal(was, now) {
		return false
	}
	var path []string
	path, d.Was, d.Now = tree.FirstDifference(was, now, formatFromDifference)
	d.What = match.Format(append([]string{what}, path...))
	return true
}

func member(o value.Object, key string) string {
	if !o.Has(key) {
		return "absent"
	}
	return phrase.Value(o.Get(key), shown)
}

// formatFromDifference formats a value. For a text, it drops most of a long prefix that other shares.
func formatFromDifference(v, other any) string {
	a, _ := v.(string)
	b, _ := other.(string)
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if same >= shown/2 {
		v = "…" + string(x[same-shown/4:])
	}
	return phrase.Value(v, shown)
}

func (d *Difference) inDiffs(was, now world.Diff, expect []scenario.Expectation) bool {
	keys := map[string][]string{}
	byPath := func(diff world.Diff) value.Object {
		var b value.Builder
		for _, c := range itemized(diff) {
			if c.Op == world.Removed {
				c.After = "(removed)"
			}
			path := match.Format(c.Path)
			keys[path] = c.Path
			b.Add(path, c.After)
		}
		return b.Object()
	}
	a, b := byPath(was), byPath(now)
	b = d.like.Align(a, b).(value.Object)
	for path := range value.DifferingKeys(a, b) {
		gap := judge.NotIgnored(expect, world.Diff{{Op: world.Changed, Path: keys[path], Before: a.Get(path), After: b.Get(path)}})
		if len(gap) == 0 {
			continue
		}
		if a.Has(path) && b.Has(path) {
			d.inValues("_", gap[0].Before, gap[0].After)
			d.What = "change to " + match.Format(gap[0].Path) + strings.TrimPrefix(d.What, "_")
		} else {
			d.What, d.Was, d.Now = "change to "+path, member(a, path), member(b, path)
		}
		return true
	}
	return false
}

func changes(diff world.Diff) string {
	list := make([]string, len(diff))
	for i, c := range diff {
		list[i] = phrase.Change(c, 60)
	}
	return phrase.Some(list, "; ")
}
