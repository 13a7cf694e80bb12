package store

import (
	"context"
	"slices"
	"strings"
)

// Find returns at most limit runs that fit, the newest first.
func (s *Store) Find(ctx context.Context, limit int, fits func(*Run) bool) (found []*Run, _ error) {
	for before := ""; len(found) < limit; {
		page, err := s.Runs(ctx, before, 20)
		if err != nil || len(page) == 0 {
			return found, err
		}
		before = page[len(page)-1].ID
		found = append(found, slices.DeleteFunc(page, func(r *Run) bool { return !fits(r) })...)
	}
	return found[:limit], nil
}

// Has reports whether the run has this label. If it has no label with the key, the keys branch,
// commit and agent match the run's own branch, commit and agents. A commit may be given by a prefix.
func (r *Run) Has(key, value string) bool {
	if own, ok := r.Labels[key]; ok || value == "" {
		return ok && own == value
	}
	return key == "branch" && r.Branch == value || key == "commit" && strings.HasPrefix(r.Commit, value) || key == "agent" && slices.Contains(r.Agents, value)
}
