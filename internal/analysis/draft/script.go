package draft

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// noResult is the code of a call whose result was not recorded.
const noResult = "no_result"

// A script holds an agent's recorded events, and converts them to script steps.
type script struct {
	// turns has the recorded events for each turn of the scenario.
	turns [][]record.Event
	// ids are the generated values that later steps read from a result.
	ids map[string]origin
	// codes maps the number of a call to the error code that the step expects.
	codes map[int]string
}

// scriptOf returns all that the agent did in a record, turn by turn.
func scriptOf(rec *record.Trial) *script {
	s := &script{}
	for turn := 1; len(rec.Turns) > 0 && turn <= rec.Turns[len(rec.Turns)-1].Number; turn++ {
		s.turns = append(s.turns, rec.EventsOf(turn))
	}
	return s
}

// calls returns the calls of a turn that name a tool. Turns count from 0 here.
func (s *script) calls(turn int) []record.Call {
	return slices.DeleteFunc(record.Calls(s.turns[turn]), func(c record.Call) bool { return c.Tool == "" })
}

// steps returns the steps of each turn.
func (s *script) steps() [][]any {
	steps, done := make([][]any, len(s.turns)), 0
	for turn, events := range s.turns {
		calls := s.calls(turn)
		for _, e := range events {
			if e.Kind == record.KindReply {
				steps[turn] = append(steps[turn], value.NewObject("say", s.withPlaceholders(e.Text, done)))
			} else if e.Kind == record.KindCall && e.Tool != "" {
				steps[turn] = append(steps[turn], s.step(calls[0], done))
				done, calls = calls[0].Number, calls[1:]
			}
		}
	}
	return steps
}

func (s *script) step(call record.Call, done int) value.Object {
	step := value.NewObject("call", expr.Escaped(call.Tool))
	if !value.Equal(call.Args, value.Object{}) {
		step = step.With("args", s.withPlaceholders(call.Args, done))
	}
	for _, from := range s.ids {
		if from.call == call.Number {
			step = step.With("as", resultName(call.Number))
		}
	}
	if code := s.codes[call.Number]; code != "" {
		step = step.With("result", code)
	}
	return step
}

// expectErrorCodes marks each call that failed both in the record and in the new trial as expected to fail. It
// uses the new trial's error code, because a trace has no codes and a record's may be out of date.
func (s *script) expectErrorCodes(played *record.Trial) {
	s.codes = map[int]string{}
	s.eachPair(played, func(was, now record.Call) {
		if was.Result.Err != nil && was.Result.Code() != noResult && now.Result.Err != nil && !now.Struck() {
			s.codes[was.Number] = now.Result.Code()
		}
	})
}

// named returns the script in the form used under `wrong`: a list of steps for a single turn, or
// else a list for each turn.
func (s *script) named() any {
	steps := s.steps()
	for len(steps) > 0 && steps[len(steps)-1] == nil {
		steps = steps[:len(steps)-1]
	}
	list := []any{}
	for _, turn := range steps {
		list = append(list, append([]any{}, turn...))
	}
	if len(list) == 1 {
		return list[0]
	}
	return list
}

// settle plays the script until it needs no more placeholders, and returns the last play. One
// play may not show them all, since a call with a stale id gives no result to learn from.
func (s *script) settle(play func() (*record.Trial, error)) (*record.Trial, error) {
	for {
		played, err := play()
		if err != nil || !s.findIDs(played) {
			return played, err
		}
	}
}

// eachPair visits each recorded call together with the same call of a play.
func (s *script) eachPair(played *record.Trial, visit func(was, now record.Call)) {
	for turn := range s.turns {
		now := record.Calls(played.EventsOf(turn + 1))
		for i, was := range s.calls(turn) {
			if i < len(now) && now[i].Tool == was.Tool {
				visit(was, now[i])
			}
		}
	}
}

// differences has a sentence for each call whose result in the play is not the recorded one.
func (s *script) differences(played *record.Trial, source string) (notes []string) {
	made := 0
	s.eachPair(played, func(was, now record.Call) {
		made++
		a, b := was.Result, now.Result
		if a.Code() == noResult || a.Err != nil && b.Err != nil || a.Text() == b.Text() || value.Equal(a.Value(), b.Value()) {
			return
		}
		show := func(part, _ any) string { return phrase.Value(part, 100) }
		path, old, fresh := tree.FirstDifference(a.Value(), b.Value(), show)
		if (a.Err == nil) != (b.Err == nil) {
			path, old, fresh = nil, show(a.Value(), nil), show(b.Value(), nil)
		}
		where := match.Format(append([]string{"result"}, path...))
		notes = append(notes, fmt.Sprintf("Call %d, %s, differs: its %s is %s in the %s, and %s here.", was.Number, was.Tool, where, old, source, fresh))
	})
	for turn := range s.turns {
		made -= len(s.calls(turn))
	}
	if made < 0 {
		notes = append(notes, fmt.Sprintf("The play left out %s of the %s.", phrase.Count(-made, "call"), source))
	}
	return notes
}
