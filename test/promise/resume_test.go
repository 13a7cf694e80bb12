package promise

import (
	"bytes"
	"database/sql"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/proctor/proctor/internal/store"
)

// inFixture moves the test into a copy of one release's files.
func inFixture(t *testing.T, name string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/"+name)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func says(t *testing.T, status int, line, want string) {
	t.Helper()
	if got := proctor(t, status, strings.Fields(line)...); !strings.Contains(got, want) {
		t.Errorf("proctor %s does not say %q:\n%s", line, want, got)
	}
}

func alter(t *testing.T, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", "store.db")
	if err == nil {
		_, err = db.Exec(statement)
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
}

func TestAReleasesExportIsResumedWithWhatTheUserNames(t *testing.T) {
	inFixture(t, "format-1")
	// The export's second run has two scenarios of the built-in suite. It is cut after the first.
	lines := slices.Collect(bytes.Lines(read(t, "export.jsonl")))
	i := slices.IndexFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte(`"run":"crnr3suu"`)) })
	// This export is older than the released way to hash a scenario, so it gets the hash that the release gives.
	lines[i+1] = bytes.ReplaceAll(lines[i+1], []byte(parse(t, lines[i+1]).Text("scenario_hash")), []byte("878a9af2efbaf422031b2f78c5063a290f126d266c9f8892ac8aa287abc21efc"))
	write(t, "cut.jsonl", slices.Concat(lines[i], lines[i+1], []byte(`{"type":"end","records":1}`)))
	says(t, 0, "import cut.jsonl --store new.db", "1 trial")
	const resume = "run --store new.db --resume last "
	says(t, 2, resume, "FILE... --agent SPEC")
	says(t, 2, resume+"control-plane", "planned with 2 trials")
	says(t, 2, resume+"control-plane --only ix-checkbox-01", "is trial 1 of ap-mcp-gate-01")
	const both = resume + "control-plane --only ap-mcp-gate-01 --only ix-checkbox-01"
	says(t, 2, both+" --agent scripted/new-key", "with scripted/new-key there")
	// The built-in scenario has been edited since that release. The record has it as it was.
	says(t, 2, both, "ap-mcp-gate-01 has changed")
	write(t, "ap-mcp-gate-01.json", []byte(parse(t, lines[i+1]).Object("source").String()))
	write(t, "second.yaml", []byte(passingScenario))
	says(t, 0, resume+"ap-mcp-gate-01.json second.yaml", "2 passed")
	says(t, 2, resume, "was imported")
}

func TestAReleasesModelRunIsResumedFromItsExportAndThatExportedAgain(t *testing.T) {
	inFixture(t, "format-1-model")
	moveModel(t)
	says(t, 0, "import export.jsonl --store new.db", "Imported")
	says(t, 0, "import export.jsonl --store other.db", "Imported")
	says(t, 0, "run --resume last --store store.db --min-pass-rate 50%", "3 passed")
	says(t, 0, "export last --store store.db -o later.jsonl", "")
	// The later export replaces the errors and the criteria, and the older one does not bring them back.
	for _, file := range []string{"later.jsonl", "export.jsonl"} {
		says(t, 0, "import "+file+" --store other.db", "Imported")
		says(t, 0, "show last --store other.db", "3 passed")
		says(t, 0, "export last --store other.db", `"min_pass_rate":0.5`)
	}
	var answers atomic.Int64
	answers.Store(4)
	url := startModel(t, &answers).URL
	says(t, 0, "run --resume last --store new.db moved/till.yaml --agent messages/m --base-url "+url, "3 passed")
}

func TestAReleasesInterruptedSweepIsUnfinishedUntilALaterExportFinishesIt(t *testing.T) {
	inFixture(t, "format-1")
	alter(t, `DELETE FROM trials WHERE swept`)
	// A sweep of trials that wrote nothing has no trials even when it is finished.
	alter(t, `UPDATE runs SET settings = replace(settings, '"trials":', '"sweep":true,"trials":') WHERE id = 'f7x6308p'`)
	alter(t, `UPDATE runs SET planned = 1 WHERE id = 'f7x6308p'`)
	alter(t, `UPDATE trials SET record = replace(record, '"diff":', '"other":') WHERE run = 'f7x6308p'`)
	if shown := result(t, "show", "f7x6308p", "--store", "store.db"); shown.Has("unfinished") {
		t.Errorf("a sweep with nothing to do is shown as %s", shown)
	}
	says(t, 0, "show kmm203tk --store store.db", "the sweep did not finish")
	says(t, 0, "show kmm203tk --store store.db --json", `"unfinished": "The sweep did not finish."`)
	says(t, 0, "export kmm203tk --store store.db --format markdown", "**incomplete**")
	says(t, 0, "export kmm203tk --store store.db -o cut.jsonl", "")
	for _, file := range []string{"cut.jsonl", "export.jsonl", "cut.jsonl"} {
		says(t, 0, "import "+file+" --store new.db", "Imported")
	}
	if shown := result(t, "show", "kmm203tk", "--store", "new.db"); shown.Has("unfinished") {
		t.Errorf("the finished sweep is shown as %s", shown)
	}
}

func TestAReleasesSweepThatLacksSomeOfItsTrialsIsUnfinished(t *testing.T) {
	inFixture(t, "format-1")
	alter(t, `DELETE FROM trials WHERE swept AND position = 3`)
	says(t, 0, "show kmm203tk --store store.db", "the sweep did not finish")

	// The release's exports do not say whether a sweep finished.
	says(t, 0, "export kmm203tk --store store.db -o cut.jsonl", "")
	text, err := os.ReadFile("cut.jsonl")
	if err == nil {
		err = os.WriteFile("cut.jsonl", []byte(strings.Replace(string(text), `,"sweep_unfinished":true`, "", 1)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	says(t, 0, "import cut.jsonl --store new.db", "Imported")
	says(t, 0, "show kmm203tk --store new.db", "the sweep did not finish")
}

const passingScenario = "world: {kind: control-plane}\nturns: [{user: Go., script: [say: Done.]}]\nexpect: [never: report_progress]\n"

func TestAResumeTakesOnlyTheSecretFromAnEditedFile(t *testing.T) {
	t.Chdir(t.TempDir())
	const secret = "secrets: {key: canary-123}\n"
	write(t, "a.yaml", []byte(secret+passingScenario))
	says(t, 0, "run a.yaml --store store.db", "1 passed")
	alter(t, `DELETE FROM trials`)
	write(t, "a.yaml", []byte("title: Edited\n"+secret+strings.Replace(passingScenario, "never", "called", 1)))
	says(t, 0, "run --resume last --store store.db", "1 passed")
}

func TestAResumeUsesThePresentFileIfTheStoredCopyIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.yaml", []byte(passingScenario))
	says(t, 0, "run a.yaml --store store.db", "1 passed")
	alter(t, `DELETE FROM trials`)
	// A stored copy under another ending is read as JSON, which this one is not.
	alter(t, `UPDATE scenarios SET bundle = replace(bundle, 'a.yaml', 'a.json')`)
	const mended = `{"id": "a", "world": {"kind": "control-plane"}, "turns": [{"user": "Go.", "script": [{"say": "Done."}]}], "expect": [{"called": "report_progress"}]}`
	write(t, "a.json", []byte(strings.Replace(mended, `"a"`, `"other"`, 1)))
	says(t, 2, "run --resume last --store store.db", "a.json:1: in the copy that is stored with the run")
	write(t, "a.json", []byte(mended))
	says(t, 1, "run --resume last --store store.db", "use the file as it is now")
}

func TestADryRunKeepsARunThatIsGoingOn(t *testing.T) {
	inFixture(t, "format-1")
	db, err := store.Open(t.Context(), "store.db")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	release, err := db.Lock(t.Context(), "kmm203tk")
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	says(t, 0, "delete --keep 0 --dry-run --store store.db", "Would keep kmm203tk")
}
