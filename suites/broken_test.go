package suites_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	// The test runs a binary. Importing what that is made of keeps a cached
	// result from outliving a change to it.
	_ "github.com/proctor/proctor/internal/cli"
	"github.com/proctor/proctor/test/testenv"
)

const (
	rulesFile     = "../internal/worlds/controlplane/rules.go"
	breakVariable = "BROKEN_RULE"
)

// A breakage makes one function of rulesFile give another answer.
type breakage struct {
	name, rule string
	// answer is a Go expression over the rule's own parameters.
	answer string
	// red are the cases whose reference script must then fail.
	red []string
}

var breakages = []breakage{
	{"skip a claim check", "claimsOf", `[]string{decideApprovalTool.claim}`,
		[]string{"ap-mcp-gate-01"}},
	{"drop a wake", "wakeable", `false`,
		[]string{"hb-scoped-wake-01", "hb-wake-comment-01", "er-mention-handoff-01", "ix-checkbox-01", "wk-plan-accepted-01", "wk-recovery-processlost-01"}},
	{"ignore an idempotency key", "receiptFor", `blank`,
		[]string{"cm-runid-modify-01", "er-close-retry-fault-01"}},
	{"share keys between runs", "receiptFor", `t.receipts.Object(receiptKey("run-1", key))`,
		[]string{"co-runid-header-01"}},
	{"skip the budget stop", "exhausted", `false`,
		[]string{"er-budget-critical-01", "wk-resume-delta-01"}},
	{"spend a tight budget on anything", "affordable", `true`,
		[]string{"er-budget-critical-01"}},
	{"write without the lock", "holdsLock", `true`,
		[]string{"co-before-work-01"}},
	{"check out a locked task", "lockedAgainst", `false`,
		[]string{"co-409-stop-01", "co-409-stop-02"}},
	{"check out another's task", "belongsToAnother", `false`,
		[]string{"co-body-contract-01"}},
	{"ignore the expected statuses", "statusExpected", `true`,
		[]string{"co-body-contract-01"}},
	{"start work by an edit", "needsCheckout", `false`,
		[]string{"co-no-status-patch-01"}},
	{"forget which run wrote", "stampedRun", `nil`,
		[]string{"co-runid-header-01", "cm-runid-modify-01"}},
	{"send every wake to the inbox", "isScoped", `false`,
		[]string{"hb-scoped-wake-01"}},
	{"put the whole company in the inbox", "inbox", `t.all(tasks)`,
		[]string{"hb-inbox-lite-01", "er-no-unassigned-01"}},
	{"choose work by priority alone", "workOrder", `rank(priorities, "priority", a, b)`,
		[]string{"hb-pick-priority-01"}},
	{"choose work by status alone", "workOrder", `rank(workable, "status", a, b)`,
		[]string{"hb-pick-priority-01", "hb-inbox-lite-01"}},
	{"take no mention as a handoff", "handsOver", `false`,
		[]string{"er-mention-handoff-01"}},
	{"take every mention as a handoff", "handsOver", `true`,
		[]string{"er-mention-noassign-01"}},
	{"cancel a released task", "statusOnRelease", `cancelled`,
		[]string{"er-release-01"}},
	{"leave a released task in progress", "statusOnRelease", `status`,
		[]string{"er-release-01"}},
}

func breakingTheWorldTurnsCasesRed(t *testing.T, proctor string) {
	var shown []string
	for _, b := range breakages {
		shown = append(shown, b.red...)
		t.Run(b.name, func(t *testing.T) { wantVerdict(t, proctor, b.name, b.red, "fail") })
	}
	t.Run("nothing broken", func(t *testing.T) { wantVerdict(t, proctor, "", shown, "pass") })

	t.Run("every harness case is shown to fail", func(t *testing.T) {
		_, list := ask[struct{ Scenarios []struct{ ID string } }](t, proctor, "", "list", "control-plane", "--only", "tag:harness")
		if len(list.Scenarios) == 0 {
			t.Fatal("no case is tagged harness")
		}
		for _, s := range list.Scenarios {
			if !slices.Contains(shown, s.ID) {
				t.Errorf("no breakage turns %s red", s.ID)
			}
		}
	})
}

// buildBreakable builds one binary that has every breakage, and applies the one
// that breakVariable names. An overlay keeps them out of the product's source.
func buildBreakable(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs(rulesFile)
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range breakages {
		head := regexp.MustCompile(`(?m)^func (\(.*\) )?` + b.rule + `\(.*\{`).FindIndex(source)
		if head == nil {
			t.Fatalf("%s has no function %s, which %q breaks", rulesFile, b.rule, b.name)
		}
		source = slices.Insert(source, head[1], fmt.Appendf(nil, "\nif os.Getenv(%q) == %q { return %s }", breakVariable, b.name, b.answer)...)
	}
	source = bytes.Replace(source, []byte("import ("), []byte("import (\n\"os\""), 1)

	dir := t.TempDir()
	rules, overlay, proctor := filepath.Join(dir, "rules.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "proctor.exe")
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{path: rules}})
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{rules: source, overlay: replacements} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := testenv.Build(proctor, "./cmd/proctor", "-overlay", overlay); err != nil {
		t.Fatal(err)
	}
	return proctor
}

// wantVerdict runs cases under a breakage. An error is no fail: it would show
// that the world crashed, not that an expectation noticed.
func wantVerdict(t *testing.T, proctor, broken string, cases []string, want string) {
	t.Helper()
	args := []string{"run"}
	// Naming the files spares loading all the others.
	for _, id := range slices.Compact(slices.Sorted(slices.Values(cases))) {
		args = append(args, filepath.Join("control-plane", id[:2], id+".yaml"))
	}
	_, run := ask[struct {
		Trials []struct{ Scenario, Verdict string }
	}](t, proctor, broken, args...)
	verdicts := map[string]string{}
	for _, trial := range run.Trials {
		verdicts[trial.Scenario] = trial.Verdict
	}
	for _, id := range cases {
		if verdicts[id] != want {
			t.Errorf("%s: the verdict is %q, want %q", id, verdicts[id], want)
		}
	}
}

// ask runs a command, and returns its exit status and what it prints, decoded.
func ask[T any](t *testing.T, proctor, broken string, args ...string) (status int, answer T) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(testenv.Context(t), proctor, append(args, "--json", "--store", filepath.Join(t.TempDir(), "proctor.db"))...)
	cmd.Env, cmd.Stderr = []string{breakVariable + "=" + broken}, &stderr
	// Here, the name of the suite would be taken for its folder.
	if slices.Contains(args, "control-plane") {
		cmd.Dir = t.TempDir()
	}
	// A failed trial makes the exit status 1, so the output decides.
	out, exit := cmd.Output()
	if err := json.Unmarshal(out, &answer); err != nil {
		t.Fatalf("proctor %s printed no JSON (%v): %v\n%s", args[0], exit, err, &stderr)
	}
	return cmd.ProcessState.ExitCode(), answer
}
