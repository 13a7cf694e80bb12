// Package expr evaluates the Starlark expressions of a scenario: its checks,
// its conditions, and the ${...} placeholders in its values.
package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/meter"
	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

const (
	// maxSteps ends an expression that would run for more than about a second.
	maxSteps = 50_000_000
	// maxSource bounds the depth of the syntax too: each term of a sum adds a level.
	maxSource = 64 << 10
	// maxValue bounds what a placeholder gives, and the text that placeholders are put into.
	maxValue = 16 << 20
)

var errLargeValue = fmt.Errorf("the value is larger than %d MiB", maxValue>>20)

// An Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	Source  string
	program *starlark.Program
	// names are the scope's variables that it reads, and twins are those that it also reads with their digits kept.
	names, twins []string
	// bound has the names whose value is the same in every scope.
	bound value.Object
	// texts and words are the strings and the identifiers that are written in it.
	texts, words []string
}

// Compile compiles an expression that may read the given names.
func Compile(source string, names []string) (*Expr, error) {
	e := &Expr{Source: strings.TrimSpace(source)}
	if e.Source == "" {
		return nil, errors.New("the expression is empty")
	}
	if len(e.Source) > maxSource {
		return nil, fmt.Errorf("the expression is longer than %d KiB", maxSource>>10)
	}
	tree, err := parse(e.Source)
	if syntaxErr, ok := errors.AsType[syntax.Error](err); ok {
		return nil, fmt.Errorf("not a Starlark expression: %s", syntaxErr.Msg)
	} else if err != nil {
		return nil, err
	}
	if err := refuseConstantCondition(tree); err != nil {
		return nil, err
	}
	e.texts, e.words = textsIn(tree), namesIn(tree)
	watchComparisons(tree)
	dotsToFields(tree)
	keepDigits(tree, names)
	watchIndexes(tree)
	// The meter comes last, since it hides the shapes that the other rewrites look for.
	meter.Rewrite(tree)
	file := &syntax.File{Options: options, Stmts: []syntax.Stmt{
		&syntax.AssignStmt{Op: syntax.EQ, LHS: &syntax.Ident{Name: resultName}, RHS: tree},
	}}
	starview.Rewrite(file)
	var unknown []string
	e.program, err = starlark.FileProgram(file, func(name string) bool {
		switch own, isTwin := strings.CutPrefix(name, twinPrefix); {
		case isTwin:
			e.names, e.twins = append(e.names, own), append(e.twins, own)
		case slices.Contains(names, name):
			e.names = append(e.names, name)
		case starview.Builtins.Has(name):
		case starlark.Universe.Has(name):
			return false
		case !Builtins.Has(name) && name != fieldsName && name != indexedName && name != leftName && name != rightName && name != meter.Name:
			unknown = append(unknown, name)
		}
		return true
	})
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		return nil, errors.New(list[0].Msg)
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("unknown name %q; %s", unknown[0], suggest.Hint(unknown[0], names))
	}
	return e, err
}

// CompileWith is Compile for an expression that may also read each key of bound.
func CompileWith(source string, names []string, bound value.Object) (*Expr, error) {
	e, err := Compile(source, append(bound.Keys(), names...))
	if err == nil {
		e.bound = bound
	}
	return e, err
}

// These are not valid identifiers, so they cannot clash with the names in a scope.
const (
	resultName  = "<result>"
	fieldsName  = "<fields>"
	indexedName = "<indexed>"
)

// A Scope gives names their values. It converts each value when it is first
// read, so it is not safe for concurrent use.
type Scope struct {
	values    value.Object
	later     map[string]func() any
	converted starlark.StringDict
}

// NewScope returns a scope in which each key of values is a name.
func NewScope(values value.Object) *Scope {
	s := &Scope{values: values, converted: starlark.StringDict{fieldsName: fieldsBuiltin, indexedName: indexedBuiltin, leftName: leftBuiltin, rightName: rightBuiltin, meter.Name: meter.Builtin}}
	for _, builtins := range []starlark.StringDict{Builtins, starview.Builtins} {
		for name, builtin := range builtins {
			if !values.Has(name) {
				s.converted[name] = builtin
			}
		}
	}
	return s
}

// Later gives a name a value, or a [*List], that is worked out only if it is read.
func (s *Scope) Later(name string, get func() any) *Scope {
	if s.later == nil {
		s.later = map[string]func() any{}
	}
	s.later[name] = get
	return s
}

// A List is a list that grows from one scope to the next. It converts each item once.
type List struct{ items []starlark.Value }

// Len returns the number of items.
func (l *List) Len() int { return len(l.items) }

// Append adds an item.
func (l *List) Append(v any) { l.items = append(l.items, starview.Of(v)) }

func (e *Expr) run(scope *Scope, compared *comparisons) (starlark.Value, error) {
	for _, name := range e.names {
		if scope.converted.Has(name) {
			continue
		}
		v, ok := scope.values.Lookup(name)
		if get := scope.later[name]; get != nil {
			v, ok = get(), true
		}
		if !ok {
			// The value may be kept in the scope, since all expressions of a trial have the same bound names.
			v, ok = e.bound.Lookup(name)
		}
		if !ok {
			return nil, fmt.Errorf("%q has no value yet", name)
		}
		scope.converted[name] = starview.Of(v)
		if list, ok := v.(*List); ok {
			scope.converted[name] = starlark.NewList(slices.Clip(list.items))
		}
		// One expression must not change what the next one reads.
		scope.converted[name].Freeze()
	}
	for _, name := range e.twins {
		if scope.converted.Has(twinPrefix + name) {
			continue
		}
		twin := scope.converted[name]
		if v, ok := scope.values.Lookup(name); ok && scope.later[name] == nil {
			twin = starview.OfWritten(v)
			twin.Freeze()
		}
		scope.converted[twinPrefix+name] = twin
	}
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(maxSteps)
	thread.SetLocal(meter.Name, &meter.Meter{})
	thread.SetLocal(leftName, compared)
	globals, err := e.program.Init(thread, scope.converted)
	return globals[resultName], err
}

// True reports whether the expression is true in Starlark's sense.
func (e *Expr) True(scope *Scope) (bool, error) {
	v, err := e.run(scope, &comparisons{})
	if f, ok := v.(starlark.Callable); ok {
		return false, fmt.Errorf("%s is a function, which is always true; call it", f.Name())
	}
	if list, ok := v.(*starlark.List); ok && slices.Contains(slices.Collect(list.Elements()), starlark.Value(starlark.False)) {
		return false, errors.New("it gives a list with False in it, which would count as true; put all() or any() around it")
	}
	return err == nil && bool(v.Truth()), err
}

// A NotBool is the error of a check that gave something other than True or False.
type NotBool struct {
	Type string
	// Truth is what Starlark would have taken it for.
	Truth bool
}

func (e *NotBool) Error() string {
	return "it gives a " + e.Type + ", and a check must give True or False; compare it with something, or put all(), any() or bool() around it"
}

// Holds evaluates a check. If it has a comparison whose sides never agreed in type, or its
// result hangs on two values that differ in type alone, mismatch describes that comparison.
func (e *Expr) Holds(scope *Scope) (holds bool, mismatch string, err error) {
	var compared comparisons
	v, err := e.run(scope, &compared)
	if err != nil {
		return false, "", err
	}
	result, ok := v.(starlark.Bool)
	if !ok {
		return false, "", &NotBool{v.Type(), bool(v.Truth())}
	}
	if mismatch = compared.neverEqual(); compared.mismatch != "" {
		if again, _ := e.run(scope, &comparisons{lenient: true}); again != v {
			mismatch = compared.mismatch
		}
	}
	return bool(result), mismatch, nil
}

// Value returns the expression's value.
func (e *Expr) Value(scope *Scope) (any, error) {
	v, err := e.run(scope, &comparisons{})
	if err != nil {
		return nil, err
	}
	result, err := starview.Value(v)
	if bounded.Measure(result, maxValue).Size > maxValue {
		return nil, errLargeValue
	}
	return result, err
}
