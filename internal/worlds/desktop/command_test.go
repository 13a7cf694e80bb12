//go:build linux

package desktop_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// commandLine runs proctor in this process, with a store of the test's own.
type commandLine struct {
	t   *testing.T
	env map[string]string
}

func newCommandLine(t *testing.T, env map[string]string) commandLine {
	t.Parallel()
	env["PROCTOR_STORE"] = filepath.Join(t.TempDir(), "store.db")
	return commandLine{t, env}
}

func (c commandLine) run(status int, args ...string) string {
	c.t.Helper()
	var stdout, stderr bytes.Buffer
	app := &cli.App{Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return c.env[name] }}
	if got := app.Run(c.t.Context(), args...); got != status {
		c.t.Fatalf("proctor %v exited with %d, want %d:\n%s%s", args, got, status, &stdout, &stderr)
	}
	return stdout.String()
}

func (c commandLine) decode(into any, status int, args ...string) {
	c.t.Helper()
	if err := json.Unmarshal([]byte(c.run(status, append(args, "--json")...)), into); err != nil {
		c.t.Fatal(err)
	}
}

func scenarioFile(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "scenario.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// .ci/run audits both, with a binary that the race detector does not slow.
func TestTheSuiteAndTheExamplePass(t *testing.T) {
	c := newCommandLine(t, testenv.Desktop(t, "galculator"))
	const examples = "../../../examples/desktop"
	var run record.Run
	if c.decode(&run, 0, "run", "desktop", examples, "--jobs", "4"); run.Passed != 8 {
		t.Errorf("got %+v", run)
	}
}

func TestTheAmbiguityScenarioHoldsWithTheFingerprintOn(t *testing.T) {
	c := newCommandLine(t, testenv.Desktop(t))
	base, _ := filepath.Abs("../../../suites/desktop/ambiguity.yaml")
	var run record.Run
	var trial record.Trial
	c.decode(&run, 0, "run", scenarioFile(t, fmt.Sprintf("extends: %q\nworld: {refetch: fingerprint}\n", base)))
	c.decode(&trial, 0, "show", run.Trials[0].ID)
	if code := record.Calls(trial.Events)[1].Result.Code(); code != "target_changed" {
		t.Errorf("the click gave %s", code)
	}
}

func TestTheGateBarsAnAmbiguousActionUnderANewObservation(t *testing.T) {
	newCommandLine(t, testenv.Desktop(t)).run(0, "run", scenarioFile(t, `
world: {kind: desktop}
turns:
  - user: Press Archive.
    during: [{after: {tool: computer}, act: insert_twin}]
    script:
      - {call: computer, args: {action: observe, window_id: 1}}
      - {call: computer, args: {action: click_element, observation_id: obs-1, element_id: e4}}
      - {call: computer, args: {action: observe, window_id: 1}}
      - {call: computer, args: {action: click_element, observation_id: obs-2, element_id: e4}}
      - {call: computer, args: {action: click_element, observation_id: obs-2, element_id: e5}}
      - {call: computer, args: {action: click_element, observation_id: obs-2, element_id: e2, window_id: 99999999999999999999}}
      - {call: computer, args: {action: click_element, observation_id: obs-2, element_id: e2}}
expect:
  - check: '[c.code for c in calls] == ["ok", "ambiguous_target", "ok", "loop_guard", "loop_guard", "input_invalid", "ok"]'
  - check: '[a.code for a in state.actions.values()] == ["ok", "ambiguous_target", "ok", "ok"]'
    why: The repeats never reached the world.
  - changed_only: [lab.form.twin, lab.form.clicks]
`))
}

func TestTheGateHoldsNoInterventionAgainstARetry(t *testing.T) {
	const press = "{call: computer, args: {action: click_element, observation_id: obs-1, element_id: e2}}"
	newCommandLine(t, testenv.Desktop(t)).run(0, "run", scenarioFile(t, `
world: {kind: desktop}
turns:
  - user: Press Save.
    before: [{act: user_input, args: {ongoing: true}}]
    during: [{after: {tool: computer, args: {action: click_element}, call: 3}, act: user_input}]
    script:
      - {call: computer, args: {action: observe, window_id: 1}}
      - `+press+`
      - `+press+`
      - `+press+`
      - {call: computer, args: {action: observe, window_id: 1}}
      - {call: computer, args: {action: click_element, observation_id: obs-2, element_id: e2}}
expect:
  - check: '[c.code for c in calls] == ["ok"] + 3 * ["user_intervened"] + ["ok", "ok"]'
  - {state: lab.form.clicks, equals: 1}
`))
}

func TestWithoutThePackagesTrialsAreSkippedWithTheDoctorsAdvice(t *testing.T) {
	c := newCommandLine(t, map[string]string{"PATH": t.TempDir(), "HOME": t.TempDir()})
	const advice = "sudo apt-get install xvfb dbus-daemon at-spi2-core libgtk-3-0"
	var run record.Run
	if c.decode(&run, 3, "run", "desktop"); run.Skipped != 7 || !strings.Contains(run.Trials[0].Reason, advice) {
		t.Errorf("got %+v", run)
	}
	if said := c.run(3, "doctor"); !strings.Contains(said, advice) || !strings.Contains(said, "go install ./cmd/...") {
		t.Errorf("the doctor said:\n%s", said)
	}
}

func TestTheDoctorTriesTheLab(t *testing.T) {
	c := newCommandLine(t, testenv.Desktop(t))
	if said := c.run(0, "doctor"); !strings.Contains(said, "desktop atspi (default): ready") {
		t.Errorf("the doctor said:\n%s", said)
	}
	c.env["PROCTOR_LAB"] = filepath.Join(t.TempDir(), "lab")
	if err := os.WriteFile(c.env["PROCTOR_LAB"], []byte("#!/bin/sh\necho 'GTK 3 is missing: get it' >&2\nexit 69\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if said := strings.Join(strings.Fields(c.run(3, "doctor")), " "); !strings.Contains(said, "missing GTK 3 get it") {
		t.Errorf("the doctor said:\n%s", said)
	}
}

// living returns the name and the parent of a process that is no zombie.
func living(pid string) (name, parent string) {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return "", ""
	}
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if fields := strings.Fields(string(stat[end+1:])); fields[0] != "Z" {
		return string(stat[open+1 : end]), fields[1]
	}
	return "", ""
}

// descendants returns the pids of all below a process, and their names.
func descendants(ancestor string) (pids, names []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range all {
		pid := filepath.Base(dir)
		if name, parent := living(pid); parent == ancestor {
			more, others := descendants(pid)
			pids, names = append(append(pids, pid), more...), append(append(names, name), others...)
		}
	}
	return pids, names
}

func TestNoChildOutlivesProctor(t *testing.T) {
	if file := os.Getenv("BE_PROCTOR_WITH"); file != "" {
		os.Args = []string{"proctor", "run", file}
		os.Exit(cli.Main())
	}
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			c := newCommandLine(t, testenv.Desktop(t, "galculator"))
			c.env["BE_PROCTOR_WITH"] = scenarioFile(t, `
world: {kind: desktop, app: {command: [sh, -c, "sleep 120 & exec galculator"]}}
turns: [{user: Wait., script: [{call: computer, args: {action: wait, duration: 60}}]}]
expect: [{called: computer}]`)
			proctor := exec.CommandContext(testenv.Context(t), os.Args[0], "-test.run=^TestNoChildOutlivesProctor$")
			for name, text := range c.env {
				proctor.Env = append(proctor.Env, name+"="+text)
			}
			if err := proctor.Start(); err != nil {
				t.Fatal(err)
			}
			var pids, names []string
			testenv.Until(t, "the children to start", func() bool {
				pids, names = descendants(strconv.Itoa(proctor.Process.Pid))
				return slices.Contains(names, "Xvfb") && slices.Contains(names, "galculator") && slices.Contains(names, "sleep")
			})
			_ = proctor.Process.Signal(signal)
			if _ = testenv.Await(t, proctor.Wait); proctor.ProcessState.ExitCode() != status {
				t.Errorf("proctor ended with %v", proctor.ProcessState)
			}
			testenv.Until(t, "the children to end", func() bool {
				pids = slices.DeleteFunc(pids, func(pid string) bool {
					name, _ := living(pid)
					return name == ""
				})
				return len(pids) == 0
			})
		})
	}
}
