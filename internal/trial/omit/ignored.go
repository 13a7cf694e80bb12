package omit

import (
	"fmt"
	"path"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/world"
)

// CheckIgnored returns an error if an expectation names a file that may exist without being observed.
// statePath is that of a `state` expectation, and before and after are the states that it is judged on.
func CheckIgnored(w *world.Definition, e *scenario.Expectation, statePath string, before, after world.State) error {
	for folder, ledger := range w.Folders {
		var names []string
		if e.Check != nil && e.Check.Reads(folder) {
			names = e.Check.Texts()
		} else if p, _ := match.ParsePath(statePath); len(p) > 1 && p.Meets([]string{folder}) {
			names = []string{p[1].Key}
		}
		for _, name := range names {
			for at := path.Clean(name); at != "." && at != "/"; at = path.Dir(at) {
				if after.Object(ledger).Has(at) || e.Check != nil && before.Object(ledger).Has(at) {
					return fmt.Errorf("the observer %[2]s leaves out %[1]s; if .gitignore is the cause, or it is a cache, list it under the observer's `include`", name, folder)
				}
			}
		}
	}
	return nil
}
