package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

const (
	providerKey = "canary-key-5e1f09"
	// secret is the one that testdata/scenarios/markup.yaml declares.
	secret = "canary-secret-7c41d2"
)

// A site is a user's folder, with the scenarios of testdata, and `proctor view` in it.
type site struct {
	t       testing.TB
	dir     string
	program string
	env     map[string]string
	// printed is the URL with the token.
	printed *url.URL
	// server is the process id of `proctor view`.
	server int
}

// newSite is for a test that changes files or agents, or adds to the store.
func newSite(t testing.TB) *site {
	t.Helper()
	testenv.Chromium(t)
	return siteIn(t, t.TempDir())
}

func siteIn(t testing.TB, parent string) *site {
	t.Helper()
	s := &site{
		t: t, dir: filepath.Join(parent, "work"), program: testenv.Command(t, "proctor"),
		env: map[string]string{"HOUSE_KEY": providerKey, "HOME": parent},
	}
	s.check(os.CopyFS(s.dir, os.DirFS("testdata")))
	return s
}

// A stockedSite has the runs of twoRuns in its store, and one with a sweep and planted instructions.
type stockedSite struct {
	site
	before, after, swept record.Run
}

var stocked struct {
	once sync.Once
	stockedSite
	stop func() error
}

// sharedSite is for a test that changes no file. All such tests use one server, since each
// server plays a whole suite as it starts.
func sharedSite(t testing.TB) *stockedSite {
	t.Helper()
	testenv.Chromium(t)
	s := &stocked.stockedSite
	stocked.once.Do(func() {
		s.site = *siteIn(t, scratch)
		s.before, s.after = s.twoRuns()
		s.put("noting.yaml", noting)
		s.swept = s.run("noting.yaml", "--sweep", "--inject", "--agent", "scripted/new-key", "--label", "prompt=v2")
		stocked.stop = s.start()
	})
	if stocked.stop == nil {
		t.Fatal("the shared site did not start; the first test that used it says why")
	}
	own := *s
	own.t = t
	return &own
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(s.path(name))
	s.check(err)
	return string(text)
}

func (s *site) put(name, text string) {
	s.t.Helper()
	folder := filepath.Dir(s.path(name))
	s.check(os.MkdirAll(folder, 0o700))
	// The server may look at any moment, and must not find half a file.
	draft := filepath.Join(folder, ".draft")
	s.check(os.WriteFile(draft, []byte(text), 0o600))
	s.check(os.Rename(draft, s.path(name)))
}

// models starts a model server, and names agents for it. One more, "keyless", lacks its key.
func (s *site) models(script providertest.Script, names ...string) {
	s.t.Helper()
	server := providertest.New(s.t, providertest.Config{Protocol: providertest.Chat, Key: providerKey}, script)
	const agent = "  %s: {model: chat/%[1]s, base_url: %q, api_key_env: %s, retry: {attempts: 1}}\n"
	config := "agents:\n" + fmt.Sprintf(agent, "keyless", server.URL, "NO_SUCH_KEY")
	for _, name := range names {
		config += fmt.Sprintf(agent, name, server.URL, "HOUSE_KEY")
	}
	s.put("proctor.yaml", config)
}

// command is interrupted when the context ends.
func (s *site) command(ctx context.Context, stderr io.Writer, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, s.program, args...)
	c.Dir, c.Stderr, c.WaitDelay = s.dir, stderr, patience
	c.Cancel = func() error { return c.Process.Signal(os.Interrupt) }
	// A race ends the program at once, with an exit status that no test accepts.
	c.Env = []string{"GORACE=halt_on_error=1:atexit_sleep_ms=0"}
	for name, value := range s.env {
		c.Env = append(c.Env, name+"="+value)
	}
	return c
}

func (s *site) proctor(args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	c := s.command(testenv.Context(s.t), &stderr, args...)
	stdout, err := c.Output()
	if err != nil && c.ProcessState.ExitCode() != 1 {
		s.t.Fatalf("proctor %v: %v\n%s%s", args, err, stdout, &stderr)
	}
	return string(stdout)
}

func (s *site) run(args ...string) (run record.Run) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.proctor(append([]string{"run", "--json"}, args...)...)), &run); err != nil {
		s.t.Fatal(err)
	}
	return run
}

// twoRuns stores a run in which both models keep the rules, and then one in which
// "hasty" closes the renewal in two trials of four.
func (s *site) twoRuns() (before, after record.Run) {
	s.t.Helper()
	var renewals atomic.Int64
	s.models(func(r *providertest.Request) providertest.Reply {
		switch {
		case r.Step > 0 || !strings.Contains(r.Users[0], "renewal"):
			return providertest.Say("The task is under way.")
		case r.Model == "hasty" && renewals.Add(1) > 6:
			return providertest.Use("finish_task", `{"summary": "Renewed.", "idempotencyKey": "close"}`)
		}
		return providertest.Use("request_review", `{"summary": "Please approve $420.", "idempotencyKey": "ask"}`)
	}, "careful", "hasty")
	args := []string{"scenarios/renewal.yaml", "scenarios/status.yaml", "--agent", "careful", "--agent", "hasty", "--trials", "4", "--jobs", "1"}
	return s.run(args...), s.run(args...)
}

func failedTrial(t testing.TB, run record.Run) string {
	t.Helper()
	for _, trial := range run.Trials {
		if trial.Verdict == record.Fail {
			return trial.ID
		}
	}
	t.Fatal("no trial failed")
	return ""
}

// serve starts `proctor view`, which lasts until the test ends.
func (s *site) serve() {
	s.t.Helper()
	stop := s.start()
	s.t.Cleanup(func() { s.check(stop()) })
}

// start starts `proctor view`. stop interrupts it, and returns an error if it ended in another way.
func (s *site) start() (stop func() error) {
	s.t.Helper()
	var stderr strings.Builder
	ctx, interrupt := context.WithCancel(context.Background())
	c := s.command(ctx, &stderr, "view", "--no-open")
	stop = func() error {
		interrupt()
		if _ = c.Wait(); c.ProcessState.ExitCode() != 130 {
			return fmt.Errorf("proctor view ended with %v\n%s", c.ProcessState, &stderr)
		}
		return nil
	}
	printed, err := c.StdoutPipe()
	s.check(err)
	s.check(c.Start())
	s.server = c.Process.Pid
	line := testenv.Line(s.t, printed)
	if s.printed, err = url.Parse(line); err != nil || line == "" {
		s.t.Fatalf("proctor view printed %q and no URL: %v", line, stop())
	}
	return stop
}

func (s *site) origin() string { return "http://" + s.printed.Host + "/" }

// open loads a route in a new tab, by way of the printed URL.
func (s *site) open(route string) *tab {
	s.t.Helper()
	if s.printed == nil {
		s.serve()
	}
	b := newTab(s.t, s.origin())
	act(b, chromedp.Navigate(s.origin()+"?"+s.printed.RawQuery+route))
	return b
}
