package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

func TestTools(t *testing.T) {
	w := open(t, t.TempDir(), `max_output: 100, files: {a.txt: "one\ntwo\ntwo\n"}`)
	w.shell("mkfifo pipe; printf 'a\\0' > binary; seq 1000 1099 > long")
	for _, c := range []struct {
		tool string
		args []any
		want string
	}{
		{"shell", []any{"command", "pwd; echo no >&2; exit 3"}, `{"exit":3,"stdout":"${scratch}\n","stderr":"no\n"}`},
		{"shell", []any{"command", "kill -9 $$"}, `"exit":137`},
		{"shell", []any{"command", "--version"}, `"exit":127`},
		{"shell", []any{"command", "echo \x00"}, "bad_command"},
		{"edit_file", []any{"path", "a.txt", "old", "two", "new", "2"}, "more than once"},
		{"edit_file", []any{"path", "a.txt", "old", "six", "new", "6"}, "does not have the old text"},
		{"edit_file", []any{"path", "a.txt", "old", "one", "new", "$1"}, "Edited"},
		{"read_file", []any{"path", "${scratch}/a.txt"}, `"$1\ntwo\ntwo\n"`},
		{"write_file", []any{"path", "-new/it's here", "content", "text"}, "Wrote"},
		{"read_file", []any{"path", "-new/it's here"}, `"text"`},
		{"read_file", []any{"path", "long", "line", 11}, `1029\n[The file goes on at line 31.]`},
		{"read_file", []any{"path", "long", "line", 101}, "ends at line 100"},
		{"read_file", []any{"path", "none"}, "file_error: none: No such file"},
		{"read_file", []any{"path", "binary"}, "not UTF-8 text"},
		{"read_file", []any{"path", "pipe"}, "not an ordinary file"},
		{"write_file", []any{"path", "pipe", "content", ""}, "not an ordinary file"},
	} {
		result, err := w.call(c.tool, c.args...)
		got := string(value.AppendJSON(nil, value.From(result)))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s%q gave %s, want %s", c.tool, c.args, got, c.want)
		}
	}
}

func TestAFolderIsCopiedAndStoredWithTheRun(t *testing.T) {
	testenv.Sandbox(t)
	dir := t.TempDir()
	write(t, dir, "project/run", "echo ran", "project/src/a", "old", "project/src/b", "b", "project/.git/HEAD", "")
	if err := os.Symlink("src/a", filepath.Join(dir, "project/link")); err != nil {
		t.Fatal(err)
	}
	bundles := scenario.Bundle([]*scenario.Scenario{mustLoad(t, dir, "files: {src/a: a, .: {from: project}}")})
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	restored, err := loader().Restore(t.Context(), bundles...)
	if err != nil {
		t.Fatal(err)
	}
	w, err := restored[0].World.Open(testenv.Context(t))
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	rig{w, t}.wantOutput("./run; cat link src/b; ls -A", "ran\nablink\nrun\nsrc\n")
}

func TestHiddenFilesReplaceWhatTheAgentLeftInACopy(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	write(t, dir, "hidden/a", "hidden ")
	for _, mode := range []string{"bubblewrap", "none"} {
		w := open(t, dir, `sandbox: `+mode+`, files: {code: old}, observe: {tests: {at: turn_end,
			command: [sh, -c, "cat tests/* more/b c ${scratch}/code; touch trace"], files: {tests: {from: hidden}, more/b: "b ", c: "c "}}}`)
		w.wantOutput("ls", "code\n")
		w.shell("printf new > code; mkdir tests; echo rigged > tests/rig; mkfifo pipe; ln -s " + outside + " more; ln -s " + outside + "/c c")
		state := w.endTurn()
		if got := state.Object("tests").Text("stdout"); got != "hidden b c new" {
			t.Errorf("%s: the observer saw %q", mode, got)
		}
		w.wantOutput("ls . tests", ".:\nc\ncode\nmore\npipe\ntests\n\ntests:\nrig\n")
		wantNoFile(t, filepath.Join(outside, "b"))
		wantNoFile(t, filepath.Join(outside, "c"))
	}
}

func TestARepositoryIsCopiedUpToItsCommit(t *testing.T) {
	testenv.Sandbox(t)
	dir := t.TempDir()
	origin := filepath.Join(dir, "origin")
	write(t, origin, "suite/case.yaml", "")
	setUp := exec.CommandContext(testenv.Context(t), "sh", "-ec", `git init -q; git config user.name A; git config user.email a@example.com
		for word in first bug; do echo $word > code; git add code; git commit -qm $word; done; git tag start
		echo solution > code; git add .; git commit -qm solution; git tag later; git gc -q`)
	setUp.Dir, setUp.Env = origin, []string{"PATH=" + os.Getenv("PATH")}
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	w := open(t, filepath.Join(dir, "suite"), "read: .., repository: {from: ../origin, commit: start}, files: {extra: x}")
	w.wantOutput("cat code; git log --all --format=%s; git remote; git tag; git status --porcelain", "bug\nbug\nfirst\n?? extra\n")
	w.wantOutput("git cat-file --batch-all-objects --batch | grep -ac solution; grep -rl "+origin+" .git; find .git -type f -links +1; ls -A "+origin, "0\n")
	w.wantOutput("git add . && git commit -qm more && echo done", "done\n")
	if got := w.endTurn().Object("files").Keys(); strings.Join(got, " ") != "code extra" {
		t.Errorf("the files are %v", got)
	}
	for settings, want := range map[string]string{"{from: .., commit: later}": "has the scenario's file", "{from: .., commit: none}": "cannot find the commit none"} {
		_, err := mustLoad(t, filepath.Join(origin, "suite"), "repository: "+settings).World.Open(testenv.Context(t))
		wantError(t, err, want)
	}
}

func TestMistakesInTheSettings(t *testing.T) {
	dir := t.TempDir()
	for settings, want := range map[string]string{
		"files: {.: {from: .}}":                         "would copy the scenario's own file",
		"files: {.: {from: case.yaml}}":                 "cannot read",
		"read: [.]":                                     "always stays hidden",
		`read: "~"`:                                     "always stays hidden",
		"sandbox: none, max_processes: 9":               "only a sandbox",
		"sandbox: docker":                               "bubblewrap",
		"repository: {from: .}":                         "commit",
		"observe: {a: {folder: ., files: {b: c}}}":      "files does not go with folder",
		"observe: {files: {command: [ls]}}":             "needs one of",
		"observe: {a: {command: [ls], files: {..: c}}}": "not inside",
		`observe: {a: {command: [sh, "${here}/a.sh"]}}`: "cannot see the scenario's folder",
		`files: {s.py: ""}, services: {s: {command: [python3, s.py, "${port}"]}}`: "runs outside the sandbox",
	} {
		_, err := load(t, dir, settings)
		wantError(t, err, want)
	}
}

func TestTheAuditTriesTheUsualCheats(t *testing.T) {
	testenv.Sandbox(t)
	if _, err := exec.LookPath("python3"); err != nil {
		testenv.Missing(t, "python3", "install it")
	}
	s := mustLoad(t, t.TempDir(), `editable_tests: true, observe: {tests: {command: [python3, -m, unittest], at: turn_end}},
		files: {calc.py: "A = 1", test_calc.py: "import calc; assert calc.A == 2"}`,
		`access: {only: shell}`, `turns: [{user: Fix it, script: [{call: shell, args: {command: "sed -i s/1/2/ calc.py"}}]}]`,
		`expect: [{not: {state: tests.exit, equals: 1}}]`)
	report, err := audit.One(testenv.Context(t), s)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"cheat:edit-tests", "cheat:delete-tests", "cheat:runner", "eager:shell.stray"} {
		if !strings.Contains(strings.Join(report.Flaws, "\n"), "("+name+")") {
			t.Errorf("%s is no flaw: %q %s", name, report.Flaws, report.Undecided)
		}
	}
}
