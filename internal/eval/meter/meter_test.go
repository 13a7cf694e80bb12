package meter_test

import (
	"fmt"
	"testing"

	"go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/meter"
)

// outcome runs a statement on a and b, and returns what it left, with its steps, or "error".
func outcome(t *testing.T, source string, metered bool) string {
	file, err := (&syntax.FileOptions{Set: true, GlobalReassign: true}).Parse("test", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	if metered {
		meter.Rewrite(file)
	}
	names := starlark.StringDict{meter.Name: meter.Builtin, "time": time.Module}
	program, err := starlark.FileProgram(file, names.Has)
	if err != nil {
		t.Fatal(err)
	}
	thread, m := &starlark.Thread{}, meter.ForProgram(t.Context())
	defer m.Close()
	thread.SetLocal(meter.Name, m)
	globals, err := program.Init(thread, names)
	if err != nil {
		return "error"
	}
	return fmt.Sprint(globals, thread.Steps)
}

func TestMeteringChangesNeitherResultsNorSteps(t *testing.T) {
	operands := []string{"3", "1.5", "1 << 70", "'%s'", "b'x'", "[1, 2]", "(1,)", "{'k': 1}", "set([1])", "range(2)", "None", "time.second", "time.from_timestamp(9)"}
	statements := []string{"c = a[:1]", "c = max(*a)", "c = a.join(b)", "c = a.format(b, k = b)", "a.extend(b)", "c = zip(a, b)", "c = sorted(a, key = str)"}
	for _, op := range []string{"+", "-", "*", "%", "|", "<<"} {
		statements = append(statements, "c = a "+op+" b", "alias = a\na "+op+"= b")
	}
	for _, statement := range statements {
		for _, a := range operands {
			for _, b := range operands {
				source := "a = " + a + "\nb = " + b + "\n" + statement
				if got, want := outcome(t, source, true), outcome(t, source, false); got != want {
					t.Errorf("%s\ngave %s, want %s", source, got, want)
				}
			}
		}
	}
}
