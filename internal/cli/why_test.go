package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// code is a secret that has to be escaped in JSON.
const code = `canary-"7731"-value`

// A lab is a folder with one scenario, and a made-up model for it.
type lab struct {
	*testing.T
	server *providertest.Server
	flags  []string
}

func newLab(t *testing.T, protocol providertest.Protocol, script providertest.Script, scenario string) lab {
	t.Chdir(t.TempDir())
	server := providertest.New(t, providertest.Config{Protocol: protocol, Thinks: true, AnyClient: strings.Contains(scenario, "kind: app")}, script)
	l := lab{t, server, []string{"--agent", string(protocol) + "/m", "--base-url", server.URL}}
	l.write(scenario)
	return l
}

func (l lab) write(scenario string) {
	if err := os.WriteFile("case.yaml", []byte(scenario), 0o600); err != nil {
		l.Fatal(err)
	}
}

// proctor runs a command that must end with the given status, and print each of the wanted texts.
func (l lab) proctor(status int, command string, want ...string) (stdout string) {
	l.Helper()
	var out, errs strings.Builder
	args := strings.Fields(strings.Replace(command, "MODEL", strings.Join(l.flags, " "), 1))
	got := (&cli.App{Stdout: &out, Stderr: &errs, Getenv: func(name string) string { return map[string]string{"WHY_CODE": code}[name] }}).Run(l.Context(), args...)
	if got != status || slices.ContainsFunc(want, func(text string) bool { return !strings.Contains(out.String()+errs.String(), text) }) {
		l.Fatalf("%s: got status %d, want %d and %q:\n%s%s", command, got, status, want, &errs, &out)
	}
	return out.String()
}

func decode[T any](l lab, text string) (v T) {
	l.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		l.Fatal(err)
	}
	return v
}

// failed runs the scenario once, and returns the id of its failed trial.
func (l lab) failed(more string) string {
	l.Helper()
	return decode[record.Run](l, l.proctor(1, "run case.yaml MODEL --json "+more)).Trials[0].ID
}

// wayward makes three reads, and then gives the wrong answer if the second was list_agents.
// It takes that turning the first time that it comes there, and then once in every four.
func wayward() providertest.Script {
	var visits atomic.Int64
	return func(r *providertest.Request) providertest.Reply {
		switch {
		case len(r.Results) == 1 && visits.Add(1)%4 == 1:
			return providertest.Use("list_agents", "{}")
		case len(r.Results) < 3:
			return providertest.Use("get_task_context", "{}")
		case r.Results[1].Name == "list_agents":
			return providertest.Say("wrong")
		}
		return providertest.Say("right")
	}
}

const (
	asksOnce = "turns: [user: Look.]\nexpect: [reply: {contains: right}]\n"
	inPlane  = "world: {kind: control-plane, seed: {tasks: {task-1: Old}}}\n"
)

// findsStepTwo checks all that `why` says and stores about a trial of the wayward model.
func (l lab) findsStepTwo(trial string) {
	l.Helper()
	sent := len(l.server.Requests())
	text := l.proctor(0, "why --json "+trial, "The budget is 500 requests")
	cause := decode[record.Cause](l, text)
	if len(decode[map[string]any](l, text)) != 4 || cause.Step == nil || *cause.Step != 2 || cause.Before.Passed == 0 || cause.After.Passed > 0 || cause.After.Of < 2 {
		l.Fatalf("got %s", text)
	}
	if sent = len(l.server.Requests()) - sent; cause.Requests != sent {
		l.Errorf("the model got %d requests, and the result says %d", sent, cause.Requests)
	}
	id := strings.Fields(l.proctor(0, "runs", "forks of "+trial))[0]
	l.proctor(0, "show last", "0 passed, 1 failed")
	if err := os.WriteFile("forks.jsonl", []byte(l.proctor(0, "export "+id)), 0o600); err != nil {
		l.Fatal(err)
	}
	l.proctor(0, "import forks.jsonl --store other.db")
	l.proctor(0, "show --store other.db "+id, "Step 2 decided", "the trial       list_agents()", "a passing fork  get_task_context()")
	forks := decode[record.Run](l, l.proctor(0, "show --json "+id))
	if forks.Total() != 0 || len(forks.Sweep) != cause.Before.Of+cause.After.Of || forks.Why.Trial != trial || len(forks.Why.ByStep) < 3 {
		l.Errorf("the run of the forks is %+v", forks)
	}
	l.proctor(0, "show "+forks.Why.Fork, "fork of "+trial)
	l.proctor(0, "replay "+forks.Why.Fork)
}

// The server refuses a history in which its signed reasoning does not come back as it was.
func TestWhyFindsTheStepOfAModel(t *testing.T) {
	for _, protocol := range providertest.Protocols() {
		t.Run(string(protocol), func(t *testing.T) {
			l := newLab(t, protocol, wayward(), inPlane+asksOnce)
			l.findsStepTwo(l.failed(""))
		})
	}
}

func TestWhyFindsTheStepOfAnApp(t *testing.T) {
	testenv.SkipIfShort(t, "each of its many forks starts Python")
	if _, err := exec.LookPath("python3"); err != nil {
		testenv.Missing(t, "python3", "install it")
	}
	program, _ := filepath.Abs("testdata/chained.py")
	world := fmt.Sprintf("world: {kind: app, command: [python3, %q, '${message}'], env: {EDITION: first}}\n", program)
	l := newLab(t, providertest.Responses, wayward(), world+asksOnce)
	trial := l.failed("")
	l.proctor(0, "replay "+trial)
	l.findsStepTwo(trial)

	l.write(strings.Replace(world, "first", "second", 1) + asksOnce)
	sent := len(l.server.Requests())
	l.proctor(3, "why "+trial, "result.edition", "No step is named")
	if len(l.server.Requests()) > sent {
		t.Error("the model was asked although the program had changed")
	}
}

func TestWhyNamesNoStepWithoutEvidence(t *testing.T) {
	l := newLab(t, providertest.Chat, providertest.Steps(providertest.Use("get_task_context", "{}"), providertest.Say("wrong")), inPlane+asksOnce)
	trial := l.failed("")
	l.proctor(0, "why "+trial, "No step is named", "fails from the start")
	sent := len(l.server.Requests())
	l.proctor(0, "why --json --max-requests 5 "+trial, `"step": null`, "too thin")
	if sent = len(l.server.Requests()) - sent; sent != 5 {
		t.Errorf("%d requests were sent with a budget of 5", sent)
	}
	l.proctor(2, "why --max-cost 1 "+trial, "needs its price")
	if err := os.WriteFile("priced.yaml", []byte("prices: {chat/m: {input: 10000, output: 0}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if cause := decode[record.Cause](l, l.proctor(0, "why MODEL --json --config priced.yaml --max-cost 3 "+trial, "too thin")); cause.Requests > 6 {
		t.Errorf("got %+v", cause)
	}

	l.write(strings.Replace(inPlane, "Old", "New", 1) + asksOnce)
	l.proctor(3, "why "+trial, "result.activeTask.title", "No step is named")
	l.write(inPlane + strings.Replace(asksOnce, "right", "wrong", 1))
	l.proctor(0, "why "+trial, "A fork with all the recorded replies passes")
}

func TestAForkHasTheUsersMessagesAndTheSecrets(t *testing.T) {
	var greetings, visits atomic.Int64
	l := newLab(t, providertest.Chat, func(r *providertest.Request) providertest.Reply {
		switch isUser := strings.HasPrefix(r.System, "You play a person"); {
		case isUser && strings.Contains(r.Users[0], "has not begun"):
			return providertest.Say(fmt.Sprint("Greeting ", greetings.Add(1)))
		case isUser && !strings.Contains(r.Users[0], "Go on"):
			return providertest.Say("Go on")
		case isUser:
			return providertest.Say("###STOP###")
		case r.Step == 0:
			args, _ := json.Marshal(map[string]string{"query": code})
			return providertest.Use("search_tasks", string(args))
		case !strings.Contains(r.Results[0].Args, "7731"):
			t.Errorf("the history has the call %s", r.Results[0].Args)
		case r.Step == 2 && visits.Add(1) > 1:
			return providertest.Say("right")
		}
		return providertest.Say("wrong")
	}, inPlane+"secrets: {CODE: {env: WHY_CODE}}\nturns: [user: {goal: Ask twice}]\nexpect: [reply: {contains: right}]")
	out := l.proctor(0, "why "+l.failed("--user chat/u"), "Step 3 decided", `said "right"`)
	if out += l.proctor(0, "export "+strings.Fields(l.proctor(0, "runs"))[0]); greetings.Load() != 1 || strings.Contains(out, "7731") {
		t.Errorf("the user was asked for its first message %d times, and the output is %s", greetings.Load(), out)
	}
}

func TestAModelTakesOverWithAHistoryOfItsProtocol(t *testing.T) {
	for _, protocol := range providertest.Protocols() {
		t.Run(string(protocol), func(t *testing.T) {
			t.Chdir(t.TempDir())
			server := providertest.New(t, providertest.Config{Protocol: protocol}, providertest.Steps(providertest.Say("right")))
			l := lab{t, server, []string{"--agent", string(protocol) + "/m", "--base-url", server.URL}}
			l.write(inPlane + "turns: [{user: One, script: [call: get_task_context, say: Seen]}, {user: Two, script: [call: get_task_context]}, {user: Three, script: [say: right]}]\nexpect: [called: get_task_context]")
			l.proctor(0, "run case.yaml")
			l.proctor(0, "replay last --from-turn 3 MODEL")
			all := server.Requests()
			if r := all[0]; len(all) != 1 || !slices.Equal(r.Users, []string{"One", "Two", "Three"}) || !strings.Contains(r.LastResult().Text, "Old") || !strings.Contains(string(r.Bytes), "Seen") {
				t.Errorf("the first of %d requests is %s", len(all), r.Bytes)
			}
		})
	}
}

func TestWhyOfARunCallsNoModel(t *testing.T) {
	l := newLab(t, providertest.Chat, wayward(), inPlane+asksOnce)
	l.failed("--trials 8 --jobs 1")
	sent := len(l.server.Requests())
	l.proctor(0, "why last", "2 of 8 trials failed", "2 called list_agents; passing trials never called it", "find the step  proctor why")
	result := decode[cli.WhyResult](l, l.proctor(0, "why last --json"))
	if groups := result.Scenarios[0].Groups; len(groups) != 1 || len(groups[0].Trials) != 2 || len(l.server.Requests()) != sent {
		t.Errorf("got %+v", groups)
	}
	l.proctor(2, "why "+result.Run+"-2", "no failure to explain")
}
