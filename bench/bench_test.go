//go:build linux

package main

import (
	"io"
	"log"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/test/testenv"
)

func TestBench(t *testing.T) {
	testenv.SkipIfShort(t, "it builds and runs the benchmark")
	o, quiet := options{scale: 0.002, times: 1, delay: 20 * time.Millisecond}, log.New(io.Discard, "", 0)
	s, err := prepare(t.Context(), o, t.TempDir(), quiet)
	if err != nil {
		t.Fatal(err)
	}
	report := func(t *testing.T, names string, lines ...string) *bench {
		t.Helper()
		b := newBench(t.Context(), o, s, quiet)
		var out strings.Builder
		if b.rows, err = chooseRows(names); err == nil {
			err = b.report(&out)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range lines {
			pattern := strings.NewReplacer("N", `(1/)?[\d.]*[1-9][\d.]*`, "TIME", `[\d.]+ m?s`).Replace(regexp.QuoteMeta(line))
			if !regexp.MustCompile(pattern).MatchString(out.String()) {
				t.Errorf("no line like %q in\n%s", line, &out)
			}
		}
		return b
	}

	b := report(t, "tools,request,start,growth,crowd,proxy,observe",
		"| git status | TIME | TIME | N MB |",
		"| at most 1.1 times the program's own time | N |",
		"| 2 trials of 5 tool calls, stored | at most 2 times the floor's CPU | N |",
		"| 2 trials of one request, stored | Proctor | TIME | TIME | N MB |",
		"| Floor | TIME | TIME | N MB | N, N, N |",
		"| 200 scripted trials against 20 | at most 11 times the time | N |",
		"| at most 500 MB | N | yes |")
	if heard := b.tools.transcript; len(heard.Tools) != 5 || !strings.Contains(heard.Results["get_task_history"], "switched off on Friday") {
		t.Errorf("the transcript is %s", encode(heard))
	}

	t.Run("workers", func(t *testing.T) {
		if _, err := findPostgres(); err != nil {
			testenv.Missing(t, "PostgreSQL", "run scripts/postgres-packages")
		}
		report(t, "workers", "| at least 3.6 times the throughput | N |")
	})

	t.Run("a contender that shirks is refused", func(t *testing.T) {
		for want, shirk := range map[string]func(*job){
			"answered 12 requests, not 18":        func(j *job) { j.trials = min(j.trials, 2) },
			"offers 4 tools, not 5":               func(j *job) { j.transcript.Tools = j.transcript.Tools[1:] },
			"another result for get_task_context": func(j *job) { j.transcript.Results = nil },
			"other prompts":                       func(j *job) { j.transcript.User = "Go." },
			"has kept 0 passing trials, not 4":    func(j *job) { j.transcript.Target = "never said" },
		} {
			if _, err := b.measure(job{work: b.tools, trials: 3, atOnce: 1}, 1, shirker{b.floor, shirk}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

// A shirker does another job than the one that it is given.
type shirker struct {
	contender
	shirk func(*job)
}

func (s shirker) command(h home, j job, url string) ([]string, error) {
	j.work = new(*j.work)
	s.shirk(&j)
	return s.contender.command(h, j, url)
}

func TestTargetsAreMetAtTheirLimitAndNotPastIt(t *testing.T) {
	var r result
	r.atMost(2, 2, "x")
	r.atMost(2, 2.01, "x")
	r.atLeast(3.6, 3.6, "x")
	r.atLeast(3.6, 3.59, "x")
	r.atMostOneIn(30, 1.0/30, "x")
	r.atMostOneIn(30, 1/29.9, "x")
	want := []target{
		{"at most 2 x", "2.00", true}, {"at most 2 x", "2.01", false},
		{"at least 3.6 x", "3.60", true}, {"at least 3.6 x", "3.59", false},
		{"at most 1/30 x", "1/30.0", true}, {"at most 1/30 x", "1/29.9", false},
	}
	if !slices.Equal(r.targets, want) {
		t.Errorf("got %v", r.targets)
	}
}

func TestAnUnknownRowIsNamed(t *testing.T) {
	if _, err := chooseRows("tools,begin"); err == nil || !strings.Contains(err.Error(), `no row "begin"; the rows are tools, request, start`) {
		t.Errorf("got %v", err)
	}
}
