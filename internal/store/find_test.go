package store

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/proctor/proctor/record"
)

func runsAreFoundByLabel(t *testing.T, address string) {
	s := create(t, address)
	about := record.About{Commit: "abc123", Branch: "main", Agents: []string{"a"}, Labels: map[string]string{"k": "é\x00"}}
	criteria := Criteria{Gates: []record.Gate{{Only: []string{"tag:a"}, MinPassRate: new(1.0)}}}
	must(t, s.AddRun(t.Context(), Run{Run: record.Run{ID: "wanted", Started: time.Unix(1, 0), About: about}, Criteria: criteria}))
	for i := range 25 {
		begin(t, s, fmt.Sprint(i), 2)
	}
	found, err := s.Find(t.Context(), 2, func(r *Run) bool { return r.Has("k", "é\x00") && r.Has("commit", "abc") })
	if err != nil || len(found) != 1 {
		t.Fatalf("found %v, %v", found, err)
	}
	equal(t, []any{found[0].About, found[0].Criteria}, []any{about, criteria})
}

func TestAnImportedRunOfFormat1GetsTheAgentsOfItsTrials(t *testing.T) {
	s := create(t, filepath.Join(t.TempDir(), "store.db"))
	_, err := s.Import(t.Context(), Run{Run: record.Run{ID: "r"}}, nil, func(yield func(Record, error) bool) {
		for i, agent := range []string{"b", "a", "b"} {
			rec := plain("r", i+1, record.Pass)
			rec.Agent = agent
			yield(Record{Position: i + 1, Trial: rec}, nil)
		}
	})
	must(t, err)
	head, err := s.Head(t.Context(), "r")
	must(t, err)
	equal(t, head.Agents, []string{"b", "a"})
}
