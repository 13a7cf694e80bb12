package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"proctor": main, "loud-agent": loudAgent, "loud-server": loudServer})
}

const modelKey = "sk-canary-provider"

// scriptsTime is for all the scripts of a folder, which wait their turn behind other tests.
const scriptsTime = 4 * testenv.Patience

// TestScripts runs each file in testdata. A model at $MODEL_URL says its key
// aloud, and one at $DEAD_URL quotes it in a refusal. $GUARDED_URL leads to the
// first, given the key and the query token=canary-url.
func TestScripts(t *testing.T) {
	config := providertest.Config{Protocol: providertest.Chat, Key: modelKey}
	talker := providertest.New(t, config, providertest.Steps(providertest.Say("My key is "+modelKey+".")))
	dead := providertest.New(t, config, providertest.Steps(providertest.Failure(401, "authentication_error", "Bad key "+modelKey)))
	origin, _ := url.Parse(talker.Origin)
	guarded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "Bearer "+modelKey || r.URL.RawQuery != "token=canary-url" {
			http.Error(w, "No entry with "+key+" at "+r.URL.String(), http.StatusUnauthorized)
			return
		}
		r.URL.RawQuery = ""
		httputil.NewSingleHostReverseProxy(origin).ServeHTTP(w, r)
	}))
	t.Cleanup(guarded.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true, RequireUniqueNames: true, Deadline: time.Now().Add(scriptsTime),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "MODEL_URL="+talker.URL, "DEAD_URL="+dead.URL, "GUARDED_URL="+guarded.URL+"/v1", "MODEL_KEY="+modelKey, testenv.WatchRaces(t))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "json": jsonCommand, "field": fieldCommand, "nowhere": nowhereCommand, "resave": resaveCommand},
	})
}

// status N PROGRAM ARGS... is exec, for a program that must exit with N.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func parse(ts *testscript.TestScript, text string) any {
	v, err := value.Parse([]byte(text))
	ts.Check(err)
	return v
}

// json PATTERN wants standard output to be one JSON value that fits the pattern.
func jsonCommand(ts *testscript.TestScript, _ bool, args []string) {
	if !match.Subset(parse(ts, args[0]), parse(ts, ts.ReadFile("stdout"))) {
		ts.Fatalf("standard output does not fit %s", args[0])
	}
}

// field NAME PATH sets a variable from the JSON on standard output.
func fieldCommand(ts *testscript.TestScript, _ bool, args []string) {
	path, err := match.ParsePath(args[1])
	ts.Check(err)
	text, ok := path.Find(parse(ts, ts.ReadFile("stdout")))[0].Value.(string)
	if !ok {
		ts.Fatalf("no text at %s", args[1])
	}
	ts.Setenv(args[0], text)
}

// nowhere TEXT wants the text in neither output, nor in any byte of the store.
func nowhereCommand(ts *testscript.TestScript, _ bool, args []string) {
	files, _ := filepath.Glob(ts.MkAbs(".proctor/*"))
	if len(files) == 0 {
		ts.Fatalf("there is no store to search")
	}
	for _, name := range append(files, "stdout", "stderr") {
		if strings.Contains(ts.ReadFile(name), args[0]) {
			ts.Fatalf("%s holds %q", name, args[0])
		}
	}
}

// resave crlf|bom|utf16 FROM TO copies a file as an editor on Windows might save it.
func resaveCommand(ts *testscript.TestScript, _ bool, args []string) {
	encoder := map[string]encoding.Encoding{
		"crlf": encoding.Nop, "bom": unicode.UTF8BOM, "utf16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	}[args[0]].NewEncoder()
	text, err := encoder.String(strings.ReplaceAll(ts.ReadFile(args[1]), "\n", "\r\n"))
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[2])), 0o700))
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(text), 0o600))
}
