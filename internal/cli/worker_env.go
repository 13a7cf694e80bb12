package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/bundle"
)

// envPattern fits what --allow-env takes.
var envPattern = regexp.MustCompile(`^(\w+\*?|\*)(` + vendorOnly + `)?$`)

// A lentEnv is a worker's environment as one trial's set-up may read it. A run can
// send what it reads to any server, or write it into its record in a form that
// redaction misses, so it is the reading that needs leave.
type lentEnv struct {
	flags   workerFlags
	getenv  func(string) string
	refused []string
}

// vendorOnly ends a pattern whose variables may go only to their own vendor.
const vendorOnly = ":vendor"

// programVariables are what any program needs in order to start.
var programVariables = []string{"PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC"}

// get reads a variable that the run may then send anywhere.
func (e *lentEnv) get(name string) string {
	if e.allows(name, false) || e.flags.commands && slices.Contains(programVariables, name) {
		return e.getenv(name)
	}
	return e.refuse(name)
}

// getForVendor reads a vendor's usual variable, which will go only to that vendor.
func (e *lentEnv) getForVendor(name string) string {
	if e.allows(name, true) {
		return e.getenv(name)
	}
	return e.refuse(name + vendorOnly)
}

func (e *lentEnv) allows(name string, forVendor bool) bool {
	return slices.ContainsFunc(e.flags.env, func(allowed string) bool {
		allowed, limited := strings.CutSuffix(allowed, vendorOnly)
		start, open := strings.CutSuffix(allowed, "*")
		return (forVendor || !limited) && (name == allowed || open && strings.HasPrefix(name, start))
	})
}

// refuse notes the pattern that the worker lacks, and returns the value of an unset variable.
func (e *lentEnv) refuse(pattern string) string {
	if !slices.Contains(e.refused, pattern) {
		e.refused = append(e.refused, pattern)
	}
	return ""
}

// explain mends the outcome of a set-up, which takes what was refused to be missing.
// Even one that did without the variable fails, or the agent would be blamed for its lack.
func (e *lentEnv) explain(err error) error {
	switch {
	case errors.Is(err, errNoCommands):
	case e.refused != nil:
		return fmt.Errorf("the run reads variables of the worker's, which must have them set and be given --allow-env %s", strings.Join(e.refused, ","))
	case errors.Is(err, bundle.ErrNoOriginal) && !e.flags.commands:
		return fmt.Errorf("%w (a worker looks for originals only with --allow-commands)", err)
	}
	return err
}
