package store

import (
	"path/filepath"
	"testing"
)

func TestAStoreOfFormat1IsRaisedSoThatOlderBuildsRefuseIt(t *testing.T) {
	path, all := filepath.Join(t.TempDir(), "old.db"), migrations
	migrations = all[:1]
	old, err := Create(t.Context(), path)
	migrations = all
	must(t, err)
	must(t, old.Close())
	s := create(t, path)
	if version, err := s.version(t.Context(), s.db); err != nil || version < 2 {
		t.Errorf("it has format %d, %v", version, err)
	}
}
