package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The tools for files run commands too, so they can do exactly what the shell can.

const (
	bash = "bash"
	// fileError and commandError are the codes with which tools refuse.
	fileError    = "file_error"
	commandError = "bad_command"
	// maxFile is the size of the largest file that read_file and edit_file open.
	maxFile = 16 << 20
)

const pathArgument = `"path": {"type": "string", "minLength": 1, "description": "Relative to the workspace, or absolute."}`

var tools = []world.Tool{{
	Name: "shell",
	Description: "Run a bash command in the workspace, and get its exit status and output. " +
		"Each command starts afresh in the workspace's root. Files last, but variables and background processes end with the command.",
	Schema: arguments(`"command"`, `"command": {"type": "string", "minLength": 1}`),
}, {
	Name: "read_file", Description: "Read a text file.", ReadOnly: true,
	Schema: arguments(`"path"`, pathArgument+`, "line": {"type": "integer", "minimum": 1, "description": "The line to start at, for a long file."}`),
}, {
	Name: "write_file", Description: "Create a file or replace its content. Missing folders are made.",
	Schema: arguments(`"path", "content"`, pathArgument+`, "content": {"type": "string"}`),
}, {
	Name: "edit_file", Description: "Replace a piece of a text file.",
	Schema: arguments(`"path", "old", "new"`, pathArgument+`, "new": {"type": "string"},
		"old": {"type": "string", "minLength": 1, "description": "The text to replace. It must occur exactly once."}`),
}}

func arguments(required, properties string) []byte {
	return fmt.Appendf(nil, `{"type": "object", "additionalProperties": false, "required": [%s], "properties": {%s}}`, required, properties)
}

// Call implements [world.World].
func (w *instance) Call(ctx context.Context, tool string, args value.Object) (result any, err error) {
	args = w.Expand(args).(value.Object)
	switch path := args.Text("path"); tool {
	case "shell":
		var o outcome
		o, err = w.run(ctx, "", w.settings.maxOutput, args.Text("command"))
		result = value.NewObject("exit", o.exit, "stdout", o.stdout.text(), "stderr", o.stderr.text()+o.note)
	case "read_file":
		result, err = w.readFrom(ctx, path, max(int(args.Int("line")), 1))
	case "write_file":
		result, err = "Wrote "+path, w.write(ctx, path, args.Text("content"))
	case "edit_file":
		result, err = "Edited "+path, w.edit(ctx, path, args.Text("old"), args.Text("new"))
	}
	w.AfterCall(err)
	if refusal, ok := errors.AsType[*world.Error](err); ok {
		return nil, world.Refuse(refusal.Code, "%s", w.Abbreviate(refusal.Message))
	}
	return w.Abbreviate(result), w.AbbreviateError(err)
}

// onFile runs a script whose $1 is the path. Anything but an ordinary file is refused,
// since a pipe or a device might never end.
func (w *instance) onFile(ctx context.Context, path, script, input string) (*capture, error) {
	const guard = `if [ -e "$1" ] && [ ! -f "$1" ]; then echo "it is not an ordinary file" >&2; exit 1; fi; `
	o, err := w.run(ctx, input, maxFile, guard+script, bash, path)
	if err == nil && o.exit != 0 {
		reason := strings.TrimSpace(o.stderr.text() + o.note)
		// Only the cause is kept, since the rest is about the script.
		if i := strings.LastIndex(reason, ": "); i >= 0 {
			reason = reason[i+2:]
		}
		return nil, world.Refuse(fileError, "%s: %s", path, reason)
	}
	return o.stdout, err
}

func (w *instance) read(ctx context.Context, path string) (string, error) {
	content, err := w.onFile(ctx, path, `cat < "$1"`, "")
	if err != nil {
		return "", err
	}
	text := string(content.start) + string(content.end)
	if content.size > maxFile || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", world.Refuse(fileError, "%s is not UTF-8 text of at most %d MiB; use the shell for it", path, maxFile>>20)
	}
	return text, nil
}

// readFrom returns as many whole lines as fit into the limit on output.
func (w *instance) readFrom(ctx context.Context, path string, first int) (string, error) {
	text, err := w.read(ctx, path)
	var shown strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		switch number++; {
		case number < first:
		case shown.Len()+len(line) <= w.settings.maxOutput:
			shown.WriteString(line)
		case number == first:
			return "", world.Refuse(fileError, "line %d of %s is too long to show; use the shell for it", number, path)
		default:
			return fmt.Sprintf("%s[The file goes on at line %d.]", shown.String(), number), nil
		}
	}
	if err == nil && first > max(number, 1) {
		err = world.Refuse(fileError, "%s ends at line %d", path, number)
	}
	return shown.String(), err
}

func (w *instance) write(ctx context.Context, path, content string) error {
	_, err := w.onFile(ctx, path, `mkdir -p -- "$(dirname -- "$1")" && cat > "$1"`, content)
	return err
}

func (w *instance) edit(ctx context.Context, path, old, replacement string) error {
	text, err := w.read(ctx, path)
	if err != nil {
		return err
	}
	switch first := strings.Index(text, old); {
	case first < 0:
		return world.Refuse(fileError, "%s does not have the old text; it must match exactly, with its spaces", path)
	case first != strings.LastIndex(text, old):
		return world.Refuse(fileError, "%s has the old text more than once; give more of what surrounds it", path)
	}
	return w.write(ctx, path, strings.Replace(text, old, replacement, 1))
}
