//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// A desk is a folder with two scenarios, and a model that solves each in two
// requests. Each process has its own name as its key, so the model can tell who asks.
type desk struct {
	t   *testing.T
	dir string
	env []string
	url string

	mu    sync.Mutex
	asked map[string]int
	// meddle may answer in the model's place. n counts the asker's requests, from 1.
	meddle func(asker string, n int) *providertest.Reply
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, dir: t.TempDir(), asked: map[string]int{}}
	d.write("_base.yaml", "world: {kind: control-plane}\nturns: [{user: Post a note.}]\nexpect: [{state: comments, count: 1}]\n")
	d.write("a.yaml", "extends: _base.yaml")
	d.write("b.yaml", "extends: _base.yaml")
	d.url = providertest.New(t, providertest.Config{Protocol: providertest.Chat, AnyKey: true}, func(r *providertest.Request) providertest.Reply {
		asker := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer key-of-")
		d.mu.Lock()
		d.asked[asker]++
		n, meddle := d.asked[asker], d.meddle
		d.mu.Unlock()
		if meddle != nil {
			if reply := meddle(asker, n); reply != nil {
				return *reply
			}
		}
		return providertest.Steps(providertest.Use("report_progress", `{"body":"Begun.","idempotencyKey":"k"}`), providertest.Say("Done."))(r)
	}).URL
	return d
}

func (d *desk) write(name, text string) {
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) meddleWith(meddle func(asker string, n int) *providertest.Reply) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.meddle = meddle
}

func (d *desk) requests(asker string) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.asked[asker]
}

func (d *desk) run(more ...string) []string {
	return append([]string{"run", ".", "--json", "--agent", "chat/m", "--base-url", d.url, "--api-key-env", "KEY"}, more...)
}

// A process is proctor under way.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr transcript
	ended          chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// start gives a process with no name no key.
func (d *desk) start(name string, args ...string) *process {
	return d.launch(name, d.dir, "proctor", args...)
}

func (d *desk) launch(name, dir, program string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(d.t.Context(), program, args...), t: d.t, ended: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = dir, append(slices.Clone(d.env), testenv.WatchRaces(d.t)), &p.stdout, &p.stderr
	if name != "" {
		p.Env = append(p.Env, "KEY=key-of-"+name)
	}
	if err := p.Start(); err != nil {
		d.t.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		_ = p.Wait() // its state has the exit status
	}()
	d.t.Cleanup(func() { testenv.Receive(d.t, p.ended) })
	return p
}

// exits waits for the status, which is -1 after a kill.
func (p *process) exits(status int) *process {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(testenv.Patience):
		p.t.Fatalf("%s does not end:\n%s", p.Args, &p.stderr)
	}
	if p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%s: %s, want %d\n%s%s", p.Args, p.ProcessState, status, &p.stderr, &p.stdout)
	}
	return p
}

// until waits for something that must happen before the process ends.
func (p *process) until(what string, happened func() bool) *process {
	p.t.Helper()
	testenv.Until(p.t, awaited{p, what}, func() bool {
		select {
		case <-p.ended:
			if !happened() {
				p.t.Fatalf("the process ended while we waited for %s", awaited{p, what})
			}
			return true
		default:
			return happened()
		}
	})
	return p
}

// awaited describes a wait, with what the process has printed by the time it fails.
type awaited struct {
	process *process
	what    string
}

func (a awaited) String() string {
	return fmt.Sprintf("%s from %s:\n%s", a.what, a.process.Args, &a.process.stderr)
}

func (p *process) says(text string) *process {
	p.t.Helper()
	return p.until(text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

func (p *process) signal(s os.Signal) *process {
	p.t.Helper()
	if err := p.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
	return p
}

func (p *process) result() record.Run {
	p.t.Helper()
	return result(p.t, []byte(p.stdout.String()))
}

// outline is all of a run that does not depend on when or where it ran.
func outline(r record.Run) string {
	var lines strings.Builder
	for _, t := range slices.Concat(r.Trials, r.Sweep) {
		fmt.Fprint(&lines, t.ID, " ", t.Scenario, " ", t.Number, " ", t.Verdict)
		if s := t.Sweep; s != nil {
			fmt.Fprintf(&lines, " of %s: %d %s %s %s", s.Of, s.Call, s.Tool, s.Fault, s.Outcome)
		}
		lines.WriteString("\n")
	}
	return strings.ReplaceAll(lines.String(), r.ID, "")
}

// resumed checks that what had ended stands as it was, and that the model was
// asked for the rest and for nothing else.
func (d *desk) resumed(before, after record.Run, asker string) {
	d.t.Helper()
	all := slices.Concat(after.Trials, after.Sweep)
	left := len(all)
	for _, kept := range slices.Concat(before.Trials, before.Sweep) {
		if kept.Verdict == record.Error {
			continue
		}
		if left--; !slices.ContainsFunc(all, func(t record.Summary) bool { return reflect.DeepEqual(t, kept) }) {
			d.t.Errorf("%s was lost, or run again", kept.ID)
		}
	}
	if got := d.requests(asker); got != 2*left {
		d.t.Errorf("%d requests for the %d trials that were left", got, left)
	}
}

func stall() *providertest.Reply { return new(providertest.Stall("")) }

func TestARunKilledAtAnyMomentResumesWithEachTrialOnce(t *testing.T) {
	testenv.SkipIfShort(t, "it kills and resumes many runs")
	t.Parallel()
	flags := []string{"--trials", "5", "--jobs", "3", "--sweep"}
	d := newDesk(t)
	// The model does not retry, so the sweep finds that it gives up.
	want := outline(d.start("whole", d.run(flags...)...).exits(1).result())
	requests := d.requests("whole")
	if requests != 28 {
		t.Fatalf("%d requests for\n%s", requests, want)
	}
	random := rand.New(rand.NewPCG(6, 20))
	for _, at := range random.Perm(requests)[:20] {
		delay := time.Duration(random.IntN(3000)) * time.Microsecond
		t.Run(fmt.Sprintf("%s after request %d", delay, at+1), func(t *testing.T) {
			d, due := newDesk(t), make(chan struct{})
			d.meddleWith(func(asker string, n int) *providertest.Reply {
				if asker == "first" && n == at+1 {
					close(due)
				}
				// The run goes on until the kill, but can never get to its end.
				if asker == "first" && n >= min(at+6, requests) {
					return stall()
				}
				return nil
			})
			first := d.start("first", d.run(flags...)...)
			select {
			case <-due:
			case <-first.ended:
			case <-time.After(testenv.Patience):
				t.Fatal("the request never came")
			}
			// The delay only varies the moment of the kill, and any moment must do.
			time.Sleep(delay)
			first.signal(os.Kill).exits(-1)

			before := d.start("", "show", "last", "--json").exits(0).result()
			if ended := strings.Count(first.stderr.String(), "\n"); len(before.Trials)+len(before.Sweep) < max(ended, (at+1)/2-3) {
				t.Errorf("more was lost than the trials in flight:\n%s", outline(before))
			}
			after := d.start("second", "run", "--resume", "last", "--json").exits(1).result()
			if got := outline(after); got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
			d.resumed(before, after, "second")
		})
	}
}

func TestAResumedSweepKeepsItsBaseAndItsPlaces(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	// Both trials of a end in error, and so do the first of b and of its sweep.
	d.meddleWith(func(asker string, n int) *providertest.Reply {
		if asker == "first" && (n <= 3 || n == 6) {
			return new(providertest.Failure(400, "invalid_request_error", "No."))
		}
		return nil
	})
	before := d.start("first", d.run("--trials", "2", "--jobs", "1", "--sweep")...).exits(3).result()
	after := d.start("second", d.run("--trials", "2", "--sweep", "--resume", before.ID)...).exits(1).result()
	const want = `-1 a 1 pass
-2 a 2 pass
-3 b 1 pass
-4 b 2 pass
-5 b 2 fail of -4: 1 report_progress error gave up
-6 b 2 pass of -4: 1 report_progress lost_ack recovered
-7 a 1 fail of -1: 1 report_progress error gave up
-8 a 1 pass of -1: 1 report_progress lost_ack recovered
`
	if got := outline(after); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	d.resumed(before, after, "second")
	d.resumed(after, d.start("third", "run", "--resume", "last", "--json").exits(1).result(), "third")
}

func TestMaxCostCountsEarlierSittings(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("proctor.yaml", "prices: {chat/m: {input: 1000, output: 1000}}")
	each := *d.start("probe", d.run()...).exits(0).result().Trials[0].Cost
	limit := func(trials float64) string { return fmt.Sprint(trials * each) }
	for i, c := range []struct {
		args   []string
		trials int
	}{
		{d.run("--trials", "4", "--jobs", "1", "--max-cost", limit(2.5)), 3},
		{[]string{"run", "--json", "--resume", "last"}, 3},
		{[]string{"run", "--json", "--resume", "last", "--max-cost", limit(4.5)}, 5},
		{[]string{"run", "--json", "--resume", "last"}, 5},
	} {
		if got := d.start("payer", c.args...).exits(3).says("--max-cost MORE").result(); got.Passed != c.trials {
			t.Errorf("sitting %d ended with %d trials, want %d", i, got.Passed, c.trials)
		}
		d.write("proctor.yaml", "")
	}
}

func TestARunThatIsGoingOnIsLeftAlone(t *testing.T) {
	testenv.SkipIfShort(t, "it waits for a lock four times")
	t.Parallel()
	d := newDesk(t)
	var stalled atomic.Bool
	d.meddleWith(func(asker string, n int) *providertest.Reply {
		if asker != "first" || n < 3 {
			return nil
		}
		stalled.Store(true)
		return stall()
	})
	first := d.start("first", d.run("--jobs", "1")...).until("its second trial", stalled.Load)
	d.start("second", "run", "--resume", "last").exits(2).says("still going on")
	d.start("", "judge", "last").exits(2).says("still going on")
	d.start("", "delete", "last").exits(2).says("still going on")
	d.start("", "delete", "--keep", "0").exits(0)
	before := first.signal(os.Interrupt).exits(130).says("To go on: proctor run --resume").result()
	d.resumed(before, d.start("second", "run", "--resume", "last", "--json").exits(0).result(), "second")
}

func TestTwoRunsAndAViewerShareAStore(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	viewer := d.start("", "view", "--no-open").says("The page is at")
	viewer.until("its address", func() bool { return strings.HasSuffix(viewer.stdout.String(), "\n") })
	page, err := url.Parse(strings.TrimSpace(viewer.stdout.String()))
	if err != nil {
		t.Fatal(err)
	}
	jar, _ := cookiejar.New(nil)
	get := func(address string) []byte {
		response, err := (&http.Client{Jar: jar, Timeout: testenv.Patience}).Get(address)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s, %v: %s", address, response.Status, err, body)
		}
		return body
	}
	get(page.String())
	shows := func(passed int) func() bool {
		return func() bool {
			var list api.Runs
			if err := json.Unmarshal(get("http://"+page.Host+"/api/runs"), &list); err != nil {
				t.Fatal(err)
			}
			return len(list.Runs) == 2 && min(list.Runs[0].Tally.Passed, list.Runs[1].Tally.Passed) >= passed
		}
	}
	// Neither run can end until the viewer has shown both under way.
	seen := make(chan struct{})
	d.meddleWith(func(_ string, n int) *providertest.Reply {
		if n > 20 {
			select {
			case <-seen:
			case <-t.Context().Done():
			}
		}
		return nil
	})
	one, two := d.start("one", d.run("--trials", "10")...), d.start("two", d.run("--trials", "10")...)
	viewer.until("both runs", shows(1))
	close(seen)
	viewer.until("their ends", shows(20))
	one.exits(0)
	two.exits(0)
}

func TestAFullDiskLosesOnlyTheTrialsInFlight(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	proctor, err := exec.LookPath("proctor")
	if err != nil {
		t.Fatal(err)
	}
	// A limit on the size of files makes writes fail as a full disk does.
	limited := append([]string{"-c", `ulimit -f 1000 && exec "$0" "$@"`, proctor}, d.run("--trials", "20", "--jobs", "2")...)
	before := d.launch("first", d.dir, "/bin/sh", limited...).exits(3).says("cannot write to the store").result()
	if begun := (d.requests("first") + 1) / 2; before.Passed == 0 || before.Passed < begun-3 {
		t.Errorf("%d of the %d trials that began were kept", before.Passed, begun)
	}
	after := d.start("second", "run", "--resume", "last", "--json").exits(0).result()
	d.resumed(before, after, "second")
}
