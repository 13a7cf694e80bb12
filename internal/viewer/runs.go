package viewer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/internal/viewer/view"
)

const (
	runsPerPage = 25
	// historyRuns is the most runs in a scenario's history.
	historyRuns = 40
)

// runs serves what is in the store, which other processes may be writing to.
type runs struct {
	open     func(context.Context) (*store.Store, error)
	commands terminal.Commands

	recentHeads  cache[runKey, api.RunHead]
	recentRuns   cache[runKey, *view.Run]
	recentTrials cache[string, api.Played]
}

func newRuns(config Config) *runs {
	r := &runs{open: config.Store, commands: terminal.Commands{Store: config.StoreFlags}}
	r.recentHeads.size, r.recentRuns.size, r.recentTrials.size = 4*runsPerPage, 4, 4
	return r
}

// A runKey changes with all that a run's outcome depends on.
type runKey struct {
	id, criteria              string
	round, revision           int
	going, variantsUnfinished bool
}

func keyOf(head *store.Run, going bool) runKey {
	criteria, _ := json.Marshal(head.Criteria) // They were decoded from JSON.
	return runKey{head.ID, string(criteria), head.Round, head.Revision, going, head.VariantsUnfinished}
}

// reading opens the store for each request, so that the page follows a store that was deleted or
// replaced. While there is no store the answer is empty, or a refusal if empty is nil.
func (r *runs) reading(empty any, answer func(*http.Request, *store.Store) (any, error)) handler {
	return func(req *http.Request) (any, error) {
		db, err := r.open(req.Context())
		switch {
		case err != nil:
			return nil, err
		case db == nil && empty == nil:
			return nil, refuse(api.NotFound, "There is no store yet; `proctor run` makes one.")
		case db == nil:
			return empty, nil
		}
		defer db.Close()
		return answer(req, db)
	}
}

func (r *runs) list(req *http.Request, db *store.Store) (any, error) {
	page, err := pageOf(req)
	if err != nil {
		return nil, err
	}
	heads, err := db.Runs(req.Context(), "", (page+1)*runsPerPage+1)
	if err != nil {
		return nil, err
	}
	var list api.Runs
	heads, list.Paging = view.Page(heads, page, runsPerPage)
	for _, head := range heads {
		going, err := db.Busy(req.Context(), head.ID)
		if err == nil && !going && (head.Total() < head.Planned || head.VariantsUnfinished) {
			// The run may have ended since its head was read, and must not look interrupted then.
			head, err = db.Head(req.Context(), head.ID)
		}
		if err != nil {
			return nil, err
		}
		line, err := r.recentHeads.get(keyOf(head, going), func() (api.RunHead, error) {
			d, err := terminal.ReadDigest(req.Context(), db, head)
			if err != nil {
				return api.RunHead{}, err
			}
			return view.Head(d, going), nil
		})
		if err != nil {
			return nil, err
		}
		list.Runs = append(list.Runs, line)
	}
	return list, nil
}

func (r *runs) run(ctx context.Context, db *store.Store, id string) (*view.Run, error) {
	head, err := db.Head(ctx, id)
	if err != nil {
		return nil, err
	}
	// The lock is looked at before the trials are read, so a run that has just ended is read whole.
	going, err := db.Busy(ctx, head.ID)
	if err != nil {
		return nil, err
	}
	read := func() (*view.Run, error) {
		run, err := db.Run(ctx, head.ID)
		if err != nil {
			return nil, err
		}
		return view.NewRun(run, going), nil
	}
	if going {
		return read()
	}
	return r.recentRuns.get(keyOf(head, going), read)
}

func (r *runs) summary(req *http.Request, db *store.Store) (any, error) {
	run, err := r.run(req.Context(), db, req.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return run.Summary(r.commands), nil
}

func (r *runs) grid(req *http.Request, db *store.Store) (any, error) {
	show := cmp.Or(api.Show(req.URL.Query().Get("show")), api.ShowAll)
	if !slices.Contains(view.Shows, show) {
		return nil, refuse(api.BadRequest, "show is one of %v, and %q is not.", view.Shows, show)
	}
	page, err := pageOf(req)
	if err != nil {
		return nil, err
	}
	run, err := r.run(req.Context(), db, req.PathValue("id"))
	if err != nil {
		return nil, err
	}
	grids := run.Grids(show)
	if page < len(grids) {
		return grids[page], nil
	}
	past := grids[0]
	past.Page, past.Rows = page, nil
	return past, nil
}

func (r *runs) compare(req *http.Request, db *store.Store) (any, error) {
	page, err := pageOf(req)
	if err != nil {
		return nil, err
	}
	before, err := r.run(req.Context(), db, req.PathValue("id"))
	if err != nil {
		return nil, err
	}
	after, err := r.run(req.Context(), db, req.PathValue("other"))
	if err != nil {
		return nil, err
	}
	return view.Compare(before, after, req.URL.Query().Get("before"), req.URL.Query().Get("after"), page), nil
}

func (r *runs) history(req *http.Request, db *store.Store) (any, error) {
	scenario, label := req.PathValue("id"), req.URL.Query().Get("label")
	key, value, ok := strings.Cut(label, "=")
	if label != "" && !ok {
		return nil, refuse(api.BadRequest, "A label is KEY=VALUE, and %q is not.", label)
	}
	var found []*view.Run
	var failed error
	_, err := db.Find(req.Context(), historyRuns+1, func(head *store.Run) bool {
		if failed != nil || label != "" && !head.Has(key, value) {
			return false
		}
		var run *view.Run
		if run, failed = r.run(req.Context(), db, head.ID); failed != nil || !run.Has(scenario) {
			return false
		}
		found = append(found, run)
		return true
	})
	shown := found[:min(len(found), historyRuns)]
	slices.Reverse(shown)
	h := view.History(scenario, shown)
	h.More = len(found) > historyRuns
	return h, errors.Join(err, failed)
}
