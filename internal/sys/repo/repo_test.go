package repo_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/proctor/proctor/internal/sys/repo"
)

func TestTheSearchEndsAtTheRootOfTheRepository(t *testing.T) {
	root := t.TempDir()
	// In a worktree or a submodule, .git is a file.
	if err := os.WriteFile(filepath.Join(root, ".git"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	inner := filepath.Join(root, "a", "b")
	for start, want := range map[string][]string{inner: {inner, filepath.Dir(inner), root}, "relative": nil} {
		if got := slices.Collect(repo.Upward(start)); !slices.Equal(got, want) {
			t.Errorf("from %s: got %q, want %q", start, got, want)
		}
	}
}
