package testenv

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// raceDetector says whether these tests were built with -race.
var raceDetector = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

// WatchRaces returns an entry for the environment of a Go program that the test starts,
// and fails the test at its end if the race detector reported anything there. The exit
// status cannot be trusted for this: a race changes it only if it would have been 0, and
// many tests expect a failure or kill the process.
func WatchRaces(t testing.TB) string {
	t.Helper()
	// The name of t.TempDir holds the test's, which could break the option's quoting.
	dir, err := os.MkdirTemp("", "races")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer os.RemoveAll(dir)
		reports, _ := os.ReadDir(dir)
		for _, report := range reports {
			text, _ := os.ReadFile(filepath.Join(dir, report.Name()))
			t.Errorf("a process of this test had a data race:\n%s", text)
		}
	})
	// Without atexit_sleep_ms, each process would sleep for a second as it exits.
	return `GORACE=atexit_sleep_ms=0:log_path="` + filepath.Join(dir, "race") + `"`
}
