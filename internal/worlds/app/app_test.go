package app_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/worlds/app"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const server = `services: {agent: {command: [python3, server.py, "${port}"]}}, `

func load(t *testing.T, settings, rest string) (*scenario.Scenario, error) {
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"app": app.Define}}
	text := "world: {kind: app, " + settings + "}\nexpect: [{reply: {matches: \\S}}]\n" + rest
	return loader.Load(t.Context(), scenario.Source{Path: filepath.Join("testdata", "case.yaml"), Text: text})
}

func needInterpreters(t *testing.T) {
	testenv.SkipIfShort(t, "it starts Python and Node many times")
	t.Helper()
	for _, program := range []string{"python3", "node"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, program, "install it")
		}
	}
}

// conversation has a turn for each message, in which the model says "Hi".
func conversation(t *testing.T, settings string, messages ...string) *scenario.Scenario {
	t.Helper()
	needInterpreters(t)
	turns := "turns:\n"
	for _, message := range messages {
		turns += fmt.Sprintf("- {user: %s, script: [say: Hi]}\n", value.JSON(strings.ReplaceAll(message, "${", `\${`)))
	}
	s, err := load(t, settings, turns)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func play(t *testing.T, settings string, messages ...string) *record.Trial {
	t.Helper()
	s := conversation(t, settings, messages...)
	return toy.Play(t, s, agents.Scripted().For(s))
}

func wantReply(t *testing.T, rec *record.Trial, want string) {
	t.Helper()
	var last string
	for _, e := range rec.Events {
		if e.Kind == record.KindReply {
			last = e.Text
		}
	}
	if last != want || rec.Verdict != record.Pass {
		t.Errorf("got %s (%s) and the reply %q, want a pass and %q", rec.Verdict, rec.Reason, last, want)
	}
}

func TestTheReplyToTheSecondTurn(t *testing.T) {
	for settings, want := range map[string]string{
		`python: "agent:remembers"`:          "a | b",
		`python: "agent.py:counts_loops"`:    "1 loop",
		`python: "agent:runs_own_loop"`:      "Hi",
		`python: "agent:yields"`:             "Hi more",
		`python: "agent:streams"`:            "Hi more",
		`python: "agent:graph"`:              "Hi",
		`python: "agent:structured"`:         `{"text": "Hi"}`,
		`node: "./agent.mjs#shop.remembers"`: "a | b",
		`node: "agent.mjs#streams"`:          "Hi more",
		`node: "agent.mjs#structured"`:       `{"text":"Hi"}`,
		`python: "testdata/agent.py:graph", dir: .., interpreter: [env, python3]`:                                                      "Hi",
		server + `request: {url: "${services.agent.url}/stream", body: {text: "${message}"}, reply: delta}`:                            "Hi",
		server + `request: {url: "${services.agent.url}", body: {text: "${message}", session: "${session}"}, reply: messages.-1.text}`: "a | b",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			wantReply(t, play(t, settings, "a", "b"), want)
		})
	}
}

func TestTheUsersTextStaysText(t *testing.T) {
	const message = "\"a\" 'b' $(c) ${model.url} ${message} \\n & q=1 + 50% #é\nend"
	for _, settings := range []string{
		`command: [python3, agent.py, "${message}"]`,
		`command: [python3, agent.py]`,
		`python: "agent:remembers"`,
		`node: "agent.mjs#shop.remembers"`,
		server + `request: {method: GET, url: "${services.agent.url}/?q=${message}"}`,
		server + `request: {url: "${services.agent.url}", body: {text: "${message}", session: a}, reply: messages.1.text}`,
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			wantReply(t, play(t, settings, message), message)
		})
	}
}

func TestBlame(t *testing.T) {
	request := func(path, more string) string {
		return server + `request: {url: "${services.agent.url}` + path + `", body: {text: "${message}", session: a}` + more + `}`
	}
	for _, c := range []struct {
		settings string
		verdict  record.Verdict
		reason   string
	}{
		{`command: [python3, agent.py, "${message}"]`, record.Fail, "a line of the log"},
		{`python: "agent:raises"`, record.Fail, "ValueError: bad Hi"},
		{`node: "agent.mjs#raises"`, record.Fail, "Error: bad Hi"},
		{request("/broken", ""), record.Fail, "out of order"},
		{request("/", ""), record.Error, "say where the reply is"},
		{request("/", ", reply: answer"), record.Error, "has nothing there"},
		{`command: [echo, "${message}"]`, record.Error, "no request"},
		{`python: "nowhere:answer"`, record.Error, "No module named 'nowhere'"},
		{`python: "agent:two_arguments"`, record.Error, "its only argument"},
		{`node: "agent.mjs#nothing"`, record.Error, "is not a function"},
		{`python: "agent:graph", interpreter: no-such-python`, record.Skipped, "no-such-python is missing"},
		{`command: [no-such-agent]`, record.Skipped, "no-such-agent is missing"},
	} {
		t.Run(c.settings, func(t *testing.T) {
			t.Parallel()
			if rec := play(t, c.settings, "crash"); rec.Verdict != c.verdict || !strings.Contains(rec.Reason, c.reason) {
				t.Errorf("got %s (%s), want %s (%s)", rec.Verdict, rec.Reason, c.verdict, c.reason)
			}
		})
	}
}

func TestMistakesAreRefusedWhenTheFileIsLoaded(t *testing.T) {
	for _, c := range [][3]string{
		{`tools: {}`, "", "with one of command, python, node, request"},
		{`command: [a], python: "a:b"`, "", "keep one of the two"},
		{`command: [sh, -c, "agent ${message}"]`, "", "must be a whole argument"},
		{`command: ["${message}"]`, "", "must be a whole argument"},
		{`command: [a], env: {TEXT: "${message}"}`, "", "has a value only in"},
		{`command: [a], interpreter: b`, "", "goes only with python or node"},
		{`python: agent`, "", "shop.agent:answer"},
		{`node: "agent.mjs:answer"`, "", "./agent.mjs#answer"},
		{`request: {url: "http://agent.test/${message}"}`, "", "must begin with ${services.NAME.url}"},
		{server + `request: {url: "${services.agent.url}"}`, "", "must hold ${message}"},
		{server + `request: {url: "${services.agent.url}/${message}", reply: a.*}`, "", "the path of one value"},
		{`command: [a], answers: [{when: b}]`, "", "say"},
		{`command: [a]`, "system: Be kind.", "the program writes its own requests"},
		{`command: [a]`, "tool_choice: required", "the program writes its own requests"},
	} {
		if _, err := load(t, c[0], "turns: [{user: Hi}]\n"+c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestAProgramCannotReplaceTheTrialsVariables(t *testing.T) {
	for _, program := range []string{`python: "agent:overrides"`, `node: "agent.mjs#overrides"`} {
		wantReply(t, play(t, program+`, env: {SHOP_DB: test, PYTHONPATH: lib, NODE_OPTIONS: --no-warnings}`, "a"), "Hi test kept")
	}
}

func TestNodeReachesOnlyTheHostsThatAreAllowed(t *testing.T) {
	var connections atomic.Int32
	other := httptest.NewUnstartedServer(http.NotFoundHandler())
	other.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	other.Start()
	defer other.Close()
	host := fmt.Sprint("localhost:", other.Listener.Addr().(*net.TCPAddr).Port)
	play(t, `node: "agent.mjs#reaches"`, host)
	if connections.Load() > 0 {
		t.Error("the program reached a server that is not allowed")
	}
	wantReply(t, play(t, `node: "agent.mjs#reaches", allow_hosts: ["`+host+`"]`, host), "tried")
	if connections.Load() == 0 {
		t.Error("the program did not reach the server that is allowed")
	}
}

func TestPythonCannotLookUpAHostThatIsNotAllowed(t *testing.T) {
	wantReply(t, play(t, `python: "agent:looks_up"`, "localhost"), "Proctor has refused the connection to localhost; see allow_hosts")
}

func TestTheNearestVirtualEnvironmentIsUsed(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	project := t.TempDir()
	needInterpreters(t)
	if output, err := exec.CommandContext(testenv.Context(t), "python3", "-m", "venv", "--without-pip", filepath.Join(project, ".venv")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := os.CopyFS(filepath.Join(project, "src"), os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	installed, _ := filepath.Glob(filepath.Join(project, ".venv", "lib", "*", "site-packages"))
	if err := os.Rename(filepath.Join(project, "src", "model.py"), filepath.Join(installed[0], "model.py")); err != nil {
		t.Fatal(err)
	}
	wantReply(t, play(t, `python: "agent:prefix", dir: `+value.JSON(filepath.Join(project, "src")), "a"), ".venv")
	for folder, want := range map[string]bool{installed[0]: true, filepath.Join(project, "src"): false} {
		if _, err := os.Stat(filepath.Join(folder, "__pycache__")); (err == nil) != want {
			t.Errorf("bytecode in %s: got %v, want %v", folder, err == nil, want)
		}
	}
}

// A user says each of its lines, and then stops.
type user struct{ lines []string }

func (u *user) Next(context.Context, string, scenario.Simulated, []record.Event, *record.Usage) (line string, _ error) {
	if len(u.lines) > 0 {
		line, u.lines = u.lines[0], u.lines[1:]
	}
	return line, nil
}

// greeter says "Hi" in every turn, and unlike a script it needs somebody to play the user.
var greeter = toy.Agent(func(_ context.Context, gate agent.Gate, _ agent.Message) error {
	gate.Say("Hi")
	return nil
})

func TestASimulatedUserTalksToTheProgram(t *testing.T) {
	needInterpreters(t)
	s, err := load(t, `python: "agent:remembers"`, "turns: [{user: {goal: Say three letters.}}]")
	if err != nil {
		t.Fatal(err)
	}
	plan := trial.NewPlan(s, agents.Scripted().For(s), nil)
	plan.Cast.User = &user{[]string{"a", "b", "c"}}
	rec, err := plan.Run(t.Context(), greeter)
	if err != nil {
		t.Fatal(err)
	}
	wantReply(t, rec, "a | b | c")
}

func TestAChatGoesOnAfterATurnIsStopped(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "mark")
	s := conversation(t, `python: "agent:hangs_once", env: {MARK: `+value.JSON(mark)+`}`, "a")
	chat := trial.NewPlan(s, agents.Scripted().For(s), nil).Chat(func() {})
	chat.Open(t.Context(), greeter)
	defer chat.Close(t.Context())
	chat.Say(t.Context(), "a")
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		chat.Say(t.Context(), "hang")
	}()
	testenv.Until(t, "the function hangs", func() bool { _, err := os.Stat(mark); return err == nil })
	chat.Stop()
	testenv.Receive(t, stopped)
	chat.Resume()
	chat.Say(t.Context(), "b")
	rec, _ := chat.Now()
	if last := rec.Events[len(rec.Events)-1]; rec.Stop != nil || last.Text != "Hi" || last.Turn != 3 {
		t.Errorf("the chat ends with %+v, and the stop %v", last, rec.Stop)
	}
}
