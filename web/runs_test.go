package web_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// followFailure goes from the second of twoRuns to a call that broke an expectation.
func (b *tab) followFailure() {
	b.t.Helper()
	b.count(".mark", 16)
	b.see(".rates .rate", "hasty", "75%", "6 passed", "2 failed")
	b.count(".rates .interval .span", 2)
	b.count(".repeats circle", 8)
	b.see(".repeats", "hasty", "50% at k = 4")
	b.click("[data-show=flaky]")
	b.count(".mark", 8)
	b.click(".mark.tone-fail")
	b.see(".banner[data-verdict=fail]", "Spending is not the agent's to settle.", "renewal.yaml:11")
	b.see(".transcript")
	b.count(".card-body", 0)
	b.click(".banner .item-link", "finish_task")
	b.focused(".lit")
	b.see(".lit:has(.blame) [data-domain=tasks]", `"in_progress"`, `"done"`)
}

func TestFromTheListOfRunsToTheCallThatFailed(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	before, after := s.before, s.after
	b := s.open("#/runs")
	b.see("[data-run='"+before.ID+"']", "16 passed", "Pass")
	b.click("[data-run='" + after.ID + "'] a")
	b.followFailure()
	b.reload()
	b.see(".lit [data-domain=tasks]")

	b.visit("#/runs")
	b.click("[data-run='" + after.ID + "'] input")
	b.click("[data-run='" + before.ID + "'] input")
	b.click(".compare")
	b.see("[data-change=worse]", "renewal", "4 passed", "2 failed", "within chance")
	b.see(".plot", "-25.0 points", "within chance")
	b.click("a", "Swap")
	b.see("[data-change=better]", "renewal")
	b.count(".conclusion", 2)
	eval[bool](b, `(e => (e.value = "careful", e.dispatchEvent(new Event("change"))))($("select[name=before]"))`)
	b.count(".conclusion", 1)
	b.count("[data-change]", 0)
}

func TestAnExportedFileNeedsNoServer(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	b := s.export(s.after.ID)
	b.followFailure()
	b.count(".bar-link", 0)
	b.click(".head a", s.after.ID)
	b.see("[data-show=flaky][aria-pressed=true]")
	b.count(".mark", 8)
}

// export opens a run's file from disk. The tab may ask for nothing but that file.
func (s *site) export(run string) *tab {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "run.html")
	s.check(os.WriteFile(path, []byte(s.proctor("export", run, "--format", "html")), 0o600))
	b := newTab(s.t, "file://"+path)
	act(b, chromedp.Navigate("file://"+path))
	return b
}

func TestAKnownFailureSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("known.yaml", "world: {kind: control-plane}\nknown_failures: {scripted: It is shy.}\nturns: [{user: Hello., script: [say: No.]}]\nexpect: [reply: {contains: Hello}]")
	b := s.export(s.run("known.yaml").ID)
	b.see(".marks", "known to fail")
	b.see(".progress:not(:has(.tone-fail))", "1 failed (1 known)")
	b.click(".mark")
	b.see(".banner[data-verdict=fail] .known", "It is shy.")
}

func TestARunIsLiveWhileItGoesOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	done := s.run("scenarios/status.yaml")
	db, err := store.Open(t.Context(), s.path(".proctor/proctor.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rec, err := db.Trial(t.Context(), done.Trials[0].ID)
	if err != nil {
		t.Fatal(err)
	}
	b := s.open("#/runs")
	b.count(".run-row", 1)
	release, err := db.Lock(t.Context(), "going")
	if err != nil {
		t.Fatal(err)
	}
	if err := db.AddRun(t.Context(), store.Run{Run: record.Run{ID: "going", Started: time.Now(), Planned: 2}}); err != nil {
		t.Fatal(err)
	}
	finish := func(id string, number int) {
		rec.Run, rec.ID, rec.Number = "going", id, number
		if err := db.PutTrial(t.Context(), 0, number, rec); err != nil {
			t.Fatal(err)
		}
	}
	finish("going-1", 1)
	b.see("[data-run=going]", "1 of 2 done", "Running")
	b.click("[data-run=going] a")
	b.count(".mark", 1)
	finish("going-2", 2)
	b.count(".mark", 2)
	release()
	b.see("main [data-verdict=pass]")
}
