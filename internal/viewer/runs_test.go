package viewer_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
)

// A writer adds to a store through a connection of its own, as `proctor run` would.
type writer struct {
	t     testing.TB
	db    *store.Store
	added map[string]int
}

func stored(t testing.TB) (*rig, *writer) {
	path := filepath.Join(t.TempDir(), "proctor.db")
	db, err := store.Create(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	r := start(t, func(c *viewer.Config) {
		c.Store = func(ctx context.Context) (*store.Store, error) { return store.Open(ctx, path) }
	})
	return r, &writer{t, db, map[string]int{}}
}

func (w *writer) begin(id string, planned int) {
	w.added[id] = 0
	must(w.t, w.db.AddRun(w.t.Context(), store.Run{Run: record.Run{ID: id, Planned: planned, Started: time.Unix(int64(len(w.added)), 0)}}))
}

func (w *writer) add(id string, rec record.Trial) {
	w.added[id]++
	rec.ID, rec.Run = fmt.Sprintf("%s-%d", id, w.added[id]), id
	must(w.t, w.db.PutTrial(w.t.Context(), 0, w.added[id], &rec))
}

// cell adds a trial for each letter: p passes, f fails and e errs.
func (w *writer) cell(id, scenario, agent, letters string) {
	for i, letter := range letters {
		verdict := map[rune]record.Verdict{'p': record.Pass, 'f': record.Fail, 'e': record.Error}[letter]
		w.add(id, record.Trial{Summary: record.Summary{Scenario: scenario, Agent: agent, Number: i + 1, Verdict: verdict}})
	}
}

func TestWithNoStoreThereAreNoRuns(t *testing.T) {
	t.Parallel()
	r := start(t)
	same(t, "runs", get[api.Runs](r, "/api/runs?page=0").Total, 0)
	same(t, "a run", r.do("GET", "/api/runs/last", "").status, http.StatusNotFound)
}

func TestARunShowsAsItGoesOn(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	release, err := w.db.Lock(t.Context(), "r")
	must(t, err)
	w.begin("r", 12)
	w.cell("r", "one", "a", "ppp")
	same(t, "under way", get[api.Run](r, "/api/runs/last").Verdict, api.Pending)
	w.cell("r", "one", "b", "pee")
	w.cell("r", "two", "a", "pfp")
	w.cell("r", "three", "b", "ppp")
	release()
	head := get[api.Runs](r, "/api/runs").Runs[0]
	same(t, "the list", fmt.Sprintln(head.Agents, head.Done, head.Tally, head.Verdict), "[a b] 12 {9 1 2 0} fail\n")

	a := get[api.Run](r, "/api/runs/r").Scores[0]
	same(t, "rate and pass^3", fmt.Sprintln(a.Rate.Label, a.ByK[2].AllLabel), "83.3% 50%\n")
	for show, want := range map[string]string{"all": "one33 two30 three03 ", "failing": "one33 two30 ", "flaky": "two30 "} {
		got := ""
		for _, row := range get[api.Grid](r, "/api/runs/r/grid?page=0&show="+show).Rows {
			got += fmt.Sprintf("%s%d%d ", row.Scenario, len(row.Cells[0].Trials), len(row.Cells[1].Trials))
		}
		same(t, show, got, want)
	}
	for path, want := range map[string]int{"runs/r/grid?page=-1": 400, "runs/r/grid?show=x": 400, "runs/r/grid?page=9": 200, "runs/x": 404, "trials/x/items": 404} {
		same(t, path, r.do("GET", "/api/"+path, "").status, want)
	}
}

func TestRunsAndTheirGridsArePagedWithEveryTrialOnce(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	for i := range 30 {
		w.begin(fmt.Sprint("r", i), 0)
	}
	second := get[api.Runs](r, "/api/runs?page=1")
	same(t, "the second page", fmt.Sprintln(len(second.Runs), second.Runs[0].ID, get[api.Runs](r, "/api/runs?page=0").Pages), "5 r4 2\n")

	w.cell("r0", "long", "a", strings.Repeat("p", 1050))
	w.cell("r0", "short", "a", "f")
	seen, pages := map[string]int{}, 1
	for page := 0; page < pages; page++ {
		grid := get[api.Grid](r, fmt.Sprint("/api/runs/r0/grid?page=", page))
		for _, row := range grid.Rows {
			for _, mark := range row.Cells[0].Trials {
				seen[mark.ID]++
			}
		}
		pages = grid.Pages
	}
	same(t, "pages, trials, and the times that one came", [3]int{pages, len(seen), seen["r0-1001"]}, [3]int{2, 1051, 1})
}

func TestTwoRunsAreComparedWithRegressionsFirst(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("old", 9)
	w.begin("new", 10)
	for _, s := range [][3]string{{"same", "ppp", "ppp"}, {"mended", "fff", "ppp"}, {"added", "", "p"}, {"broken", "ppp", "fff"}} {
		w.cell("old", s[0], "a", s[1])
		w.cell("new", s[0], "a", s[2])
	}
	c, got := get[api.Comparison](r, "/api/runs/old/compare/new?page=0"), ""
	for _, pair := range c.Pairs {
		got += fmt.Sprintln(pair.Scenario, pair.Change, pair.Before.Tally.Passed, pair.After.Tally.Passed)
	}
	same(t, "the pairs", got, "broken regression 3 0\nmended fix 0 3\nadded added 0 1\n")
	same(t, "within chance", strings.Contains(c.Matches[0].Conclusion, "within chance"), true)
}

// longTrial reads many times, and then makes the one write that fails it.
func longTrial(t testing.TB, reads int) record.Trial {
	s := toy.Load(t, "turns: [user: Look.]\nexpect: [changed_only: []]")
	rec, err := run.Plan(s).Run(t.Context(), toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		for range reads {
			_, _ = toy.Call(ctx, gate, "read", `{"id":"a"}`)
		}
		_, err := toy.Call(ctx, gate, "put", `{"id":"a","text":"pears"}`)
		return err
	}))
	must(t, err)
	return *rec
}

func TestABrokenCheckPointsAtItsCallAndChangeOnAnyPage(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	w.begin("r", 1)
	w.add("r", longTrial(t, 3333))
	trial := get[api.Trial](r, "/api/trials/r-1")
	pointer := trial.Failures[0].Evidence[0]
	page := get[api.Items](r, "/api/trials/r-1/items?page=33")
	item := page.Items[pointer.Item%trial.PageSize]
	change := item.Diff[0].Changes[0]
	same(t, "the pointer", fmt.Sprintln(plain(pointer.Label), pointer.Item/trial.PageSize, item.Diff[0].Name, plain(change.Path), plain(change.Before.Line), plain(change.After.Line)),
		`call 3334, put 33 notes a.text "apples" "pears"`+"\n")
	same(t, "the item", fmt.Sprintln(item.Index, item.Call.Number, item.Blamed, page.Items[0].Blamed, page.Total), "3334 3334 true false 3335\n")
}

var dataElement = regexp.MustCompile(`<script type="application/json" data-path="([^"]*)">([^<]*)</script>`)

func TestAnExportHoldsTheServersOwnAnswersAndNoMarkup(t *testing.T) {
	t.Parallel()
	r, w := stored(t)
	const markup = `</script><script>alert(1)</script><!-- "&'`
	w.begin("r", 3)
	w.cell("r", markup, markup, "p")
	w.add("r", longTrial(t, 150))
	w.add("r", *toy.Run(t, "turns:\n- user: |-\n    "+markup))
	var file strings.Builder
	must(t, viewer.Export(t.Context(), &file, page, w.db, store.Last, viewer.ExportSize))

	elements := dataElement.FindAllStringSubmatch(file.String(), -1)
	// The session, the list, the run, three grids, three trials and their four pages.
	same(t, "answers", len(elements), 13)
	for _, e := range elements {
		if path := html.UnescapeString(e[1]); path != "/api/session" {
			same(t, path, e[2], r.do("GET", path, "").body)
		}
	}
	shell := strings.ReplaceAll(dataElement.ReplaceAllString(file.String(), ""), "\n", "")
	sum := sha256.Sum256([]byte("start()"))
	want := "script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + `'"><style>p{}</style></head><body><script>start()</script></body>`
	if !strings.HasSuffix(shell, want) || !strings.Contains(shell, "default-src 'none'") || strings.Contains(shell, "connect-src") {
		t.Errorf("without its data the file is %s", shell)
	}

	file.Reset()
	must(t, viewer.Export(t.Context(), &file, page, w.db, "r", 0))
	for part, want := range map[string]bool{`"/api/trials/r-2"`: true, `"/api/trials/r-1"`: false, "the records of 2 passing trials": true} {
		same(t, "a full file has "+part, strings.Contains(file.String(), part), want)
	}
}
