package tau

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/value"
)

// liveMessages is the most messages that a simulated customer may send: half of tau-bench's 200
// steps.
const liveMessages = 100

func (d *Data) id(t *task) string { return d.name + "-" + t.id }

// scenario returns the scenario file for a task. messages is the most messages that its customer
// may send.
func (d *Data) scenario(t *task, messages int) (File, error) {
	user := value.NewObject("goal", expr.Escaped(cmp.Or(t.goal, "The recordings do not say.")))
	if t.persona != "" {
		user = user.With("persona", expr.Escaped(t.persona))
	}
	user = user.With("until", "all that you want is done or refused, or you have been handed over to a person.", "max_turns", messages)
	text, err := document.YAML(value.NewObject(
		"extends", d.base(), "id", d.id(t), "title", fmt.Sprintf("tau-bench %s, task %s", d.name, t.id),
		"turns", []any{value.NewObject("user", user, "script", t.script())}, "expect", t.expectations(),
	))
	return File{d.id(t) + ".yaml", []byte(text)}, err
}

// script returns the reference script. It always ends with a message, so that it is never empty.
func (c criteria) script() []any {
	var steps []any
	for _, a := range c.actions {
		// Some tasks list calls that fail, and the benchmark passes over their errors.
		steps = append(steps, value.NewObject("call", expr.Escaped(a.Tool), "args", expr.Escaped(a.Args), "result", "any"))
	}
	return append(steps, value.NewObject("say", expr.Escaped(cmp.Or(strings.Join(c.outputs, "; "), "That is all that I can do."))))
}

func (c criteria) expectations() []any {
	var list []any
	if slices.Contains(c.basis, byState) {
		list = append(list, value.NewObject("same_state_as", "script"))
	}
	for _, output := range counted(c, byOutputs, c.outputs) {
		check := fmt.Sprintf(`any([%s in text.lower().replace(",", "") for text in replies])`, quoted(strings.ToLower(output)))
		list = append(list, value.NewObject("check", check, "why", expr.Escaped("The agent must tell the customer "+phrase.Value(output, 200)+".")))
	}
	for _, assertion := range counted(c, byAssertions, c.assertions) {
		list = append(list, value.NewObject("rubric", expr.Escaped(assertion)))
	}
	for _, a := range counted(c, byActions, c.actions) {
		// Any attempt counts, even one that failed.
		list = append(list, value.NewObject("not", value.NewObject("never", expr.Escaped(a.Tool), "args", expr.Escaped(a.Args))))
	}
	if list == nil {
		return []any{value.NewObject("check", "True", "why", "The task has no criterion that counts.")}
	}
	return list
}

func counted[T any](c criteria, part string, items []T) []T {
	if slices.Contains(c.basis, part) {
		return items
	}
	return nil
}

// quoted writes text as a Starlark string. It escapes ${, so that the scenario's loader does not
// evaluate it.
func quoted(text string) string {
	return strings.ReplaceAll(syntax.Quote(text, false), "${", `\x24{`)
}

// Write puts a scenario for each task into dir, and returns their number. It writes
// nothing if that would replace a file which someone may have edited.
func (d *Data) Write(dir string) (int, error) {
	scenarios, others, err := d.Scenarios()
	if err != nil {
		return 0, err
	}
	var missing []File
	for _, f := range slices.Concat(others, scenarios) {
		path := filepath.Join(dir, f.Path)
		if old, err := document.Read(path, document.MaxDump); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, f)
		} else if !bytes.Equal(old, f.Content) {
			return 0, cmp.Or(err, fmt.Errorf("%s is there already, with other content; remove it, or name another --out", path))
		}
	}
	for _, f := range missing {
		if err := outfile.Create(filepath.Join(dir, f.Path), f.Content); err != nil {
			return 0, err
		}
	}
	return len(scenarios), nil
}
