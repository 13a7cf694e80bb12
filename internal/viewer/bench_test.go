package viewer_test

import (
	"fmt"
	"testing"
)

// BenchmarkLargeRecords sets the first answer for a run of 10,000 trials and for a
// trial of 10,000 events beside the store's own reading of each.
func BenchmarkLargeRecords(b *testing.B) {
	r, w := stored(b)
	w.begin("r", 10_000)
	for i := range 1000 {
		w.cell("r", fmt.Sprint("scenario-", i), "a", "pppppppppf")
	}
	w.begin("long", 1)
	w.add("long", longTrial(b, 3333))
	fetch := func(path string) func() {
		return func() {
			same(b, path, r.do("GET", path, "").status, 200)
			r.seen.Reset()
		}
	}
	for _, work := range []struct {
		name string
		do   func()
	}{
		{"store/run", func() { _, err := w.db.Run(b.Context(), "r"); must(b, err) }},
		// A further trial keeps the server from answering from memory.
		{"open/run", func() { w.cell("r", "more", "a", "p"); fetch("/api/runs/r")() }},
		{"page/run", fetch("/api/runs/r/grid?page=5")},
		{"list", fetch("/api/runs")},
		{"store/trial", func() { _, err := w.db.Trial(b.Context(), "long-1"); must(b, err) }},
		{"open/trial", fetch("/api/trials/long-1")},
		{"page/trial", fetch("/api/trials/long-1/items?page=20")},
	} {
		b.Run(work.name, func(b *testing.B) {
			for b.Loop() {
				work.do()
			}
		})
	}
}
