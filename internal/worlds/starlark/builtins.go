package starlark

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"time"

	starjson "go.starlark.net/lib/json"
	starmath "go.starlark.net/lib/math"
	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/meter"
	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// predeclared is all that a world's code can reach, besides Starlark's own names.
var predeclared = func() starlark.StringDict {
	names := starlark.StringDict{
		"tool":          starlark.NewBuiltin("tool", declare),
		"act":           starlark.NewBuiltin("act", declare),
		"refuse":        starlark.NewBuiltin("refuse", refuse),
		"index":         starlark.NewBuiltin("index", newIndex),
		"now":           starlark.NewBuiltin("now", now),
		"advance_clock": starlark.NewBuiltin("advance_clock", advanceClock),
		meter.Name:      meter.Builtin,
		"math":          starmath.Module,
		"json":          replaced(starjson.Module, starlark.NewBuiltin("decode", decode)),
		"time":          replaced(startime.Module, starlark.NewBuiltin("now", timeNow), starlark.NewBuiltin("from_timestamp", fromTimestamp)),
	}
	maps.Copy(names, expr.Builtins)
	maps.Copy(names, starview.Builtins)
	return names
}()

func replaced(module *starlarkstruct.Module, builtins ...*starlark.Builtin) *starlarkstruct.Module {
	members := maps.Clone(module.Members)
	for _, b := range builtins {
		members[b.Name()] = b
	}
	return &starlarkstruct.Module{Name: module.Name, Members: members}
}

var errorCode = regexp.MustCompile(`^[\w.:-]+$`)

func refuse(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var e world.Error
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "code", &e.Code, "message", &e.Message, "retryable?", &e.Retryable); err != nil {
		return nil, err
	}
	if !errorCode.MatchString(e.Code) || e.Code == record.OK {
		return nil, fmt.Errorf(`refuse: %q cannot be the code of a failure; give one such as "not_found", and then the message`, e.Code)
	}
	return nil, &e
}

// decode replaces json.decode, so that it returns starview's dicts.
func decode(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text string
	var otherwise starlark.Value
	if err := starlark.UnpackArgs("json.decode", args, kwargs, "x", &text, "default?", &otherwise); err != nil {
		return nil, err
	}
	v, err := value.Parse([]byte(text))
	switch {
	case err == nil:
		return starview.Of(v), nil
	case otherwise != nil:
		return otherwise, nil
	}
	return nil, fmt.Errorf("json.decode: %w", err)
}

func clockOf(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple, params ...any) (*time.Time, error) {
	clock, ok := thread.Local(clockKey).(*time.Time)
	if !ok {
		return nil, fmt.Errorf("%s: only a tool or an act has a clock", b.Name())
	}
	return clock, starlark.UnpackArgs(b.Name(), args, kwargs, params...)
}

func now(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	clock, err := clockOf(thread, b, args, kwargs)
	if err != nil {
		return nil, err
	}
	return starlark.String(clock.Format(time.RFC3339)), nil
}

func timeNow(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	clock, err := clockOf(thread, b, args, kwargs)
	if err != nil {
		return nil, err
	}
	return startime.Time(*clock), nil
}

func advanceClock(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	const century = 100 * 365 * 24 * 60 * 60
	var given starlark.Value
	clock, err := clockOf(thread, b, args, kwargs, "seconds", &given)
	if err != nil {
		return nil, err
	}
	seconds, ok := starlark.AsFloat(given)
	if !ok || math.IsNaN(seconds) || seconds < 0 || seconds > century {
		return nil, fmt.Errorf("advance_clock: got %s, want a number of seconds, from 0 to a century", given)
	}
	*clock = clock.Add(time.Duration(seconds * float64(time.Second)))
	return starlark.None, nil
}

// fromTimestamp gives UTC, where the module's own gives the machine's zone.
func fromTimestamp(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var seconds, nanoseconds int64
	err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &seconds, &nanoseconds)
	return startime.Time(time.Unix(seconds, nanoseconds).UTC()), err
}
