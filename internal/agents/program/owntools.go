package program

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file says how the presets' own tools correspond to those of the workspace world.

// The workspace's tools, and the codes with which they refuse.
const (
	shell, readFile, writeFile, editFile = "shell", "read_file", "write_file", "edit_file"
	commandError, fileError              = "bad_command", "file_error"
)

// An ownTool is a tool that a preset runs itself.
type ownTool struct {
	// serves names the world's tools that this tool corresponds to.
	serves []string
	// calls translates the tool's arguments into one or more calls to those tools.
	calls func(args value.Object) []agent.Call
	// result parses the text that the program sends to its model as the call's result.
	result func(text string, failed bool) agent.Result
}

var codexTools = map[string]ownTool{
	"exec_command":  renamed(shell, codexOutput, "cmd", "command"),
	"write_stdin":   renamed(shell, codexOutput, "chars", "command"),
	"shell_command": renamed(shell, codexOutput),
	"shell":         {[]string{shell}, codexWords, codexOutput},
	"apply_patch":   {[]string{editFile, writeFile}, patchCalls, patchOutput},
}

var claudeTools = map[string]ownTool{
	"Bash":  renamed(shell, claudeOutput),
	"Read":  renamed(readFile, claudeContent, "file_path", "path", "offset", "line"),
	"Write": renamed(writeFile, fileOutput, "file_path", "path"),
	"Edit":  {[]string{editFile}, claudeEdit, fileOutput},
}

// renamed returns a tool that differs from the world's in the names of its arguments.
func renamed(tool string, result func(string, bool) agent.Result, pairs ...string) ownTool {
	return ownTool{[]string{tool}, func(args value.Object) []agent.Call { return call(tool, args, pairs...) }, result}
}

// call builds a call to tool. pairs lists arguments to rename, as old and new names. Arguments with no effect on the
// world are dropped.
func call(tool string, args value.Object, pairs ...string) []agent.Call {
	for i := 0; i < len(pairs); i += 2 {
		if v, given := args.Lookup(pairs[i]); given {
			args = args.Without(pairs[i]).With(pairs[i+1], v)
		}
	}
	for _, name := range []string{"description", "justification", "timeout", "timeout_ms", "yield_time_ms", "max_output_tokens"} {
		args = args.Without(name)
	}
	if tool == shell && !args.Has("command") {
		args = args.With("command", "") // Codex only waits for more output of a command.
	}
	return []agent.Call{{Tool: tool, Args: args}}
}

// codexWords reads a command that is a list of words, nearly always a shell and its script.
func codexWords(args value.Object) []agent.Call {
	var words []string
	for _, word := range args.List("command") {
		text, _ := word.(string)
		words = append(words, text)
	}
	if len(words) == 3 && strings.HasSuffix(words[0], "sh") && (words[1] == "-c" || words[1] == "-lc") {
		words = words[2:]
	}
	if words != nil {
		args = args.With("command", strings.Join(words, " "))
	}
	return call(shell, args)
}

func claudeEdit(args value.Object) []agent.Call {
	if args.Get("replace_all") == false {
		args = args.Without("replace_all")
	}
	if args.Get("old_string") == "" {
		// An edit with an empty old_string creates a file.
		return call(writeFile, args.Without("old_string"), "file_path", "path", "new_string", "content")
	}
	return call(editFile, args, "file_path", "path", "old_string", "old", "new_string", "new")
}

var patchHeader = regexp.MustCompile(`(?m)^\s*\*\*\* (Add|Update|Delete) File: (.*)\n?`)

// patchCalls gives each file of a patch a call, so that a scenario can tell them apart by their paths.
func patchCalls(args value.Object) (calls []agent.Call) {
	patch := args.Text("input")
	bodies := patchHeader.Split(patch, -1)
	for i, header := range patchHeader.FindAllStringSubmatch(patch, -1) {
		file := value.NewObject("path", strings.TrimSpace(header[2]))
		var before, after strings.Builder
		for line := range strings.Lines(bodies[i+1]) {
			if to, moves := strings.CutPrefix(line, "*** Move to: "); moves {
				file = file.With("move_to", strings.TrimSpace(to))
			}
			if line[0] == ' ' || line[0] == '-' {
				before.WriteString(line[1:])
			}
			if line[0] == ' ' || line[0] == '+' {
				after.WriteString(line[1:])
			}
		}
		calls = append(calls, map[string]agent.Call{
			"Add":    {Tool: writeFile, Args: file.With("content", after.String())},
			"Update": {Tool: editFile, Args: file.With("old", before.String(), "new", after.String())},
			"Delete": {Tool: editFile, Args: file.With("delete", true)},
		}[header[1]])
	}
	if calls == nil {
		return call(editFile, args)
	}
	return calls
}

// relative rewrites a path inside the workspace as a relative path, which is how a scenario would write it.
func relative(c agent.Call, workspace string) agent.Call {
	args := c.Args.(value.Object)
	if path := args.Text("path"); path != "" {
		if !filepath.IsAbs(path) {
			path = filepath.Join(workspace, path)
		}
		if inside, err := filepath.Rel(workspace, path); err == nil && filepath.IsLocal(inside) {
			c.Args = args.With("path", filepath.ToSlash(inside))
		}
	}
	return c
}

var (
	// codexReport has no exit status while the command is still running. A patch inside a command gives two nested reports.
	codexReport  = regexp.MustCompile(`(?s)^(?:Wall time[^\n]*\nOutput:\n)?(?:(?:(?:Process exited with code|Exit code:) (-?\d+)|(?:Chunk ID|Wall time|Process running|Original token|Total output)[^\n]*)\n)+Output:\n?(.*)`)
	claudeReport = regexp.MustCompile(`(?s)^Exit code (\d+)\n?(.*)`)
	lineNumber   = regexp.MustCompile(`(?m)^ *\d+\t`)
)

// commandResult builds a command's result. Both presets merge standard error into standard output.
func commandResult(exit, output string) agent.Result {
	result := value.NewObject("exit", nil, "stdout", output, "stderr", "")
	if status, err := strconv.Atoi(exit); err == nil {
		result = result.With("exit", status)
	}
	return agent.Result{Output: result}
}

func codexOutput(text string, _ bool) agent.Result {
	if m := codexReport.FindStringSubmatch(text); m != nil {
		return commandResult(m[1], m[2])
	}
	return agent.Result{Err: world.Refuse(commandError, "%s", text)}
}

func patchOutput(text string, _ bool) agent.Result {
	if m := codexReport.FindStringSubmatch(text); m != nil {
		return fileOutput(m[2], m[1] != "0")
	}
	return fileOutput(text, true)
}

func claudeOutput(text string, failed bool) agent.Result {
	if !failed {
		return commandResult("0", strings.TrimPrefix(text, "(Bash completed with no output)"))
	}
	if m := claudeReport.FindStringSubmatch(text); m != nil {
		return commandResult(m[1], m[2])
	}
	return agent.Result{Err: world.Refuse(commandError, "%s", text)}
}

func claudeContent(text string, failed bool) agent.Result {
	return fileOutput(lineNumber.ReplaceAllString(text, ""), failed)
}

func fileOutput(text string, failed bool) agent.Result {
	if failed {
		return agent.Result{Err: world.Refuse(fileError, "%s", text)}
	}
	return agent.Result{Output: text}
}
