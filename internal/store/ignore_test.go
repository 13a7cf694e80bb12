package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/proctor/proctor/internal/store"
)

func TestOnlyTheDefaultFolderIsKeptOutOfGit(t *testing.T) {
	for name, want := range map[string]string{store.DefaultFolder: "*\n", "results": ""} {
		folder := filepath.Join(t.TempDir(), name)
		db, err := store.Create(t.Context(), filepath.Join(folder, "proctor.db"))
		if err != nil {
			t.Fatal(err)
		}
		db.Close()
		if got, _ := os.ReadFile(filepath.Join(folder, ".gitignore")); string(got) != want {
			t.Errorf("the .gitignore in %s has %q, want %q", name, got, want)
		}
	}
}
