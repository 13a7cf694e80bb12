package export

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

const odd = "a|b \\| `x` ``` <img src=x> ]]> [l](u) @me \x00\x1b\uffff\n# h"

func newStore(t *testing.T) *store.Store {
	t.Helper()
	db, err := store.Create(t.Context(), filepath.Join(t.TempDir(), "p.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// sample has a pass, a failure, a known failure, an error and a skip, and lacks a trial.
func sample(t *testing.T) *store.Store {
	t.Helper()
	db := newStore(t)
	err := db.AddRun(t.Context(), store.Run{Run: record.Run{ID: "r", Started: time.Now(), Planned: 6}})
	for i, v := range []record.Verdict{record.Pass, record.Fail, record.Fail, record.Error, record.Skipped} {
		rec := toy.Run(t, "turns: [{user: Go, script: [{call: put, args: {id: b, size: 12345678901234567890}}]}]")
		rec.ID, rec.Run, rec.Agent, rec.Scenario, rec.Verdict, rec.Reason = fmt.Sprint("r-", i+1), "r", odd, fmt.Sprint(i, odd), v, odd
		if i == 2 {
			rec.Known = odd
		}
		if err == nil {
			err = db.PutTrial(t.Context(), 0, i+1, rec)
		}
		if err == nil && i == 1 {
			err = db.Rejudge(t.Context(), rec)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func written(t *testing.T, db *store.Store, write func(context.Context, io.Writer, *Run) error) string {
	t.Helper()
	var out strings.Builder
	r, err := Open(t.Context(), db, "r")
	if err == nil {
		err = write(t.Context(), &out, r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestJUnitIsValidWhateverTheText(t *testing.T) {
	var got struct {
		Suites []struct {
			Tests    int        `xml:"tests,attr"`
			Failures int        `xml:"failures,attr"`
			Errors   int        `xml:"errors,attr"`
			Skipped  int        `xml:"skipped,attr"`
			Cases    []testCase `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(written(t, sample(t), JUnit)), &got); err != nil {
		t.Fatal(err)
	}
	s := got.Suites[0]
	if counts := fmt.Sprint(s.Tests, s.Failures, s.Errors, s.Skipped, got.Suites[1].Errors); counts != "5 1 1 2 1" {
		t.Errorf("tests, failures, errors, skipped and errors of the run: %s", counts)
	}
	if f := s.Cases[1].Failure; f.Message != strings.Replace(odd, "\x00\x1b\uffff", "\ufffd\ufffd\ufffd", 1) || !strings.Contains(f.Text, "proctor replay r-2") {
		t.Errorf("got %q", f)
	}
}

func TestMarkdownKeepsTextInCode(t *testing.T) {
	text := written(t, sample(t), Markdown)
	const span = "```` a\\|b \\\u2060\\| `x` ``` <img src=x> ]]> [l](u) @me \\x00\\x1b\uffff\\n# h ````"
	for _, want := range []string{"1 passed, 2 failed (1 known), 1 error, 1 skipped", "**incomplete**", "\n| " + span + " | 33.3% (", "\n````text\nFAIL "} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if strings.Contains(text, "\n# h") {
		t.Errorf("a heading got through:\n%s", text)
	}
}

func TestAnExportComesBackTheSameHoweverItWasSaved(t *testing.T) {
	text := written(t, sample(t), Lines)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if !strings.Contains(text, `"earlier":`) {
		t.Error("the earlier verdict is missing")
	}
	for name, saved := range map[string]string{
		"plain": text, "UTF-16": wide, "twice": text + text,
		"edited": "\ufeff" + strings.TrimSpace(strings.ReplaceAll(text, "\n", "\r\n\r\n")),
	} {
		db := newStore(t)
		runs, err := Import(t.Context(), db, "f", strings.NewReader(saved))
		if err != nil || runs[0] != (Imported{"r", 5, 5}) || name == "twice" && runs[1].New != 0 {
			t.Fatalf("%s: got %v, %v", name, runs, err)
		}
		if again := written(t, db, Lines); again != text {
			t.Errorf("%s: got\n%s\nwant\n%s", name, again, text)
		}
	}
}

func TestADamagedExportAddsNothing(t *testing.T) {
	text := written(t, sample(t), Lines)
	lines := strings.SplitAfter(text, "\n")
	db := newStore(t)
	for want, damaged := range map[string]string{
		"f is empty":                             "\n",
		"f:1: this is not the first line":        lines[1],
		"f:1: a newer Proctor":                   strings.Replace(text, `"proctor":2`, `"proctor":3`, 1),
		"f:3: the file was cut short":            strings.Join(lines[:3], ""),
		"f:3: this is no line":                   lines[0] + lines[1] + lines[2][:90],
		"f:3: this trial is repeated":            lines[0] + lines[1] + lines[1],
		"f:6: run r should have 5 trials":        strings.Replace(text, lines[2], "", 1),
		`f:2: the record has the verdict "fine"`: strings.Replace(text, `"verdict":"pass"`, `"verdict":"fine"`, 1),
		"f:2: the record has a change without":   strings.Replace(text, `"path":["notes","b"]`, `"path":[]`, 1),
	} {
		if _, err := Import(t.Context(), db, "f", bytes.NewBufferString(damaged)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, err := db.Head(t.Context(), "r"); err == nil {
			t.Fatalf("%s: the run was stored", want)
		}
	}
}

func TestARunOfForksIsNotReportedAsTests(t *testing.T) {
	db := newStore(t)
	forks := record.Run{ID: "r", About: record.About{Why: &record.Why{Trial: "q-1", Cause: record.Cause{Step: new(2)}}}}
	if err := db.AddRun(t.Context(), store.Run{Run: forks}); err != nil {
		t.Fatal(err)
	}
	if text := written(t, db, Markdown); !strings.Contains(text, "Step 2 decided") || strings.Contains(text, "0 failed") {
		t.Errorf("got:\n%s", text)
	}
	r, err := Open(t.Context(), db, "r")
	if err != nil || JUnit(t.Context(), io.Discard, r) == nil {
		t.Errorf("a JUnit report was written, or the run did not open: %v", err)
	}
}
