//go:build linux

// Bench runs the same work on Proctor, on its peers and on a bare Go client, and
// prints what each used. See docs/reference/benchmarks.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	rows  []row
	scale float64
	peers bool
	// times is how often a short job is measured.
	times int
	// delay is the model's response time in the rows that use a slow model.
	delay time.Duration
}

// maxTimes keeps the runs of a contender within what `proctor runs` lists.
const maxTimes = 15

func main() {
	progress := log.New(os.Stderr, "bench: ", 0)
	o := options{rows: rows, delay: time.Second}
	flag.Func("rows", "run only these `ROWS`, with commas between: "+rowNames(), func(list string) (err error) {
		o.rows, err = chooseRows(list)
		return err
	})
	flag.Float64Var(&o.scale, "scale", 1, "multiply each number of trials by `FACTOR`; the targets are for 1")
	flag.BoolVar(&o.peers, "peers", true, "install and run Inspect AI and promptfoo")
	flag.IntVar(&o.times, "times", 5, "measure short jobs `N` times, and take the median")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		progress.Fatalf("%q is no flag; name rows with --rows", flag.Arg(0))
	case !(o.scale > 0 && o.scale <= 100):
		progress.Fatal("--scale must be more than 0, and at most 100")
	case o.times < 1 || o.times > maxTimes:
		progress.Fatalf("--times must be from 1 to %d", maxTimes)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout, progress)
	stop()
	if errors.Is(err, errReported) {
		os.Exit(1)
	} else if err != nil {
		progress.Fatal(err)
	}
}

var errReported = errors.New("the isolated process has said what went wrong")

func rowNames() string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return strings.Join(names, ", ")
}

func chooseRows(list string) (chosen []row, err error) {
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(rows, func(r row) bool { return r.name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, rowNames())
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}

// run builds and installs what it needs, and then measures. If a peer takes part, the
// measuring is done by a copy of this process that has no network.
func run(ctx context.Context, o options, out io.Writer, progress *log.Logger) error {
	var s setup
	if text := os.Getenv(setupVariable); text != "" {
		if err := errors.Join(json.Unmarshal([]byte(text), &s), bringUpLoopback()); err != nil {
			return err
		}
		return newBench(ctx, o, s, progress).report(out)
	}
	dir, err := os.MkdirTemp("", "proctor-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if s, err = prepare(ctx, o, dir, progress); err != nil {
		return err
	}
	if len(s.Peers) == 0 {
		return newBench(ctx, o, s, progress).report(out)
	}
	err = isolate(ctx, s)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return errReported
	}
	return err
}

// A bench is one run of the command.
type bench struct {
	options
	ctx        context.Context
	log        *log.Logger
	dir, meter string

	proctor proctor
	floor   floor
	peers   map[string]contender

	tools, request *work
}

func newBench(ctx context.Context, o options, s setup, progress *log.Logger) *bench {
	return &bench{
		options: o, ctx: ctx, log: progress, dir: s.Dir, meter: filepath.Join(s.Dir, "meter"),
		proctor: proctor(filepath.Join(s.Dir, "proctor")), floor: floor(filepath.Join(s.Dir, "floor")), peers: peers(s),
	}
}

// report prints the rows that could be measured, even if another could not.
func (b *bench) report(out io.Writer) (err error) {
	if b.tools, err = b.rehearse("tools"); err != nil {
		return err
	}
	if b.request, err = b.rehearse("request"); err != nil {
		return err
	}
	var results []result
	for _, row := range b.rows {
		b.log.Print("== ", row.name)
		r, failure := row.run(b)
		if b.ctx.Err() != nil {
			err = errors.New("interrupted")
			break
		} else if failure != nil {
			err = errors.Join(err, fmt.Errorf("row %s: %w", row.name, failure))
			continue
		}
		results = append(results, r)
	}
	if results != nil {
		printTables(out, results)
	}
	return err
}
