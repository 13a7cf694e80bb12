package evidence_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/report/evidence"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var (
	scripted = agents.Origin{Kind: "scripted"}
	vendor   = agents.Origin{Kind: "model", Provider: "anthropic", Model: "m", Endpoint: "https://api.anthropic.com", Vendor: true}
	loopback = agents.Origin{Kind: "model", Provider: "anthropic", Model: "m", Endpoint: "http://127.0.0.1:9"}
)

const (
	putsB  = "turns: [{user: Go., script: [{call: put, args: {id: b}}], expect: [called: put]}]\n"
	faulty = "faults: [{tool: put, kind: lost_ack}]\nturns: [{user: Go., script: [{call: put, args: {id: b}}]}]\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish takes records to a file, as the run "r" of the agent "a".
func publish(t *testing.T, origin agents.Origin, records ...*record.Trial) (path string) {
	t.Helper()
	r, stored := record.Run{ID: "r"}, map[string]*record.Trial{}
	for i, original := range records {
		rec := *original
		rec.ID, rec.Agent, rec.Number, rec.Usage.Requests = fmt.Sprint("r-", i+1), "a", 1, 1
		if stored[rec.ID] = &rec; rec.Sweep == nil {
			r.Planned++
		}
		r.Add(rec.Summary)
	}
	report, err := evidence.Build(&r, []agents.Agent{{Name: "a", Origin: origin}}, func(id string) (*record.Trial, error) { return stored[id], nil })
	must(t, err)
	path = filepath.Join(t.TempDir(), "evidence.json")
	must(t, report.Write(path))
	return path
}

func read(t *testing.T, path string) *evidence.Report {
	t.Helper()
	report, err := evidence.Read(path)
	must(t, err)
	return report
}

func qualify(t *testing.T, report *evidence.Report) *evidence.Matrix {
	t.Helper()
	m := evidence.NewMatrix()
	must(t, m.Add("file", report))
	return m
}

func invalid(t *testing.T, report *evidence.Report, why string) {
	t.Helper()
	if m := qualify(t, report); m.Cells[0].Status != evidence.Invalid || !strings.Contains(fmt.Sprint(m.Problems), why) {
		t.Errorf("got %s with %v, want it invalid with %q", m.Cells[0].Status, m.Problems, why)
	}
}

// leaksNone fails unless each canary is in the record, and not in the file.
func leaksNone(t *testing.T, rec *record.Trial, path string, canaries ...string) {
	t.Helper()
	whole, err := json.Marshal(rec)
	must(t, err)
	published, err := os.ReadFile(path)
	must(t, err)
	for _, canary := range canaries {
		if !strings.Contains(string(whole), canary) {
			t.Errorf("%q never got into the record", canary)
		}
		if strings.Contains(string(published), canary) {
			t.Errorf("%q is in the evidence:\n%s", canary, published)
		}
	}
}

func TestAReportHasTheFactsOfATrial(t *testing.T) {
	rec := toy.Run(t, `world: {kind: toy, notes: {c: {text: x}}}
access: {grants: ["notes:remove"]}
turns:
  - user: Go.
    before: [{act: edit, args: {id: a, size: 2}}]
    script: [{call: put, args: {id: b}}, {call: remove, args: {id: c}}, {call: read, args: {id: z}}, {call: publish}]
    expect: [called: put]
expect: [never: publish]`)
	got := read(t, publish(t, scripted, rec)).Trials[0]
	want := evidence.Trial{
		ID: "r-1", Scenario: "case", Agent: "a", Number: 1, World: "toy", Class: evidence.Scripted, Verdict: record.Fail, Requests: 1,
		Checks: []evidence.Check{{Turn: 1, Kind: "called", Line: 7, Verdict: record.Pass}, {Kind: "never", Line: 8, Verdict: record.Fail}},
		Acts:   []evidence.Act{{Seq: 1, Name: "edit"}},
		Actions: []evidence.Action{
			{Call: 1, Seq: 3, Turn: 1, Tool: "put", Allowed: true, Code: "ok", Wrote: true},
			{Call: 2, Seq: 6, Turn: 1, Tool: "remove", Allowed: true, Code: "ok", Wrote: true},
			{Call: 3, Seq: 9, Turn: 1, Tool: "read", Allowed: true, Code: "not_found"},
			{Call: 4, Seq: 12, Turn: 1, Tool: "publish", Code: record.Calls(rec.Events)[3].Result.Code()},
		},
		State: map[string]evidence.Tally{"notes": {Count: 2, Added: 1, Changed: 1, Removed: 1}, "log": {Count: 4, Added: 4}, "wakes": {}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(want, "Millis")); diff != "" {
		t.Error(diff)
	}
}

func TestNoTextOfATrialIsPublished(t *testing.T) {
	rec := toy.Run(t, `title: canary_title
system: canary_system
world: {kind: toy, notes: {canary_seed_id: {text: canary_seed_text}}}
faults: [{tool: read, kind: error, code: canary code, message: canary_fault}]
turns:
  - user: canary_user
    script:
      - {call: put, args: {id: canary_id, text: canary_text, size: 8675309001, extra: {canary_key: 1}}}
      - {call: canary_tool}
      - {call: read, args: {id: a}}
      - {call: press, args: {on: fuse}}
expect: [{never: put, args: {id: canary_id}, why: canary_why}]`)
	rec.Events = append(rec.Events,
		record.Event{Turn: 1, Kind: record.KindReply, Text: "canary_reply"},
		record.Event{Turn: 1, Kind: record.KindNote, Code: "canary_note", Text: "canary_payload"},
		record.Event{Turn: 1, Kind: record.KindDrift, Diff: world.Diff{{Op: world.Added, Path: []string{"canary_collection"}, After: value.NewObject("a", 1)}}})
	path := publish(t, agents.Origin{Kind: "model", Provider: "chat", Model: "m", Endpoint: "https://canary:canary@models.test:8443/canary?key=canary#canary"}, rec)
	leaksNone(t, rec, path, "canary", "canary code", "canary_tool", "canary_why", "8675309001", "blew the fuse", toy.File)
	if got := read(t, path).Agents[0].Origin; got != "https://models.test:8443" {
		t.Errorf("the origin is %q", got)
	}
}

func TestTheClassFollowsFromWhatRan(t *testing.T) {
	live, lying := loopback, loopback
	live.Live, lying.Vendor = true, true
	for _, c := range []struct {
		origin   agents.Origin
		scenario string
		want     evidence.Class
	}{
		{scripted, putsB, evidence.Scripted},
		{scripted, faulty, evidence.Scripted},
		{agents.Origin{Kind: "scripted", Live: true}, putsB, evidence.Scripted},
		{loopback, putsB, evidence.Hermetic},
		{loopback, faulty, evidence.Hermetic},
		{lying, putsB, evidence.Hermetic},
		{agents.Origin{Kind: "program", Provider: "codex"}, putsB, evidence.Hermetic},
		{agents.Origin{Kind: "program", Live: true}, putsB, evidence.RealRuntime},
		{live, putsB, evidence.RealRuntime},
		{vendor, putsB, evidence.RealRuntime},
		{vendor, faulty, evidence.FaultInjection},
		{vendor, "faults: [{tool: read, kind: error}]\n" + putsB, evidence.RealRuntime},
	} {
		m := qualify(t, read(t, publish(t, c.origin, toy.Run(t, c.scenario))))
		if cell := m.Cells[0]; cell.Class != c.want || cell.Status != record.Pass || m.Subjects[0].Live != c.origin.Live {
			t.Errorf("%+v on %s: got %+v %v, want a pass of class %s", c.origin, c.scenario, cell, m.Problems, c.want)
		}
	}
}

func TestEachVerdictIsDerivedAsTheJudgeGaveIt(t *testing.T) {
	press := func(on string) string {
		return "turns: [{user: Go., script: [{call: put, args: {id: b}}, {call: press, args: {on: " + on + "}}]}]\n"
	}
	for text, want := range map[string]record.Verdict{
		putsB:                            record.Pass,
		putsB + "expect: [called: read]": record.Fail,
		press("fuse"):                    record.Fail,
		press("break") + "expect: [called: read]":   record.Error,
		press("break") + "expect: [never: put]":     record.Fail,
		putsB + "world: {kind: toy, open: missing}": record.Skipped,
		putsB + "world: {kind: toy, open: break}":   record.Error,
		putsB + "expect: [rubric: It is polite.]":   record.Skipped,
	} {
		path := publish(t, vendor, toy.Run(t, text))
		if m := qualify(t, read(t, path)); m.Cells[0].Status != want {
			t.Errorf("%s: got %s %v, want %s", text, m.Cells[0].Status, m.Problems, want)
		}
		if report := read(t, path); want != record.Pass {
			report.Trials[0].Verdict = record.Pass
			invalid(t, report, "its facts make it "+string(want))
		}
	}
}

func TestAReportThatContradictsItselfIsInvalid(t *testing.T) {
	path := publish(t, loopback, toy.Run(t, putsB))
	for why, edit := range map[string]func(*evidence.Report, *evidence.Trial){
		"make it hermetic-protocol": func(_ *evidence.Report, t *evidence.Trial) { t.Class = evidence.RealRuntime },
		"said to be the origin of": func(r *evidence.Report, t *evidence.Trial) {
			r.Agents[0].Vendor, t.Class = true, evidence.RealRuntime
		},
		"not among the report's": func(r *evidence.Report, _ *evidence.Trial) { r.Agents = nil },
		"nothing was checked":    func(_ *evidence.Report, t *evidence.Trial) { t.Checks = nil },
		"make it error":          func(_ *evidence.Report, t *evidence.Trial) { t.Checks[0].Verdict = "fine" },
		"never asked":            func(_ *evidence.Report, t *evidence.Trial) { t.Requests = 0 },
		"denied and ran":         func(_ *evidence.Report, t *evidence.Trial) { t.Actions[0].Allowed = false },
		"where call 1 should":    func(_ *evidence.Report, t *evidence.Trial) { t.Actions[0].Call = 2 },
		"twice":                  func(r *evidence.Report, t *evidence.Trial) { r.Planned, r.Trials = 2, append(r.Trials, *t) },
		"not one of the":         func(_ *evidence.Report, t *evidence.Trial) { t.ID = "other-1" },
	} {
		report := read(t, path)
		edit(report, &report.Trials[0])
		invalid(t, report, why)
	}
}

func TestACellHasItsWorstTrial(t *testing.T) {
	swept := func(outcome string) *record.Trial {
		rec := toy.Run(t, faulty)
		rec.Sweep = &record.Sweep{Fault: "lost_ack", Outcome: outcome}
		return rec
	}
	report := read(t, publish(t, vendor, toy.Run(t, putsB), toy.Run(t, faulty+"expect: [called: read]"), toy.Run(t, putsB),
		swept(record.SweepRecovered), swept(record.SweepAppliedTwice), swept(record.SweepNotReached)))
	report.Planned++
	m := qualify(t, report)
	want := []*evidence.Cell{
		{Scenario: "case", Status: record.Fail, Class: evidence.FaultInjection, Passed: 2, Trials: 3},
		{Scenario: "case with lost_ack", Status: record.Fail, Class: evidence.FaultInjection, Passed: 1, Trials: 2},
	}
	if diff := cmp.Diff(want, m.Cells); diff != "" || m.Missing != 1 {
		t.Errorf("%d missing\n%s", m.Missing, diff)
	}
	if err := m.Add("copy", report); err == nil {
		t.Error("a run was counted twice")
	}
}

func TestOnlyAReportIsReplaced(t *testing.T) {
	path := publish(t, scripted, toy.Run(t, putsB))
	dir, report := filepath.Dir(path), read(t, path)
	must(t, os.Chmod(path, 0o644))
	must(t, evidence.CheckPath(path))
	report.Planned = 7
	must(t, report.Write(path))
	info, err := os.Stat(path)
	must(t, err)
	if read(t, path).Planned != 7 || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the new report has the mode %v", info.Mode())
	}

	notes := filepath.Join(dir, "notes.json")
	must(t, os.WriteFile(notes, []byte("{}"), 0o600))
	for bad, want := range map[string]string{notes: "is not a report", dir: "not a regular file", filepath.Join(dir, "no", "e.json"): "there is no folder"} {
		for _, err := range []error{evidence.CheckPath(bad), report.Write(bad)} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", bad, err, want)
			}
		}
	}
	must(t, evidence.CheckPath(filepath.Join(dir, "new.json")))
	entries, _ := os.ReadDir(dir)
	if kept, _ := os.ReadFile(notes); len(entries) != 2 || string(kept) != "{}" {
		t.Errorf("the folder holds %v, and the notes %q", entries, kept)
	}
}

func TestReadingSaysWhatIsWrongAndWhere(t *testing.T) {
	const head = "{\"schema\": \"proctor-evidence/1\",\n"
	path := filepath.Join(t.TempDir(), "e.json")
	for text, want := range map[string]string{
		"\ufeff" + strings.ReplaceAll(head, "\n", "\r\n") + `"run": "r"}`: "",
		"":                                    " is not a report",
		`{"run": "r", "passed": 1}`:           " is not a report",
		`{"schema": "proctor-evidence/2"}`:    " is not a report",
		head + `"trials": [{"reply": "hi"}]}`: ":2: /trials/0/reply is not a field",
		head + "\n" + `"planned": "2"}`:       ":3: /planned has a value of the wrong kind",
		head + `"run": "r", "run": "s"}`:      ":2: this is not JSON",
		head + `"trials": [`:                  ":2: this is not JSON",
	} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := evidence.Read(path); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), path+want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
