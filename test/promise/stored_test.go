package promise

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/value"
)

// proctor returns the results of a command, or its complaint.
func proctor(t *testing.T, status int, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	app := &cli.App{Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}
	if got := app.Run(t.Context(), args...); got != status {
		t.Fatalf("proctor %v exited with %d, want %d:\n%s%s", args, got, status, &stdout, &stderr)
	}
	if status != 0 {
		return stderr.String()
	}
	return stdout.String()
}

// releases calls f in a copy of what each release stored. Its scenario files are gone.
func releases(t *testing.T, f func(t *testing.T)) {
	folders, _ := filepath.Glob("testdata/format-*")
	if len(folders) == 0 {
		t.Fatal("no release has left its files")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			moveModel(t)
			f(t)
		})
	}
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func parse(t *testing.T, text []byte) value.Object {
	t.Helper()
	var o value.Object
	if err := o.UnmarshalJSON(text); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return o
}

// lost returns the path of the first part of then that now lacks. A field may be new.
func lost(then, now any) (path string, found bool) {
	switch then := then.(type) {
	case value.Object:
		fields, ok := now.(value.Object)
		for key, v := range then.All() {
			if path, found := lost(v, fields.Get(key)); found || !fields.Has(key) {
				return "." + key + path, true
			}
		}
		return "", !ok
	case []any:
		list, ok := now.([]any)
		for i := range min(len(then), len(list)) {
			if path, found := lost(then[i], list[i]); found {
				return "[" + value.JSON(value.From(i)) + "]" + path, true
			}
		}
		return "", !ok || len(then) != len(list)
	}
	return "", !value.Equal(then, now)
}

// showsAll compares a store with shown.jsonl, which has what `show --json` gave for
// each run and each trial.
func showsAll(t *testing.T, store string) {
	t.Helper()
	for line := range bytes.Lines(read(t, "shown.jsonl")) {
		then := parse(t, line)
		id := then.Text("id")
		if id == "" {
			id = then.Text("run")
		}
		now := parse(t, []byte(proctor(t, 0, "show", id, "--json", "--store", store)))
		if now.Has("variant") && !then.Has("variant") {
			// Format 1 had a sweep's fault before the scenario's own. Its migration moves it to `variant`.
			faults := slices.Concat(now.Object("variant").Object("change").List("faults"), now.Object("source").List("faults"))
			now = now.With("source", now.Object("source").With("faults", faults))
		}
		if path, found := lost(then, now); found {
			t.Errorf("%s has lost or changed %s", id, path)
		}
		proctor(t, 0, "show", id, "--store", store)
	}
}

func TestAReleasesStoreOpensWhole(t *testing.T) {
	releases(t, func(t *testing.T) {
		showsAll(t, "store.db")
		proctor(t, 0, "replay", "last", "--store", "store.db")
		// Only the first of the last run's three trials has passed.
		if run := parse(t, []byte(proctor(t, 0, "run", "--resume", "last", "--json", "--store", "store.db"))); run.Int("passed") != 3 {
			t.Errorf("the resume gave %s", run)
		}
	})
}

func TestAReleasesExportAndEvidenceOpenWhole(t *testing.T) {
	releases(t, func(t *testing.T) {
		proctor(t, 0, "import", "export.jsonl", "--store", "new.db")
		showsAll(t, "new.db")
		proctor(t, 0, "qualify", "evidence.json")
	})
}

// modelRuns returns the ids of the model's runs in the fixture: a sweep, and a run of
// three trials. The oldest fixture has none.
func modelRuns(t *testing.T) (ids []string) {
	for line := range bytes.Lines(read(t, "shown.jsonl")) {
		if shown := parse(t, line); !shown.Has("id") && shown.Object("usage").Int("requests") > 0 {
			ids = append(ids, shown.Text("run"))
		}
	}
	return ids
}

// result runs a command that may end with any verdict.
func result(t *testing.T, args ...string) value.Object {
	t.Helper()
	var stdout, stderr bytes.Buffer
	app := &cli.App{Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}
	if app.Run(t.Context(), append(args, "--json")...) == 2 {
		t.Fatalf("proctor %v was refused: %s", args, &stderr)
	}
	return parse(t, stdout.Bytes())
}

func TestAModelsRunAndSweepAreReplayedResumedAndJudgedAgain(t *testing.T) {
	tried := 0
	releases(t, func(t *testing.T) {
		runs := modelRuns(t)
		if runs == nil {
			return
		}
		tried++
		proctor(t, 0, "import", "export.jsonl", "--store", "new.db")
		for _, store := range []string{"store.db", "new.db"} {
			for _, run := range runs {
				if got := result(t, "replay", run, "moved/till.yaml", "--store", store); got.Int("same") != 3 {
					t.Errorf("in %s, the replay gave %s", store, got)
				}
				if got := result(t, "judge", run, "moved/till.yaml", "--store", store); got.Int("passed") != 1 || got.Int("changed")+got.Int("not_judged") != 0 {
					t.Errorf("in %s, judging again gave %s", store, got)
				}
			}
		}

		sweep := result(t, "run", "--resume", runs[0], "--store", "store.db").List("sweep")
		for _, trial := range sweep {
			if outcome := trial.(value.Object).Object("sweep").Text("outcome"); outcome == "error" || len(sweep) != 2 {
				t.Errorf("the resumed sweep has %s", value.JSON(sweep))
			}
		}
		if got := result(t, "replay", runs[0], "--store", "store.db"); got.Int("same") != 3 {
			t.Errorf("the replay of the resumed sweep gave %s", got)
		}

		write(t, "moved/till.yaml", bytes.Replace(read(t, "moved/till.yaml"), []byte("[1, 5]"), []byte("[1, 6]"), 1))
		for _, store := range []string{"store.db", "new.db"} {
			if got := result(t, "judge", runs[1], "moved/till.yaml", "--store", store); got.Int("failed") != 1 || got.Int("changed") != 1 {
				t.Errorf("in %s, an edited expectation gave %s", store, got)
			}
		}
	})
	if tried == 0 {
		t.Error("no fixture has a model's run")
	}
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	releases(t, func(t *testing.T) {
		db, err := sql.Open("sqlite", "store.db")
		if err == nil {
			_, err = db.Exec(`UPDATE proctor_schema SET version = 1000`)
		}
		if err != nil || db.Close() != nil {
			t.Fatal(err)
		}
		before := read(t, "store.db")
		for _, command := range []string{"run control-plane --only ix-checkbox-01", "show last", "delete last", "import export.jsonl", "view --no-open"} {
			if said := proctor(t, 2, append(strings.Fields(command), "--store", "store.db")...); !strings.Contains(said, "upgrade Proctor") {
				t.Errorf("%s said %s", command, said)
			}
		}
		if !bytes.Equal(read(t, "store.db"), before) {
			t.Error("the store was changed")
		}
	})
}
