package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/world"
)

const (
	// exitTimedOut and exitKilled are the statuses that timeout(1) and shells give.
	exitTimedOut = 124
	exitKilled   = 137
	// maxArgument is a little less than Linux allows.
	maxArgument = 120 << 10
)

// An outcome is how a command ended.
type outcome struct {
	exit           int
	stdout, stderr *capture
	// note tells the agent which limit ended the command, if one did.
	note string
}

// run runs a script with its arguments. A failure of the script is no error.
func (w *instance) run(ctx context.Context, input string, maxOutput int, script ...string) (outcome, error) {
	o := outcome{stdout: &capture{limit: maxOutput}, stderr: &capture{limit: maxOutput}}
	if slices.ContainsFunc(script, func(word string) bool { return len(word) > maxArgument || strings.Contains(word, "\x00") }) {
		return o, world.Refuse(commandError, "A command or a path must be shorter than %d KiB, and have no NUL character.", maxArgument>>10)
	}
	spec := child.Spec{Command: append([]string{bash, "-c", "--"}, script...), Pipes: true, Log: o.stderr}
	process, err := w.StartInside(spec, sandbox.Access{})
	if err != nil {
		return o, err
	}
	defer process.Stop()
	limited, cancel := context.WithTimeout(ctx, w.settings.timeout)
	defer cancel()
	inTime := context.AfterFunc(limited, process.Stop)
	go func() {
		// The script need not read its input.
		_, _ = io.WriteString(process.Stdin, input)
		process.Stdin.Close()
	}()
	_, _ = io.Copy(o.stdout, process.Stdout) // It fails only once the process has been stopped.
	if exit, failed := errors.AsType[*child.ExitError](process.Wait()); failed {
		o.exit = exit.ExitCode()
	}
	switch {
	case process.Crowded():
		o.exit, o.note = exitKilled, fmt.Sprintf("\n[The command was ended because it ran more than %d processes at once.]", w.settings.sandbox.Processes)
	case !inTime():
		o.exit, o.note = exitTimedOut, fmt.Sprintf("\n[The command was ended because it took longer than %s.]", w.settings.timeout)
	case o.exit < 0:
		o.exit = exitKilled
	}
	return o, ctx.Err()
}

// A capture keeps the start and the end of an output, which together fit into its limit.
type capture struct {
	limit, size int
	start, end  []byte
}

func (c *capture) Write(more []byte) (int, error) {
	c.size += len(more)
	n := min(len(more), c.limit/2-len(c.start))
	c.start, c.end = append(c.start, more[:n]...), append(c.end, more[n:]...)
	c.end = c.end[max(len(c.start)+len(c.end)-c.limit, 0):]
	return len(more), nil
}

// text cuts only between lines. A cut within one might leave half a secret, which redaction would not find.
func (c *capture) text() string {
	text := string(c.start) + string(c.end)
	if c.size > c.limit {
		start := c.start[:bytes.LastIndexByte(c.start, '\n')+1]
		_, end, _ := bytes.Cut(c.end, []byte("\n"))
		text = fmt.Sprintf("%s[%d bytes are left out here.]\n%s", start, c.size-len(start)-len(end), end)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
