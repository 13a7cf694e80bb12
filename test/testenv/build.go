package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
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

// Build builds a package of the checkout, such as "./cmd/proctor", into the file out.
// It leaves the race detector out, under which whole suites take minutes.
func Build(out, pkg string, flags ...string) error {
	return build(out, pkg, false, flags...)
}

func build(out, pkg string, race bool, flags ...string) error {
	args := []string{"build", fmt.Sprint("-race=", race), "-buildvcs=false", "-ldflags=-s -w", "-o", out}
	cmd := exec.Command("go", slices.Concat(args, flags, []string{pkg})...)
	cmd.Dir = root
	if raceDetector && !race {
		// Packages compiled with -race cannot be reused here, so this uses a release's settings to share its build cache.
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return nil
}

// Command returns the path of a program in cmd, built from this source. It has the race
// detector if the tests have, so start it with WatchRaces in its environment.
func Command(t testing.TB, name string) string {
	t.Helper()
	return command(t, name, raceDetector)
}

// PlainCommand is like Command, but never has the race detector. It is for a test that
// caps the program's memory or measures it, since the detector takes many times as much.
func PlainCommand(t testing.TB, name string) string {
	t.Helper()
	return command(t, name, false)
}

// builds has a function for each program's path, which builds it at the first call.
var builds sync.Map

// command builds a program into the user's cache folder, where the tests of all packages of a
// checkout share it. A test's temporary folder would be removed while others still use the program.
func command(t testing.TB, name string, race bool) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	path := filepath.Join(cache, "proctor", fmt.Sprintf("test-%.6x", sha256.Sum256(fmt.Append(nil, root, race))), name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	once, _ := builds.LoadOrStore(path, sync.OnceValue(func() error {
		// Several packages may build at once, so each builds under its own name and then
		// renames. If that name already leads to an up-to-date program, go links nothing.
		own := fmt.Sprint(path, ".", os.Getpid())
		defer os.Remove(own)
		_ = os.Link(path, own) // there is no program yet the first time
		if err := build(own, "./cmd/"+name, race); err != nil {
			return err
		}
		return os.Rename(own, path)
	}))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return path
}
