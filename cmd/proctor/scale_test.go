//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/record"
)

// scale runs each command on a job and on one ten times its size, in turn. It reports
// the ratio of their processor times, which other work disturbs less than the clock.
func scale(b *testing.B, size int, job func(n int) files, commands ...string) {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	dirs, spent := [2]string{b.TempDir(), b.TempDir()}, make([][2]time.Duration, len(commands))
	lay(b, dirs[0], job(size))
	lay(b, dirs[1], job(10*size))
	for b.Loop() {
		for large, dir := range dirs {
			b.Chdir(dir)
			if err := os.RemoveAll(".proctor"); err != nil {
				b.Fatal(err)
			}
			for i, command := range commands {
				args := strings.Fields(command)
				if args[len(args)-1] == "TRIAL" {
					args[len(args)-1] = firstTrial(b)
				}
				runtime.GC()
				before := used()
				inProcess(b, io.Discard, args...)
				spent[i][large] += used() - before
			}
		}
	}
	for i, command := range commands {
		name := strings.Fields(command)[0]
		b.ReportMetric(float64(spent[i][1])/float64(spent[i][0]), name+"-x")
		b.ReportMetric(spent[i][1].Seconds()*1000/float64(b.N), name+"-cpu-ms")
	}
}

func inProcess(b *testing.B, stdout io.Writer, args ...string) {
	var stderr strings.Builder
	app := &cli.App{Stdout: stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}
	if status := app.Run(b.Context(), args...); status != 0 {
		b.Fatalf("%s: exit status %d: %.2000s", args, status, &stderr)
	}
}

func firstTrial(b *testing.B) string {
	var out bytes.Buffer
	var run record.Run
	inProcess(b, &out, "show", "last", "--json")
	if err := json.Unmarshal(out.Bytes(), &run); err != nil {
		b.Fatal(err)
	}
	return run.Trials[0].ID
}

const notesStar = `
collections = ["notes"]

def add(state, text):
    """Adds a note."""
    id = "n-%d" % len(state["notes"])
    state["notes"][id] = {"text": text, "edits": 0}
    return {"id": id}

def edit(state, id):
    """Changes a note."""
    state["notes"][id]["edits"] += 1

def read(state, id):
    """Reads a note."""
    return state["notes"][id]

tools = [tool(add, args = {"text": "string"}), tool(edit, args = {"id": "string"}), tool(read, args = {"id": "string"})]
`

// BenchmarkScaleCalls sets a trial of 2,000 calls against one of 200. Half of them
// write, and the state grows with them.
func BenchmarkScaleCalls(b *testing.B) {
	for _, w := range []struct{ name, world, steps, collection string }{
		{"control-plane", "world: {kind: control-plane}\naccess: {grants: [delegation:tasks:create, discovery:tasks:read]}", `
      - {call: create_task, args: {title: Part %[2]d, parentId: null, idempotencyKey: c%[1]d}, as: r%[1]d}
      - {call: get_task, args: {taskId: "${r%[1]d.id}"}}
      - {call: report_progress, args: {body: Made part %[2]d., idempotencyKey: p%[1]d}}
      - {call: get_task_context}`, "comments"},
		{"starlark", "world: {kind: starlark, file: notes.star}", `
      - {call: add, args: {text: Note %[2]d}, as: r%[1]d}
      - {call: read, args: {id: "${r%[1]d.id}"}}
      - {call: edit, args: {id: "${r%[1]d.id}"}}
      - {call: read, args: {id: n-0}}`, "notes"},
	} {
		b.Run(w.name, func(b *testing.B) {
			scale(b, 200, func(n int) files {
				return files{"notes.star": notesStar, "s.yaml": fmt.Sprintf(`%s
limits: {steps: 9999}
turns:
  - user: Go
    script:%s
expect:
  - {state: %s, count: %d}
  - check: len([c for c in calls if c.code == "ok"]) == %d
  - same_state_as: script`, w.world, numbered(n/4, w.steps), w.collection, n/4, n)}
			}, "run s.yaml", "show TRIAL", "export last --format html", "replay TRIAL")
		})
	}
}

// BenchmarkScaleFiles sets 1,000 scenario files against 100. All extend one base.
func BenchmarkScaleFiles(b *testing.B) {
	scale(b, 100, func(n int) files {
		all := files{"_base.yaml": "world: {kind: control-plane}\nexpect: [never: finish_task]"}
		for i := range n {
			all[fmt.Sprintf("s%d.yaml", i)] = fmt.Sprintf(`extends: _base.yaml
world: {seed: {tasks: {task-1: {title: Part %d}}}}
turns:
  - user: Tell me how it goes.
    script: [call: get_task_context, {call: report_progress, args: {body: Well., idempotencyKey: a}}, say: Well.]
expect: [{state: comments, count: 1}]`, i)
		}
		return all
	}, "check .", "run .", "show last", "export last --format html")
}
