package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const webAdvice = "run scripts/web setup"

// Chromium returns the path of the browser: $PROCTOR_CHROMIUM, or one on PATH.
func Chromium(t testing.TB) string {
	t.Helper()
	SkipIfShort(t, "it needs a browser")
	for _, name := range []string{os.Getenv("PROCTOR_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "Chromium", webAdvice)
	return ""
}

// Axe returns the source of axe-core, which checks a page's accessibility.
func Axe(t testing.TB) string {
	t.Helper()
	SkipIfShort(t, "it needs a browser")
	source, err := os.ReadFile(filepath.Join(root, "web", "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		Missing(t, "axe-core", webAdvice)
	}
	return string(source)
}
