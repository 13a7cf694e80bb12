package starlark

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
)

func line(at syntax.Position) string { return fmt.Sprintf("%s:%d", at.Filename(), at.Line) }

// withLines adds the source line and the call stack to an error from the world's code. It does not
// wrap the error, so the result is never mistaken for a refusal.
func withLines(err error) error {
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		return errors.New(err.Error())
	}
	var lines []string
	for _, frame := range slices.Backward(failure.CallStack) {
		if frame.Pos.Line > 0 {
			lines = append(lines, line(frame.Pos))
		}
	}
	const most = 4
	lines = slices.Compact(lines)
	message := strings.TrimPrefix(failure.Msg, "Starlark computation cancelled: ")
	switch len(lines) {
	case 0:
		return errors.New(message)
	case 1:
		return fmt.Errorf("%s: %s", lines[0], message)
	}
	return fmt.Errorf("%s: %s (called from %s)", lines[0], message, strings.Join(lines[1:min(len(lines), most)], ", "))
}

// valueError is the error for a function that left behind what JSON cannot hold.
func valueError(fn *starlark.Function, name string, err error) error {
	if notJSON, ok := errors.AsType[*starview.NotJSON](err); ok {
		name += notJSON.Path
	}
	return fmt.Errorf("%s: after %s, in %s: %w", line(fn.Position()), fn.Name(), name, err)
}

// pythonisms are common Python constructs that Starlark lacks, and for which the parser's message is unhelpful.
var pythonisms = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^\s*(import|from)\b`), "Starlark has no import: json, math and time are there already, and load() reads a neighbouring file"},
	{regexp.MustCompile(`^\s*(raise|try|except)\b`), "Starlark has no exceptions: call refuse(CODE, MESSAGE)"},
	{regexp.MustCompile(`^\s*del\b`), "Starlark has no del: use pop()"},
	{regexp.MustCompile(`\bis (not )?(None|True|False)\b`), "Starlark has no `is`: write == or !="},
	{regexp.MustCompile(`\bf["']`), "Starlark has no f-strings: use % or format()"},
	{regexp.MustCompile(`^\s*def .*(\w\s*:\s*\w.*\)|->)`), "Starlark has no type annotations: give the types in tool(args = ...)"},
	{regexp.MustCompile(`\w\([^\[{]* for \w`), "Starlark has no generator expressions: put the loop in []"},
}

func pythonHint(text []byte, number int) string {
	lines := strings.Split(string(text), "\n")
	for _, p := range pythonisms {
		if number >= 1 && number <= len(lines) && p.pattern.MatchString(lines[number-1]) {
			return " (" + p.advice + ")"
		}
	}
	return ""
}
