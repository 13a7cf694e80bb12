package site

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/gofrs/flock"

	"github.com/proctor/proctor/value"
)

func TestAnotherProcessWaitsOnlyForTheSamePlace(t *testing.T) {
	dir := t.TempDir()
	defer func(usual string) { lockFolder = usual }(lockFolder)
	lockFolder = t.TempDir()
	must(0, os.Symlink("a.db", dir+"/link.db"))
	places := func(name string) []place {
		given := value.NewObject("env", value.NewObject("AT", name), "setup", []any{object(`{"command": ["x"]}`)})
		s, _ := plainFormat.Read(t.Context(), given)
		return s.shared
	}
	for _, c := range []struct {
		held, wanted string
		waits        bool
	}{
		{dir + "/a.db", "sqlite:///" + dir + "/x/../a.db", true},
		{dir + "/a.db", dir + "/link.db", true},
		{dir + "/a.db", dir, true},
		{dir, dir + "/a.db", true},
		{"postgres://app:pw@127.0.0.1/shop", "host=localhost port=5432 dbname=shop", true},
		{"http://shop.test/mcp", "http://SHOP.test:80/state", true},
		{"/tmp/proctor-test/a.db", "/tmp/proctor-test/b.db", false},
		{"http://shop.test:1", "http://shop.test:2", false},
	} {
		// Locks that are taken through other descriptors are as good as another process's.
		var held []*flock.Flock
		for name, exclusive := range locksFor(places(c.held)) {
			held = append(held, must(takeLock(t.Context(), name, exclusive)))
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		waits := false
		for name, exclusive := range locksFor(places(c.wanted)) {
			if lock, err := takeLock(ended, name, exclusive); errors.Is(err, context.Canceled) {
				waits = true
			} else {
				held = append(held, must(lock, err))
			}
		}
		if waits != c.waits {
			t.Errorf("with %s held, %s waits: %v", c.held, c.wanted, waits)
		}
		for _, lock := range held {
			must(0, lock.Close())
		}
	}
}
