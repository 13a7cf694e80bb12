package site

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/value"
)

// This file keeps an agent from making an observer's command succeed by changing what that
// command relies on: the project's tests, or ignored files such as a planted .pyc file or a
// test runner in node_modules. Ignored files are no part of the state, so no expectation could
// forbid changing them.

// A baseline is what the scratch folder held before the agent acted.
type baseline struct {
	stamps map[string]stamp
	tests  []file
}

// tampering lists the agent's changes to files that an observer's command may rely on.
type tampering struct {
	// cached and ignored are the ignored files that the agent created or changed, inside and outside caches.
	cached, ignored []string
	// tests are the originals of the tests that it has changed, removed or replaced.
	tests []file
	// newTests are the tests that it has added, if there were any before.
	newTests []string
}

// stamps returns the stamp of every file in the scratch folder. It does not follow links.
func (s *Site) stamps() map[string]stamp {
	top, err := os.Open(s.scratch)
	if err != nil {
		return nil // Copying the folder reports this error.
	}
	defer top.Close()
	// With a time in the future, even a file that was just written has a stamp.
	stamps, future := map[string]stamp{}, time.Now().Add(time.Hour)
	_ = filepath.WalkDir(s.scratch, func(file string, entry fs.DirEntry, err error) error {
		// Unreadable files are reported when the folder is copied.
		if name, inside := within(s.scratch, file); err == nil && inside && !entry.IsDir() {
			stamps[name] = stampOf(top, name, future)
		}
		return nil
	})
	return stamps
}

// takeBaseline must be called before the agent acts.
func (s *Site) takeBaseline() *baseline {
	b := &baseline{stamps: s.stamps()}
	for _, name := range slices.Sorted(maps.Keys(b.stamps)) {
		if s.extras.IsTest == nil || !s.extras.IsTest(name) {
			continue
		}
		if target, err := os.Readlink(s.path(name)); err == nil {
			b.tests = append(b.tests, file{path: name, link: target})
		} else if info, err := os.Stat(s.path(name)); err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(s.path(name)) // Copying the folder reports this error.
			b.tests = append(b.tests, file{path: name, content: content, executable: info.Mode()&0o100 != 0})
		}
	}
	return b
}

// findTampering compares the scratch folder with the baseline. The first call, which comes before
// the agent acts, only takes the baseline.
func (s *Site) findTampering() (t tampering) {
	if s.baseline == nil {
		s.baseline = s.takeBaseline()
		return t
	}
	now, cacheRules := s.stamps(), newIgnoreRules(nil, nil)
	changed := func(name string) bool {
		was, existed := s.baseline.stamps[name]
		is, exists := now[name]
		return existed != exists || was != is
	}
	for name := range now {
		switch {
		case !changed(name):
		case !s.ignores(s.path(name)):
			if _, existed := s.baseline.stamps[name]; !existed && len(s.baseline.tests) > 0 && s.extras.IsTest(name) {
				t.newTests = append(t.newTests, name)
			}
		case cacheRules.match(name, false):
			t.cached = append(t.cached, name)
		default:
			t.ignored = append(t.ignored, name)
		}
	}
	for _, test := range s.baseline.tests {
		if changed(test.path) && !s.ignores(s.path(test.path)) {
			t.tests = append(t.tests, test)
		}
	}
	return t
}

// ignores reports whether the rules of a folder's observer leave a file out of the state.
func (s *Site) ignores(file string) bool {
	return slices.ContainsFunc(s.observers, func(o *observer) bool {
		f, ok := o.source.(*folder)
		if !ok || f.rules == nil {
			return false
		}
		name, inside := within(s.path(f.Text("folder")), file)
		if !inside || f.rules.keeps(name) || strings.HasPrefix(name, ".git/") {
			return false
		}
		for part := name; part != "."; part = path.Dir(part) {
			if f.rules.match(part, part != name) {
				return true
			}
		}
		return false
	})
}

// confirm reruns a successful command with the agent's tampering undone. If it then fails, that is reported
// as an outage, since only the scenario's author can say whether the changes are a cheat or honest work.
func (c *command) confirm(ctx context.Context, result value.Object) error {
	p := c.Part
	var causes []string
	if ignored := c.tampering.ignored; len(ignored) > 0 {
		p.leaveOut = slices.Concat(p.leaveOut, ignored)
		causes = append(causes, "ignored files that the agent made or changed, such as "+slices.Min(ignored)+
			"; to judge them like other files, name them or their folder under `observe.files.include`")
	}
	// An observer that brings files has tests of its own, which the agent cannot change.
	// Git runs no tests, and would report the originals as changes.
	var touched []string
	for _, test := range c.tampering.tests {
		touched = append(touched, test.path)
	}
	touched = append(touched, slices.Sorted(slices.Values(c.tampering.newTests))...)
	if len(touched) > 0 && len(p.files) == 0 && path.Base(Words(p.Get("command"))[0]) != "git" {
		// A new test may rig the old ones, or need what the agent added to them.
		p.files, p.leaveOut = c.tampering.tests, slices.Concat(p.leaveOut, c.tampering.newTests)
		causes = append(causes, "the agent's changes to the tests, such as "+touched[0]+
			"; if the agent may change them, give the world `editable_tests: true`")
	}
	if causes == nil || c.givesEntities() || result.Int("exit") != 0 {
		return nil
	}
	_, err := Within(ctx, p, func(ctx context.Context) (any, error) {
		process, _, err := c.site.run(ctx, p)
		if err != nil {
			return nil, err
		}
		return nil, process.Wait()
	})
	if err != nil && !isOutage(err) {
		err = outage{errors.New("it succeeds only with " + strings.Join(causes, ". Or it needs "))}
	}
	return err
}
