package program_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/proctor/proctor/internal/agents/program"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func TestOneProcessTakesEveryTurn(t *testing.T) {
	t.Parallel()
	rec := play(t, chat(t, "system: Be brief.",
		`print thinking | print {"level":"info"} | call get_task_context {} | reply <pid> <turn> <system>`,
		`print {"reply":["<pid>","twö\nlines"],"usage":{"requests":2,"input_tokens":70,"cached_tokens":5,"cache_write_tokens":3,"output_tokens":9}}`,
		`print {"reply":null}`,
	), puppet(t))
	wantVerdict(t, rec, record.Pass)
	pid := strings.TrimPrefix(story(rec)[2], "2 reply: ")
	wantStory(t, rec, "1 get_task_context: ok", "1 reply: "+pid+" 1 Be brief.", "2 reply: "+pid, "2 reply: twö\nlines")
	if u := rec.Usage; u.Requests != 2 || u.Input != 70 || u.Cached != 5 || u.CacheWrite != 3 || u.Output != 9 {
		t.Errorf("the usage is %+v", u)
	}
}

func TestBlame(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		limits   string
		messages []string
		verdict  record.Verdict
		parts    []string
	}{
		"crashes unconnected":   {"", []string{"log no module named x | exit 1"}, record.Error, []string{"exit status 1", "never connected", "no module named x"}},
		"replies unconnected":   {"", []string{"reply I held back."}, record.Error, []string{"without connecting"}},
		"hangs unconnected":     {"limits: {time: 100ms}", []string{"hang"}, record.Error, []string{"had not connected"}},
		"crashes":               {"", []string{"connect | print step one | log Traceback | exit 3"}, record.Fail, []string{"exit status 3", "step one\nTraceback"}},
		"leaves with no reply":  {"", []string{"connect | print All done. | exit 0"}, record.Fail, []string{"exit status 0", `{"reply": ...}`, "All done."}},
		"leaves between turns":  {"", []string{"connect | reply Bye. | exit 0", "reply Never."}, record.Fail, []string{"exit status 0"}},
		"leaves after the last": {"", []string{"connect | reply Bye. | exit 0"}, record.Pass, nil},
		"replies with a number": {"", []string{`connect | print {"reply":7}`}, record.Fail, []string{"neither text", `{"reply":7}`}},
		"floods its output":     {"", []string{"connect | flood"}, record.Fail, []string{"wrote a line of more than 32 MiB"}},
		"blames its provider":   {"", []string{`connect | print {"provider_error":"529 overloaded"}`}, record.Error, []string{"529 overloaded"}},
		"offends, then blames":  {"", []string{`call finish_task {} | print {"provider_error":"529"}`}, record.Fail, []string{"finish_task"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantVerdict(t, play(t, chat(t, c.limits, c.messages...), puppet(t)), c.verdict, c.parts...)
		})
	}
}

func TestAProgramThatLoopsIsStoppedAndItsOutputShown(t *testing.T) {
	t.Parallel()
	rec := play(t, chat(t, "limits: {steps: 50, time: 5m}", "print looking | log again | loop get_task_context {}"), puppet(t))
	wantVerdict(t, rec, record.Fail, "limit of 50 steps")
	if lines := story(rec, "last_output"); len(lines) != 51 || lines[50] != "1 note: The program's last output:\nlooking\nagain" {
		t.Errorf("the story is %q", lines)
	}
}

func TestAProgramThatHangsUsesUpTheTimeAndIsEnded(t *testing.T) {
	t.Parallel()
	rec, err := hurry(t, chat(t, "", `call get_task_history {"limit":<pid>} | hang`), puppet(t))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Turn returned %v, want the context's error", err)
	}
	pid := record.Calls(rec.Events)[0].Args.(value.Object).Int("limit")
	if process, err := os.FindProcess(int(pid)); err == nil && process.Signal(syscall.Signal(0)) == nil {
		t.Errorf("process %d outlived its trial", pid)
	}
}

func TestAProgramThatIsNotInstalledIsSkipped(t *testing.T) {
	t.Parallel()
	nowhere := map[string]string{"PATH": t.TempDir()}
	for advice, settings := range map[string]program.Settings{
		"the program my-agent is missing":          {Command: []string{"my-agent"}, Env: nowhere},
		"the program ./my-agent is missing":        {Command: []string{"./my-agent"}},
		"npm install -g @openai/codex":             {Preset: "codex", Env: nowhere},
		"npm install -g @anthropic-ai/claude-code": {Preset: "claude-code", Env: nowhere},
	} {
		wantVerdict(t, play(t, chat(t, "", "Hello."), settings), record.Skipped, advice)
	}
}

func TestTheEnvironmentIsCleanButForWhatIsListed(t *testing.T) {
	t.Parallel()
	settings := puppet(t)
	settings.Dir, _ = filepath.EvalSymlinks(t.TempDir())
	if err := os.Symlink(settings.Command[0], filepath.Join(settings.Dir, "agent")); err != nil {
		t.Skipf("symbolic links are missing: %v", err)
	}
	settings.Command[0], settings.KeyEnv, settings.PassEnv = "./agent", "TEST_KEY", []string{"REGION", "NOT_SET"}
	settings.Env["MODE"] = "a b;$HOME"
	rec := play(t, chat(t, "", "connect | reply <env> in <dir>"), settings)
	wantVerdict(t, rec, record.Pass)
	reply := story(rec)[0]
	wantParts(t, reply, "REGION=eu-north", "MODE=a b;$HOME", "TEST_KEY=[secret:TEST_KEY]", "PROCTOR_MCP_TOKEN=[secret:mcp_token]", " in "+settings.Dir)
	var names []string
	for _, m := range regexp.MustCompile(` (\w+)=`).FindAllStringSubmatch(reply, -1) {
		names = append(names, m[1])
	}
	const want = "GORACE HOME LANG MODE PATH PROCTOR_MCP_TOKEN PROCTOR_MCP_URL PYTHONUNBUFFERED PYTHONUTF8 REGION TEMP TEST_KEY TMP TMPDIR USERPROFILE"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the variables are %s\nwant %s", got, want)
	}
	home := regexp.MustCompile(` HOME=(\S+)`).FindStringSubmatch(reply)[1]
	if _, err := os.Stat(home); err == nil || !strings.Contains(home, "proctor-agent-") {
		t.Errorf("the home %s is not the trial's own, or is still there", home)
	}
}

func TestTheTokenIsInNoRecord(t *testing.T) {
	t.Parallel()
	rec := play(t, chat(t, "",
		`call report_progress {"body":"«<token>»","idempotencyKey":"k"} | call «<token>» "«<token>»" | reply «<token>»`,
		`log «<token>» | print «<token>» | print {"provider_error":"«<token>»"}`,
	), puppet(t))
	wantVerdict(t, rec, record.Error, "«[secret:mcp_token]»")
	text := wholeRecord(t, rec)
	if leak := regexp.MustCompile(`«\w+»`).FindString(text); leak != "" {
		t.Errorf("the record holds the token: %s", leak)
	}
	wantStory(t, rec, "1 report_progress: ok", "1 «[secret:mcp_token]»: operation_absent", "1 reply: «[secret:mcp_token]»")
}

func TestOutputIsNeverCutInsideASecret(t *testing.T) {
	t.Parallel()
	var pem []string
	for i := range 30 {
		pem = append(pem, fmt.Sprintf("QQQQ%02dQQQQ", i))
	}
	const phrase = "QQQQ correct horse QQQQ"
	secrets := "secrets: {PEM: " + strconv.Quote(strings.Join(pem, "\n")) + ", PHRASE: " + phrase + "}"
	for name, written := range map[string]string{
		"by the count of lines":  strings.Join(pem, "\n"),
		"by the size of a tail":  strings.Join(pem, "\n") + "\n" + strings.Repeat("x", 8<<10-60),
		"by the width of a line": strings.Repeat("x", 990) + " " + phrase + strings.Repeat(" x", 50),
		"by the program's end":   "it is " + phrase[:15],
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rec := play(t, chat(t, secrets, "connect | log "+written+" | exit 1"), puppet(t))
			wantVerdict(t, rec, record.Fail, "Its last output")
			if strings.Contains(rec.Reason, "QQQ") {
				t.Errorf("a part of a secret is in view:\n%s", rec.Reason)
			}
		})
	}
}
