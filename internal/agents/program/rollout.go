package program

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A rollout is the transcript that Codex writes as it goes. Only there does it
// tell of the calls that it refused, and of usage before a turn has ended.
type rollout struct {
	home, path string
	offset     int64
	// limit bounds a line, and apart from it the calls that are held.
	limit int
	// calls are those that have no output yet, by id, and held is their size.
	calls map[string]value.Object
	held  int
}

// read hands over the payload of each line that is new and whole, one at a time,
// so that the length of the transcript costs no memory.
func (r *rollout) read(handle func(entry value.Object)) error {
	if r.path == "" {
		found, _ := fs.Glob(os.DirFS(r.home), "sessions/*/*/*/rollout-*.jsonl")
		if len(found) == 0 {
			return nil
		}
		r.path = filepath.Join(r.home, found[0])
	}
	file, err := os.Open(r.path)
	if err != nil {
		return fmt.Errorf("its transcript cannot be read: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return fmt.Errorf("its transcript cannot be read: %w", err)
	}
	lines := bufio.NewScanner(io.NewSectionReader(file, r.offset, max(info.Size()-r.offset, 0)))
	lines.Buffer(nil, r.limit)
	lines.Split(wholeLines)
	for lines.Scan() {
		r.offset += int64(len(lines.Bytes()))
		handle(parseObject(lines.Text()).Object("payload"))
		if r.held > r.limit {
			return fmt.Errorf("its transcript has more than %d MiB of calls with no result", r.limit>>20)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("its transcript has a line of more than %d MiB", r.limit>>20)
	}
	return lines.Err()
}

// wholeLines leaves a line that is still being written for the next reading.
func wholeLines(data []byte, _ bool) (int, []byte, error) {
	if n := bytes.IndexByte(data, '\n') + 1; n > 0 {
		return n, data[:n], nil
	}
	return 0, nil, nil
}

func (r *rollout) hold(id string, call value.Object) {
	r.release(id)
	r.calls[id] = call
	r.held += len(call.String())
}

func (r *rollout) release(id string) value.Object {
	call, held := r.calls[id]
	if held {
		delete(r.calls, id)
		r.held -= len(call.String())
	}
	return call
}

// unlisted is how a script fails on a tool that it lacks. Some models are given
// the tools only as functions, to be called from JavaScript.
var unlisted = regexp.MustCompile(`TypeError: tools\.` + namespace + `__(\w+) is not a function`)

// catchUp gives up on a transcript that it cannot read to its end, since a forbidden
// call may stand in the rest.
func (c *codex) catchUp() {
	c.outcome = cmp.Or(c.outcome, c.rollout.read(c.entry))
}

func (c *codex) entry(entry value.Object) {
	id := entry.Text("call_id")
	switch entry.Text("type") {
	case "function_call":
		c.rollout.hold(id, entry)
	case "function_call_output":
		call := c.rollout.release(id)
		var args any = value.Object{}
		if text := call.Text("arguments"); strings.TrimSpace(text) != "" {
			args = agent.ParseArgs(text)
		}
		_, wellFormed := args.(value.Object)
		if strings.HasPrefix(entry.Text("output"), "unsupported call") || !wellFormed && call.Text("namespace") == namespace {
			c.outage.end() // the output has no item for this answer
			c.refused(call.Text("name"), args)
		}
	case "custom_tool_call_output":
		if m := unlisted.FindStringSubmatch(value.JSON(entry.Get("output"))); m != nil {
			c.refused(m[1], value.Object{})
		}
	case "token_count":
		before := c.spent
		c.total(entry.Object("info").Object("total_token_usage"))
		if c.spent != before {
			c.spend(record.Usage{Requests: before.Requests + 1})
		}
	}
}
