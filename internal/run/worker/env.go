package worker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/sys/child"
)

// A guardedEnv gives one trial's set-up only the variables that the policy allows. It restricts reading itself, because
// a run can send whatever it reads to any server, or write it into its record in a form that redaction misses.
type guardedEnv struct {
	policy  Policy
	getenv  func(string) string
	refused []string
}

// vendorOnly is the suffix of a pattern whose variables may be sent only to their own vendor.
const vendorOnly = ":vendor"

// get reads a variable that the run may then send anywhere.
func (e *guardedEnv) get(name string) string {
	if e.allows(name, false) || e.policy.Commands && slices.Contains(child.Inherited, name) {
		return e.getenv(name)
	}
	return e.refuse(name)
}

// getForVendor reads a vendor's usual variable, which will go only to that vendor.
func (e *guardedEnv) getForVendor(name string) string {
	if e.allows(name, true) {
		return e.getenv(name)
	}
	return e.refuse(name + vendorOnly)
}

func (e *guardedEnv) allows(name string, forVendor bool) bool {
	return slices.ContainsFunc(e.policy.Env, func(allowed string) bool {
		allowed, limited := strings.CutSuffix(allowed, vendorOnly)
		start, open := strings.CutSuffix(allowed, "*")
		return (forVendor || !limited) && (name == allowed || open && strings.HasPrefix(name, start))
	})
}

// refuse notes the pattern that the worker lacks, and returns the value of an unset variable.
func (e *guardedEnv) refuse(pattern string) string {
	if !slices.Contains(e.refused, pattern) {
		e.refused = append(e.refused, pattern)
	}
	return ""
}

// explain returns the real cause of a set-up's failure, since to the set-up a refused
// variable looks unset. It also fails a set-up that managed without the variable, because
// the agent might otherwise be blamed for what follows.
func (e *guardedEnv) explain(err error) error {
	switch {
	case errors.Is(err, errNoCommands):
	case e.refused != nil:
		return fmt.Errorf("the run reads variables of the worker's, which must have them set and be given --allow-env %s", strings.Join(e.refused, ","))
	case errors.Is(err, bundle.ErrNoOriginal) && !e.policy.Commands:
		return fmt.Errorf("%w (a worker looks for originals only with --allow-commands)", err)
	}
	return err
}
