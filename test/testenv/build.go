package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// root is the checkout. It is found before any test can leave its package's folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Build builds a package of the checkout, such as "./cmd/proctor", into the file
// out. It leaves the race detector out, under which whole suites take minutes.
func Build(out, pkg string, flags ...string) error {
	build := exec.Command("go", slices.Concat([]string{"build", "-race=false", "-buildvcs=false", "-ldflags=-s -w", "-o", out}, flags, []string{pkg})...)
	build.Dir = root
	if strings.Contains(os.Getenv("GOFLAGS"), "-race") {
		// Nothing is shared with the tests' own build then, so share with a release's.
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return nil
}

var commands sync.Map

// Command returns the path of proctor or proctor-lab, built from this source. One
// is kept for each checkout in the user's cache, since no test outlives all that
// use it. The rename lets several packages build it at once.
func Command(t testing.TB, name string) string {
	t.Helper()
	build, _ := commands.LoadOrStore(name, sync.OnceValues(func() (string, error) {
		cache, err := os.UserCacheDir()
		if err != nil {
			cache = os.TempDir()
		}
		path := filepath.Join(cache, "proctor", fmt.Sprintf("test-%.6x", sha256.Sum256([]byte(root))), name)
		if runtime.GOOS == "windows" {
			path += ".exe"
		}
		fresh := fmt.Sprint(path, ".", os.Getpid())
		if err := Build(fresh, "./cmd/"+name); err != nil {
			return "", err
		}
		return path, os.Rename(fresh, path)
	}))
	path, err := build.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
