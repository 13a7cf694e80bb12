package tau_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/test/testenv"
)

// A session runs commands with a store of its own.
type session struct {
	testing.TB
	dir string
}

func newSession(t testing.TB) session { return session{t, t.TempDir()} }

func (s session) path(name string) string { return filepath.Join(s.dir, name) }

func (s session) run(status int, args ...string) (stdout, stderr string) {
	s.Helper()
	var out, errs bytes.Buffer
	app := &cli.App{Stdout: &out, Stderr: &errs, Getenv: func(string) string { return "" }}
	if got := app.Run(s.Context(), append(args, "--store", s.path("store.db"))...); got != status {
		s.Fatalf("%s: exit status %d, want %d\n%s%.2000s", args, got, status, &errs, &out)
	}
	return out.String(), errs.String()
}

func (s session) fits(stdout, pattern string) {
	s.Helper()
	if !match.Subset(testenv.JSON(s, pattern), testenv.JSON(s, stdout)) {
		s.Errorf("%.3000s\ndoes not fit %s", stdout, pattern)
	}
}

func (s session) says(text, want string) {
	s.Helper()
	if !strings.Contains(text, want) {
		s.Errorf("%.2000s\nlacks %q", text, want)
	}
}

func (s session) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(s.path(name), []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func TestTasksBecomeScenarios(t *testing.T) {
	s := newSession(t)
	out := s.path("out")
	command := []string{"import", "tau", "--domain", "retail", "--data", "testdata/retail", "--out", out}
	s.run(0, command...)
	stdout, _ := s.run(3, "run", out, "--json")
	s.fits(stdout, `{"trials": [{"scenario": "retail-0", "verdict": "pass"}, {"scenario": "retail-7", "verdict": "skipped"}]}`)
	id, _ := match.ParsePath("trials.0.id")
	stdout, _ = s.run(0, "show", id.Find(testenv.JSON(t, stdout))[0].Value.(string), "--json")
	s.fits(stdout, `{"system": "Be exact, even about ${this}.\n", "checks": [{"kind": "same_state_as"}, {"kind": "check"}, {"kind": "check"}]}`)
	s.says(stdout, `"Why you are calling: Cancel #G, for ${5.3}.\nWhat you know: You are u1."`)

	stdout, _ = s.run(1, "audit", out, "--json")
	s.fits(stdout, `{"scenarios": [{"sound": true}, {"sound": false, "survivors": {"$contains": "idle"}, "rubrics_left_out": 1}]}`)

	s.run(0, command...)
	s.write("out/retail-7.yaml", "edited")
	_, stderr := s.run(2, command...)
	s.says(stderr, "retail-7.yaml is there already")
}

func TestRecordingsBecomeARun(t *testing.T) {
	s := newSession(t)
	if err := os.CopyFS(s.path("data"), os.DirFS("testdata/airline")); err != nil {
		t.Fatal(err)
	}
	s.write("data/recordings.json", "\ufeff"+strings.NewReplacer("\n", "\r\n", "TASK", `{"instruction": "Cancel.", "actions": [{"name": "cancel_reservation", "kwargs": {"reservation_id": "R"}}]}`).Replace(`[
		{"task_id": 5, "reward": 1, "info": {"task": TASK, "reward_info": {}}, "traj": []},
		{"task_id": 2, "reward": 1, "info": {"error": "No model."}, "traj": []},
		{"task_id": 5, "reward": 0, "info": {"task": TASK, "reward_info": {}}, "traj": [
			{"role": "assistant", "tool_calls": [{"function": {"name": "cancel_reservation", "arguments": "{\"reservation_id\": \"R\"}"}}]},
			{"role": "tool", "content": "{}"}]}]`))
	tau := func(more ...string) []string {
		return append([]string{"import", "tau", "--domain", "airline", "--data", s.path("data")}, more...)
	}
	stdout, stderr := s.run(1, tau("--recordings", s.path("data/recordings.json"), "--json")...)
	const trials = `{"passed": 1, "failed": 2, "trials": [{"scenario": "airline-5", "trial": 1, "verdict": "fail", "agent": "recorded"},
		{"scenario": "airline-2", "verdict": "fail"}, {"scenario": "airline-5", "trial": 2, "verdict": "pass"}]}`
	s.fits(stdout, trials)
	s.says(stderr, "0 of 1 tool result equal")
	stdout, _ = s.run(0, "show", "last", "--json")
	s.fits(stdout, trials)
	stdout, _ = s.run(0, "replay", "last", "--json")
	s.fits(stdout, `{"same": 3}`)

	s.run(0, tau("--out", s.path("out"))...)
	stdout, _ = s.run(0, "run", s.path("out"), "--json")
	s.fits(stdout, `{"trials": [{"scenario": "airline-5"}]}`)

	for want, args := range map[string][]string{
		"give either":            tau(),
		"go with --recordings":   tau("--out", "x", "--json"),
		`did you mean "airline"`: tau("--domain", "airlines", "--out", "x"),
		"db.json":                tau("--domain", "retail", "--out", "x"),
	} {
		_, stderr := s.run(2, args...)
		s.says(stderr, want)
	}
}
