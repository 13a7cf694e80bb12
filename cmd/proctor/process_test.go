//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// greeting makes a folder with one scenario, and returns how to run proctor there.
func greeting(t *testing.T) func(args ...string) *exec.Cmd {
	dir := t.TempDir()
	const text = "world: {kind: control-plane}\nturns: [{user: Greet me., script: [say: Hello]}]\nexpect: [reply: {contains: Hello}]\n"
	if err := os.WriteFile(dir+"/greet.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(testenv.Context(t), "proctor", args...)
		cmd.Dir, cmd.Env = dir, []string{testenv.WatchRaces(t)}
		return cmd
	}
}

func result(t *testing.T, output []byte) (run record.Run) {
	t.Helper()
	if err := json.Unmarshal(output, &run); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return run
}

func TestATerminalGetsABarAndColour(t *testing.T) {
	t.Parallel()
	proctor := greeting(t)
	for env, want := range map[string][2]bool{"TERM=xterm": {true, true}, "NO_COLOR=1": {true, false}, "TERM=dumb": {false, false}} {
		cmd := proctor("run", "greet.yaml", "--trials", "3")
		cmd.Env = append(cmd.Env, env)
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		screen, _ := io.ReadAll(terminal) // Linux ends it with EIO
		terminal.Close()
		text := string(screen)
		bar, lines, colour := strings.Contains(text, "(0/3)"), strings.Contains(text, "[1/3] pass"), strings.Contains(text, "32m")
		if err := cmd.Wait(); err != nil || bar != want[0] || lines == bar || colour != want[1] || !strings.Contains(text, "3 passed, 0 failed") {
			t.Errorf("%s: %v, %q", env, err, text)
		}
	}
}

func TestAnInterruptKeepsTheTrialsThatEnded(t *testing.T) {
	t.Parallel()
	proctor, stalled := greeting(t), make(chan struct{}, 9)
	model := providertest.New(t, providertest.Config{Protocol: providertest.Chat}, func(r *providertest.Request) providertest.Reply {
		if r.Number < 2 {
			return providertest.Say("Hello")
		}
		stalled <- struct{}{}
		return providertest.Stall("")
	})
	var stdout bytes.Buffer
	cmd := proctor("run", "greet.yaml", "--agent", "chat/m", "--base-url", model.URL, "--trials", "5", "--jobs", "1", "--json")
	cmd.Stdout = &stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-stalled:
	case err := <-ended:
		t.Fatalf("it ended before the third trial: %v", err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = testenv.Receive(t, ended) // its state has the exit status
	if run := result(t, stdout.Bytes()); cmd.ProcessState.ExitCode() != 130 || run.Tally != (record.Tally{Passed: 2}) || run.Planned != 5 {
		t.Errorf("%v: %s", cmd.ProcessState, &stdout)
	}
	if shown, err := proctor("show", "last").Output(); err != nil || !bytes.Contains(shown, []byte("Incomplete: 3 of 5 trials did not finish.")) {
		t.Errorf("%v: %s", err, shown)
	}
}

func TestJobsRunSideBySide(t *testing.T) {
	t.Parallel()
	// Neither request is answered until the other has come.
	meeting := make(chan struct{})
	model := providertest.New(t, providertest.Config{Protocol: providertest.Chat}, func(*providertest.Request) providertest.Reply {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-time.After(testenv.Patience / 2):
			return providertest.Say("I waited alone.")
		}
		return providertest.Say("Hello")
	})
	if output, err := greeting(t)("run", "greet.yaml", "--agent", "chat/m", "--base-url", model.URL, "--trials", "2", "--jobs", "2").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestProcessesShareANewStore(t *testing.T) {
	t.Parallel()
	proctor := greeting(t)
	var outputs [3]bytes.Buffer
	var running []*exec.Cmd
	for i := range outputs {
		cmd := proctor("run", "greet.yaml", "--trials", "20", "--json")
		cmd.Stdout = &outputs[i]
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		running = append(running, cmd)
	}
	for i, cmd := range running {
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
		stored, _ := proctor("show", result(t, outputs[i].Bytes()).ID, "--json").Output()
		if run := result(t, stored); run.Passed != 20 {
			t.Errorf("run %d has %+v", i, run.Tally)
		}
	}
}
