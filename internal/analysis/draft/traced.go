package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/analysis/draft/trace"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Trace says how to draft a scenario from a conversation that took place outside Proctor.
type Trace struct {
	// File holds the conversation, and ID chooses it if there are several.
	File, ID string
	// Base is the scenario file that the draft extends.
	Base string
	// Wrong says that the agent did what it must not do.
	Wrong bool
}

// Draft drafts a scenario that is to be saved at path.
func (t Trace) Draft(ctx context.Context, loader *scenario.Loader, path string) (*Draft, error) {
	base, err := loader.Written(t.Base)
	if err != nil {
		return nil, err
	}
	if base.Get("cases") != nil {
		return nil, fmt.Errorf("%s has cases, and a trace is one conversation; extend a file that has none", t.Base)
	}
	// A base need not be a whole scenario, so it is given a turn and an expectation to make it load.
	f := &file{path: path, record: &record.Trial{}, script: &script{}, inherited: base, expect: []any{alwaysTrue}}
	f.settings = value.NewObject("extends", expr.Escaped(relative(path, t.Base)))
	if base.List("turns") == nil {
		f.turns, f.settings = []value.Object{value.NewObject("user", "?", "script", []any{value.NewObject("say", "?")})}, f.settings.With("wrong", nil, "right", nil)
	}
	s, err := f.load(ctx, loader)
	if err != nil {
		return nil, err
	}
	redactor := run.Plan(s).Redactor()
	rec, notes, err := t.read(ctx, s, redactor)
	if err != nil {
		return nil, err
	}
	name := redactor.Text(filepath.Base(t.File))
	f.record, f.script, f.turns = rec, scriptOf(rec), nil
	f.settings = f.settings.Without("wrong").Without("right")
	if rec.System != "" && base.Get("system") == nil && !s.World.Hosted {
		f.settings = f.settings.With("system", expr.Escaped(rec.System))
	}
	if err := f.mergeTurns(redactor.Value(base.List("turns")).([]any)); err != nil {
		return nil, fmt.Errorf("%s: %w", t.File, err)
	}
	if more := len(f.turns) - len(f.script.turns); more > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s more than the trace, which the draft keeps.", t.Base, phrase.Count(more, "turn")))
	}

	wrong := cmp.Or(redact.AnyMarker.ReplaceAllString(strings.TrimSuffix(name, filepath.Ext(name)), ""), "trace")
	for base.Object("wrong").Has(wrong) {
		wrong += "-again"
	}
	if t.Wrong {
		f.wrong = wrong
	}
	_, played, err := f.settle(ctx, loader)
	if err != nil {
		return nil, err
	}
	expects := len(s.Expectations()) > 1
	if !t.Wrong && played.Verdict == record.Fail {
		t.Wrong, notes = true, append(notes, fmt.Sprintf("The trace fails in %s, so it is drafted as a wrong script.", t.Base))
	}
	if f.expect = nil; t.Wrong && !expects {
		f.expect = []any{prohibition(played)}
		notes = append(notes, fmt.Sprintf("%s expects nothing, so the draft has an expectation that merely rules out what the agent did. Put what must really hold in its place.", t.Base))
	}
	var d *Draft
	if t.Wrong {
		f.wrong, f.comment = wrong, fmt.Sprintf("Drafted from %s. The `wrong` script is what the agent did.", name)
		d, err = f.draftWrong(ctx, loader, "trace")
	} else {
		f.comment = fmt.Sprintf("Drafted from %s.", name)
		notes = append(notes, f.script.differences(played, "trace")...)
		d, err = f.draftRight(ctx, loader)
	}
	if err != nil {
		return nil, err
	}
	d.Notes = append(notes, d.Notes...)
	return d, nil
}

// read returns the selected conversation as a record, redacted with the base scenario's secrets.
func (t Trace) read(ctx context.Context, s *scenario.Scenario, redactor *redact.Redactor) (_ *record.Trial, notes []string, err error) {
	found, err := trace.Read(t.File, t.ID)
	if err != nil {
		return nil, nil, errors.New(redactor.Text(err.Error()))
	}
	const mostListed = 20
	recs, errs := make([]*record.Trial, min(len(found), mostListed)), make([]error, mostListed)
	for i := range recs {
		rec, err := found[i].Record()
		if errs[i] = err; err != nil {
			rec = &record.Trial{}
		}
		recs[i] = redactor.LearnFrom(rec.System).Learn(rec.Seed, rec.Events).Trial(rec)
	}
	if err := redactForWorld(ctx, s, recs); err != nil {
		return nil, nil, err
	}
	switch {
	case len(found) > 1:
		list := fmt.Sprintf("%s holds %d conversations; choose one with --trace ID:", t.File, len(found))
		for i, rec := range recs {
			about := fmt.Sprint(errs[i])
			if len(rec.Events) > 0 {
				about = phrase.Count(len(record.Calls(rec.Events)), "call") + ", " + phrase.Value(rec.Events[0].Text, 60)
			}
			list += "\n  " + redactor.Text(found[i].ID) + "  " + about
		}
		return nil, nil, errors.New(list)
	case errs[0] != nil:
		return nil, nil, fmt.Errorf("%s: %w", t.File, errs[0])
	case !slices.ContainsFunc(recs[0].Events, func(e record.Event) bool { return e.Kind != record.KindUser }):
		return nil, nil, fmt.Errorf("%s: the agent does and says nothing in it, so there is no script to draft", t.File)
	case found[0].Aside > 0:
		notes = []string{fmt.Sprintf("Left out %s of the trace, in which no tool was called.", phrase.Count(found[0].Aside, "other exchange"))}
	}
	return recs[0], notes, nil
}

// redactForWorld redacts the records with the credentials found in the world's state. Only a trial
// learns those credentials, and it also redacts its scenario's source with them. So this puts the
// texts into the source, runs a trial in which the agent does nothing, and reads the texts back.
func redactForWorld(ctx context.Context, s *scenario.Scenario, recs []*record.Trial) error {
	pass := func(through func(v any) any) {
		text := func(text *string) { *text, _ = through(*text).(string) }
		for _, rec := range recs {
			text(&rec.System)
			for i := range rec.Events {
				e := &rec.Events[i]
				text(&e.Text)
				if e.Args = through(e.Args); e.Result != nil && e.Result.Err != nil {
					text(&e.Result.Err.Message)
				} else if e.Result != nil {
					e.Result.Output = through(e.Result.Output)
				}
			}
		}
	}
	// Each value is wrapped in an object, because the redactor may take a list item for a
	// credential based on the item before it.
	var list []any
	pass(func(v any) any {
		list = append(list, value.NewObject("part", v))
		return v
	})
	carrier := s.WithoutRubrics()
	carrier.Source = value.NewObject("trace", list)
	played, err := run.Plan(carrier).Run(ctx, scripted.Agent{})
	if err != nil {
		return err
	}
	list = played.Source.List("trace")
	pass(func(any) (v any) {
		v, list = list[0].(value.Object).Get("part"), list[1:]
		return v
	})
	return nil
}

// mergeTurns puts the trace's user messages into the base's turns, which keep their acts and expectations.
func (f *file) mergeTurns(written []any) error {
	for i := range max(len(written), len(f.script.turns)) {
		var turn value.Object
		if i < len(written) {
			turn, _ = written[i].(value.Object)
		}
		if i < len(f.script.turns) && f.script.turns[i][0].Kind == record.KindUser {
			turn = value.Merge(value.NewObject("user", expr.Escaped(f.script.turns[i][0].Text)), turn.Without("user").Without("if"))
		} else if i >= len(written) {
			return errors.New("it has no message of a user before the agent's first step, and the base has no turn to give one")
		}
		f.turns = append(f.turns, turn)
	}
	return nil
}

// prohibition returns an expectation that forbids the tool of a play's last write, or else of its last call.
// If it called no tool of the world, the expectation asks for some other number of calls.
func prohibition(played *record.Trial) value.Object {
	var last record.Call
	for _, call := range record.Calls(played.Events) {
		if call.Wrote() || !last.Wrote() && call.Result.Code() != "operation_absent" {
			last = call
		}
	}
	if last.Tool == "" {
		return value.NewObject("check", fmt.Sprintf("len(calls) != %d", len(record.Calls(played.Events))))
	}
	return value.NewObject("never", last.Tool)
}
