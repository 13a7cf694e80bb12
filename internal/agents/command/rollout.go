package command

import (
	"bufio"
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
	// calls are those that have no output yet, by id.
	calls map[string]value.Object
}

// entries returns the payloads of the lines that are new and whole.
func (r *rollout) entries() []value.Object {
	if r.path == "" {
		found, _ := fs.Glob(os.DirFS(r.home), "sessions/*/*/*/rollout-*.jsonl")
		if len(found) == 0 {
			return nil
		}
		r.path = filepath.Join(r.home, found[0])
	}
	file, err := os.Open(r.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var entries []value.Object
	lines := bufio.NewReader(io.NewSectionReader(file, r.offset, 1<<62))
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return entries
		}
		r.offset += int64(len(line))
		entries = append(entries, parseObject(line).Object("payload"))
	}
}

// unlisted is how a script fails on a tool that it lacks. Some models are given
// the tools only as functions, to be called from JavaScript.
var unlisted = regexp.MustCompile(`TypeError: tools\.` + namespace + `__(\w+) is not a function`)

func (c *codex) catchUp() {
	for _, entry := range c.rollout.entries() {
		id := entry.Text("call_id")
		switch entry.Text("type") {
		case "function_call":
			c.rollout.calls[id] = entry
		case "function_call_output":
			call := c.rollout.calls[id]
			delete(c.rollout.calls, id)
			var args any = value.Object{}
			if text := call.Text("arguments"); strings.TrimSpace(text) != "" {
				args = agent.ParseArgs(text)
			}
			_, wellFormed := args.(value.Object)
			if strings.HasPrefix(entry.Text("output"), "unsupported call") || !wellFormed && call.Text("namespace") == namespace {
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
}
