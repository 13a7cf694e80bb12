//go:build unix

package tau_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/analysis/tau"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/worlds/starlark"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// cpu returns the processor time that f takes, which other work on the machine
// disturbs less than it does the clock.
func cpu(f func()) float64 {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC()
	before := used()
	f()
	return (used() - before).Seconds()
}

// BenchmarkRecordings sets playing the recordings, and the whole command with its
// reading and storing, against parsing the databases 20 times: as a seed is read, and
// by the barest parser at hand.
func BenchmarkRecordings(b *testing.B) {
	databases := [][]byte{read(b, published(b, "retail", "db.json"))}
	for _, name := range []string{"flights", "reservations", "users"} {
		databases = append(databases, read(b, published(b, "airline", name+".json")))
	}
	twentyTimes := func(parse func([]byte)) float64 {
		return cpu(func() {
			for _, text := range slices.Repeat(databases, 20) {
				parse(text)
			}
		})
	}
	var playing, command, seeds, bare float64
	for b.Loop() {
		s := newSession(b)
		playing += cpu(playback(b, "airline")) + cpu(playback(b, "retail"))
		command += cpu(func() { s.playPublished("airline"); s.playPublished("retail") })
		seeds += twentyTimes(func(text []byte) { document.Parse("db.json", text, new(document.Problems)).Data() })
		bare += twentyTimes(func(text []byte) { _, _ = value.Parse(text) })
	}
	b.ReportMetric(command/float64(b.N), "command-cpu-s")
	b.ReportMetric(command/seeds, "command/seed-parses")
	b.ReportMetric(command/bare, "command/bare-parses")
	b.ReportMetric(playing/seeds, "playing/seed-parses")
	b.ReportMetric(playing/bare, "playing/bare-parses")
}

func loader() *scenario.Loader {
	return &scenario.Loader{Kinds: map[string]world.Kind{"starlark": starlark.Define}, Getenv: os.Getenv}
}

func playback(b *testing.B, domain string) (play func()) {
	data, err := tau.Open(domain, published(b, domain))
	if err != nil {
		b.Fatal(err)
	}
	p, err := data.Playback(b.Context(), published(b, domain, "recordings.json"), loader())
	if err != nil {
		b.Fatal(err)
	}
	r := &run.Run{Scenarios: p.Scenarios}
	r.Bundles()
	return func() {
		if err := p.Play(b.Context(), r, func(int, *record.Trial) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLargerDatabase plays every retail task's script, through the gate and the
// judge, on the database and on one with nine more copies of each entity.
func BenchmarkLargerDatabase(b *testing.B) {
	small, large := retailScripts(b, 1), retailScripts(b, 10)
	var smallTime, largeTime float64
	calls := 0
	for b.Loop() {
		smallTime += cpu(func() { calls += small() })
		largeTime += cpu(func() { large() })
	}
	b.ReportMetric(smallTime/float64(calls)*1e6, "cpu-µs/call")
	b.ReportMetric(largeTime/smallTime, "x-at-10x")
}

func retailScripts(b *testing.B, copies int) (play func() (calls int)) {
	s := newSession(b)
	s.run(0, "import", "tau", "--domain", "retail", "--data", published(b, "retail"), "--out", s.path("out"))
	db := testenv.JSON(b, string(read(b, published(b, "retail", "db.json")))).(value.Object)
	for name := range db.All() {
		var grown value.Builder
		for i := range copies {
			for id, entity := range db.Object(name).All() {
				if i > 0 {
					id, entity = fmt.Sprint(id, "/", i), renamed(entity.(value.Object), fmt.Sprint(i))
				}
				grown.Add(id, entity)
			}
		}
		db = db.With(name, grown.Object())
	}
	s.write("out/_tau/retail/db.json", db.String())
	all, err := loader().LoadAll(b.Context(), []string{s.path("out")})
	if err != nil {
		b.Fatal(err)
	}
	play = func() (calls int) {
		for _, sc := range all {
			sc.Expect = sc.Expect[:1] // the rest need a grader
			rec, err := run.Plan(sc).Run(b.Context(), agents.Scripted().For(sc))
			if err != nil || rec.Verdict != record.Pass {
				b.Fatal(sc.ID, err, rec)
			}
			calls += len(record.Calls(rec.Events))
		}
		return calls
	}
	play() // a run builds its indexes and redacts its seed once
	return play
}

// renamed makes a copy of a user another person.
func renamed(entity value.Object, mark string) value.Object {
	if !entity.Has("email") {
		return entity
	}
	name := entity.Object("name")
	return entity.With("email", mark+entity.Text("email"), "name", name.With("last_name", name.Text("last_name")+mark))
}
