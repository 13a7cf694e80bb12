package macos

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/world"
)

// The source is in its own folder, so that the go command does not treat it as a cgo file.
//
//go:embed appkit/lab.m
var labSource []byte

// A toolchain compiles Objective-C against an AppKit.
type toolchain struct {
	// ready, if given, succeeds where the compiler is installed.
	ready              []string
	compile, libraries []string
}

// xcode runs xcode-select first, because without Xcode the compiler's stub would open a dialog.
var xcode = toolchain{
	ready:   []string{"/usr/bin/xcode-select", "--print-path"},
	compile: []string{"/usr/bin/xcrun", "clang", "-fno-objc-arc"}, libraries: []string{"-framework", "AppKit"},
}

// BuildLab returns the path of the AppKit lab, which it compiles into the user's
// cache on first use. Without a compiler it returns a [*world.Unavailable].
func BuildLab(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return xcode.buildLab(ctx, filepath.Join(cache, "proctor"))
}

func (t toolchain) buildLab(ctx context.Context, cache string) (string, error) {
	define := func(name, text string) string { return "-D" + name + "=" + strconv.Quote(text) }
	command := slices.Concat(t.compile, []string{
		define("TITLE", lab.Title), define("FIELD_LABEL", lab.FieldLabel), define("BUTTON_LABEL", lab.ButtonLabel),
		define("TARGET_LABEL", lab.TargetLabel), define("ASK_STATE", lab.AskState), define("ASK_TWIN", lab.AskTwin),
		"-o", lab.Program, "lab.m",
	}, t.libraries)
	// The folder's name is a hash of the build's inputs, so a stale build is never used. The file's
	// name becomes the app's name.
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %s", runtime.GOARCH, command, labSource))
	folder := filepath.Join(cache, fmt.Sprintf("lab-%x", sum[:8]))
	path := filepath.Join(folder, lab.Program)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}

	env := []string{"PATH=/usr/bin:/bin"}
	for _, name := range []string{"HOME", "TMPDIR", "DEVELOPER_DIR"} {
		if text := os.Getenv(name); text != "" {
			env = append(env, name+"="+text)
		}
	}
	if t.ready != nil {
		if _, err := child.Output(ctx, child.Spec{Command: t.ready, Env: env}); err != nil {
			return "", &world.Unavailable{Missing: "A compiler for the lab", Advice: "run xcode-select --install"}
		}
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	// Build in a temporary folder and then rename, so that concurrent trials never see a partial file.
	work, err := os.MkdirTemp(folder, "work")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "lab.m"), labSource, 0o600); err != nil {
		return "", err
	}
	if _, err := child.Output(ctx, child.Spec{Command: command, Env: env, Dir: work}); err != nil {
		return "", fmt.Errorf("compiling the lab: %w", err)
	}
	return path, os.Rename(filepath.Join(work, lab.Program), path)
}
