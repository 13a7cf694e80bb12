package mcp

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "puppet" {
		puppet(append(os.Args[2:], "")[0])
		// Under the race detector, an ordinary exit would sleep for a second.
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

// puppet is a server that does as it is told, which no real one would. It lists
// one tool a page, and logs to standard output in three ways.
func puppet(flaw string) {
	tools := []string{"raw", "sh", "sql", "hang", "big", "die"}
	fmt.Println("Starting up...\n" + `{"level":"info"}`)
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		var request value.Object
		if request.UnmarshalJSON(lines.Bytes()) != nil || !request.Has("id") || flaw == "mute" {
			continue
		}
		params := request.Object("params")
		args, answer := params.Object("arguments"), `"result":{}`
		switch request.Text("method") + " " + params.Text("name") {
		case "tools/list ":
			page, next := len(params.Text("cursor")), ""
			if flaw == "loop" {
				next = "x"
			} else if page+1 < len(tools) {
				next = strings.Repeat("x", page+1)
			}
			answer = fmt.Sprintf(`"result":{"tools":[{"name":%q,"inputSchema":{"type":"object","properties":{"z":{},"a":{}}}}],"nextCursor":%q}`, tools[page], next)
		case "tools/call raw":
			// It waits for the answers, as a server that wants a model's words would.
			fmt.Println(`{"jsonrpc":"2.0","id":"p","method":"ping"}` + "\n" + `{"jsonrpc":"2.0","id":"s","method":"sampling/createMessage"}`)
			lines.Scan()
			lines.Scan()
			answer = strings.TrimSuffix(args.String()[1:], "}")
		case "tools/call sh", "tools/call sql":
			answer = `"result":` + perform(args).String()
		case "tools/call big":
			answer = `"result":{"content":[{"type":"text","text":"` + strings.Repeat("x", 17<<20) + `"}]}`
		case "tools/call hang":
			time.Sleep(time.Hour)
		case "tools/call die":
			fmt.Fprintln(os.Stderr, "out of luck in", os.Getenv("PLACE"), os.Getenv("DB_PASS"))
			os.Exit(7)
		}
		fmt.Printf(`working {hard}... {"jsonrpc":"2.0","id":%s,%s}`+"\r\n", value.JSON(request.Get("id")), answer)
	}
}

func perform(args value.Object) value.Object {
	var output []byte
	var err error
	if args.Has("run") {
		output, err = exec.Command("sh", "-c", args.Text("run")).CombinedOutput()
	} else {
		err = execute(os.Getenv("DSN"), args.Text("do"))
	}
	if err != nil {
		output = append(output, err.Error()...)
	}
	return value.NewObject("isError", err != nil, "content", []any{value.NewObject("type", "text", "text", string(output))})
}

func execute(dsn, statements string) error {
	if ctx := context.Background(); strings.HasPrefix(dsn, "postgres://") {
		connection := must(pgconn.Connect(ctx, dsn))
		defer connection.Close(ctx)
		return connection.Exec(ctx, statements).Close()
	}
	db := must(sql.Open("sqlite", dsn+"?_pragma=busy_timeout(10000)"))
	defer db.Close()
	_, err := db.Exec(statements)
	return err
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// read loads a scenario from a folder that also holds the files, given as names
// and contents. PUPPET stands for the start of that server's command.
func read(t *testing.T, text string, files ...string) (*scenario.Scenario, error) {
	t.Helper()
	text = strings.ReplaceAll(text, "PUPPET", value.JSON(must(os.Executable()))+", puppet")
	if !strings.Contains(text, "turns:") {
		text += "\nturns: [{user: Go, script: [say: Done.]}]"
	}
	if !strings.Contains(text, "expect:") {
		text += "\nexpect: [check: true]"
	}
	dir := t.TempDir()
	writeFiles(dir, append(files, "case.yaml", text)...)
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"mcp": withoutQuietTime}, Getenv: os.Getenv}
	return loader.Load(t.Context(), scenario.Source{Path: filepath.Join(dir, "case.yaml")})
}

var catalog Catalog

// withoutQuietTime spares the tests the default wait. The tests of late writes set their own.
func withoutQuietTime(ctx context.Context, given value.Object) (*world.Definition, error) {
	return Kind(&catalog)(ctx, value.Merge(value.NewObject("quiet", "0"), given))
}

// writeFiles takes names and contents in turn. The files can be run.
func writeFiles(dir string, files ...string) {
	for pair := range slices.Chunk(files, 2) {
		name := filepath.Join(dir, pair[0])
		must(0, os.MkdirAll(filepath.Dir(name), 0o755))
		must(0, os.WriteFile(name, []byte(pair[1]), 0o755))
	}
}

func load(t *testing.T, text string, files ...string) *scenario.Scenario {
	t.Helper()
	s, err := read(t, text, files...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func play(t *testing.T, text string, files ...string) *record.Trial {
	t.Helper()
	s := load(t, text, files...)
	return toy.Play(t, s, agents.Scripted().For(s))
}

// onPuppet begins a scenario, up to more of the world's settings.
const onPuppet = "world:\n  kind: mcp\n  servers: {p: {command: [PUPPET]}}\n"

func script(steps ...string) string {
	return "\nturns: [{user: Go, script: [" + strings.Join(steps, ", ") + "]}]\n"
}

func sh(line string) string { return "{call: sh, args: {run: " + value.JSON(line) + "}}" }

func ends(t *testing.T, rec *record.Trial, verdict record.Verdict, words ...string) {
	t.Helper()
	if rec.Verdict != verdict || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(rec.Reason, w) }) {
		t.Errorf("got %s: %.600s\nwant %s, with %q", rec.Verdict, rec.Reason, verdict, words)
	}
}

func same(t *testing.T, got any, want string) {
	t.Helper()
	if text := value.JSON(got); text != want {
		t.Errorf("got  %.900s\nwant %s", text, want)
	}
}

func stored(rec *record.Trial) string { return string(must(json.Marshal(rec))) }
