// Package workspace is the world of a coding agent: a fresh folder of files or a git
// repository, with a shell and tools for files. All that the agent runs is confined by
// package sandbox. The state comes from the observers of package site. See docs/reference/workspace.md.
package workspace

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const (
	defaultOutput    = 64 << 10
	defaultProcesses = 256
)

//go:embed settings.schema.json
var settingsSchema []byte

var format = site.NewFormat(settingsSchema, "").Untrusted()

// Needs says what a world with these settings needs from the machine.
func Needs(settings value.Object) machine.Needs {
	needs := format.Needs(settings)
	needs.Commands, needs.Files = true, needs.Files || settings.Has("repository") || settings.Has("read")
	return needs
}

// settings are what all trials of a scenario share.
type settings struct {
	site *site.Settings
	// sandbox is nil if the scenario has turned confinement off.
	sandbox    *sandbox.Sandbox
	repository *repository
	// timeout and maxOutput bound each command.
	timeout   time.Duration
	maxOutput int
	// editableTests says that changing the tests may be part of the agent's task.
	editableTests bool
}

// Define implements [world.Kind]. It starts nothing.
func Define(ctx context.Context, given value.Object) (*world.Definition, error) {
	common, problems := format.Read(ctx, withDefaults(given))
	report := func(at []string, format string, args ...any) {
		problems = append(problems, world.SettingError{Path: at, Message: fmt.Sprintf(format, args...)})
	}
	s := &settings{site: common, timeout: common.Timeout, maxOutput: cmp.Or(int(given.Int("max_output")), defaultOutput)}
	s.editableTests = given.Bool("editable_tests")
	var private []string
	for _, file := range worldfile.Sources(ctx) {
		private = append(private, file, filepath.Dir(file))
	}
	if stated := given.Object("repository"); given.Has("repository") {
		s.repository = &repository{folder: pathOf(ctx, stated.Text("from"), "repository", "from"), commit: stated.Text("commit"), scenario: worldfile.Sources(ctx)}
		private = append(private, s.repository.folder)
	}
	if given.Text("sandbox") != "none" {
		common.CheckConfined(report)
		s.sandbox = &sandbox.Sandbox{Hide: private, Processes: cmp.Or(int(given.Int("max_processes")), defaultProcesses)}
		home, _ := os.UserHomeDir()
		for i, name := range site.Words(given.Get("read")) {
			at := []string{"read"}
			if given.List("read") != nil {
				at = append(at, strconv.Itoa(i))
			}
			path := pathOf(ctx, name, at...)
			if slices.Contains(append([]string{home, os.TempDir(), "/"}, private...), path) {
				report(at, "%q always stays hidden from the agent; name the folder inside it that commands need", name)
			}
			s.sandbox.Read = append(s.sandbox.Read, path)
		}
		checkHere(ctx, given, s.sandbox.Read, report)
	} else if given.Has("max_processes") {
		report([]string{"max_processes"}, "only a sandbox can limit processes, and this world says `sandbox: none`")
	}

	d := common.Definition(site.Tables{})
	d.Tools, d.Codes, d.Open = tools, []string{fileError, commandError}, s.open
	d.Misdeeds = misdeeds(given.Object("observe"))
	if problems != nil {
		return d, problems
	}
	return d, nil
}

// checkHere reports a confined command that names a path beside the scenario, unless `read` shows that path.
func checkHere(ctx context.Context, given value.Object, visible []string, report func([]string, string, ...any)) {
	check := func(spec value.Object, at ...string) {
		at = append(at, "command")
		for _, word := range site.Words(spec.Get("command")) {
			shows := func(folder string) bool { return strings.HasPrefix(pathOf(ctx, word, at...)+"/", folder+"/") }
			if strings.HasPrefix(word, worldfile.Here) && !slices.ContainsFunc(visible, shows) {
				report(at, "this command runs in the sandbox, and cannot see the scenario's folder; an observer can bring what it needs under its own `files`")
			}
		}
	}
	for name := range given.Object("observe").All() {
		check(given.Object("observe").Object(name), "observe", name)
	}
	for i, step := range walk.Objects(given.List("teardown")) {
		check(step, "teardown", strconv.Itoa(i))
	}
}

// withDefaults adds the observer of the files. It waits for late changes only if a
// service could make one, since no command leaves a process behind.
func withDefaults(given value.Object) value.Object {
	observers := given.Object("observe")
	files := value.Merge(value.NewObject("folder", ".", "gitignore", true), observers.Object("files"))
	files = files.With("exclude", value.From(append(site.Words(files.Get("exclude")), "./.git")))
	// Anything but a mapping is left for the schema to refuse.
	if _, isMapping := given.Get("observe").(value.Object); isMapping || given.Get("observe") == nil {
		given = given.With("observe", observers.With("files", files))
	}
	if !given.Has("quiet") && !given.Has("services") {
		given = given.With("quiet", "0s")
	}
	return given
}

// pathOf makes a setting's path absolute. It starts from the home folder after ~/, and
// otherwise from the folder of the file that states it.
func pathOf(ctx context.Context, name string, at ...string) string {
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		return filepath.Join(home, name[1:])
	}
	if !filepath.IsAbs(name) {
		if here, err := worldfile.Read(ctx, ".", at...); err == nil {
			name = filepath.Join(here.Name(), strings.TrimPrefix(name, worldfile.Here))
		}
	}
	absolute, _ := filepath.Abs(name) // Without a current folder, the path is reported as missing.
	return absolute
}
