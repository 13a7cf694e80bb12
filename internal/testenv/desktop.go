package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Desktop returns the environment in which a test can open private desktops,
// with a lab built from this source. It holds nothing that leads to the user's
// own desktop. programs names what else the test needs, such as "openbox".
func Desktop(t testing.TB, programs ...string) map[string]string {
	t.Helper()
	const advice = "run scripts/desktop-packages"
	if runtime.GOOS != "linux" {
		Missing(t, "A private desktop", "only Linux has one")
	}
	for _, program := range append([]string{"Xvfb", "dbus-daemon"}, programs...) {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program, advice)
		}
	}
	for component, patterns := range map[string][]string{
		"at-spi2-registryd": {"/usr/lib*/at-spi2-registryd", "/usr/lib*/*/at-spi2-registryd"},
		"GTK 3":             {"/usr/lib*/libgtk-3.so.0", "/usr/lib*/*/libgtk-3.so.0"},
	} {
		shallow, _ := filepath.Glob(patterns[0])
		if deep, _ := filepath.Glob(patterns[1]); len(shallow)+len(deep) == 0 {
			Missing(t, component, advice)
		}
	}
	lab, err := buildLab()
	if err != nil {
		t.Fatalf("building the lab: %v", err)
	}
	return map[string]string{"PATH": os.Getenv("PATH"), "PROCTOR_LAB": lab}
}

// buildLab keeps one lab for each checkout in the user's cache, since no test
// outlives all that use it. The rename lets several packages do so at once.
var buildLab = sync.OnceValues(func() (string, error) {
	_, here, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(here), "..", "..")
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	lab := filepath.Join(cache, "proctor", fmt.Sprintf("test-lab-%.6x", sha256.Sum256([]byte(root))), "proctor-lab")
	fresh := fmt.Sprint(lab, ".", os.Getpid())
	build := exec.Command("go", "build", "-buildvcs=false", "-o", fresh, "./cmd/proctor-lab")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return lab, os.Rename(fresh, lab)
})
