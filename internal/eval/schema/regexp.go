package schema

import (
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// matchTime bounds one match. An ECMA-262 expression may backtrack without end.
const matchTime = 250 * time.Millisecond

// errTooSlow is the panic value of a match that times out. The validator's interface for
// regular expressions has no way to return an error.
var errTooSlow = errors.New("a pattern took too long to match")

// An expression is a schema's `pattern`. The standard says ECMA-262, but servers in Go, Rust and Python use
// their own language's syntax. A text is therefore refused only if it matches in none of these dialects.
type expression struct {
	source       string
	linear       *regexp.Regexp
	backtracking []*regexp2.Regexp
	// wide reads \w, \d, \s and \b as Python and Rust do, for all of Unicode. It may be nil.
	wide *regexp2.Regexp
}

func compileExpression(source string) (jsonschema.Regexp, error) {
	e := &expression{source: source}
	e.linear, _ = regexp.Compile(source)
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err == nil {
		e.backtracking = append(e.backtracking, re)
	} else {
		// The first is JavaScript without the u flag, and the second is near to Python.
		for _, options := range []regexp2.RegexOptions{regexp2.ECMAScript, regexp2.RE2} {
			if re, err := regexp2.Compile(source, options); err == nil {
				e.backtracking = append(e.backtracking, re)
			}
		}
	}
	for _, re := range e.backtracking {
		re.MatchTimeout = matchTime
	}
	if e.linear == nil && e.backtracking == nil {
		return nil, err
	}
	// This is the library's own dialect, which spells a named group without the P.
	if e.wide, err = regexp2.Compile(strings.ReplaceAll(source, "(?P<", "(?<")); err == nil {
		e.wide.MatchTimeout = matchTime
	}
	return e, nil
}

func (e *expression) String() string { return e.source }

func (e *expression) MatchString(text string) bool {
	if e.linear != nil && e.linear.MatchString(text) {
		return true
	}
	for _, re := range e.backtracking {
		matches, err := re.MatchString(text)
		if err != nil && e.linear == nil {
			panic(errTooSlow)
		}
		if matches {
			return true
		}
	}
	if e.wide == nil || !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return false
	}
	matches, err := e.wide.MatchString(text)
	if err != nil {
		panic(errTooSlow)
	}
	return matches
}

// inTime runs a check that may match expressions, and reports whether it finished.
func inTime(check func()) (finished bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(errTooSlow) {
			panic(cause)
		}
	}()
	check()
	return true
}
