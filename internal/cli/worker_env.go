package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/bundle"
)

// envPattern fits what --allow-env takes.
var envPattern = regexp.MustCompile(`^(\w+\*?|\*)$`)

// A lentEnv is a worker's environment as one trial's set-up may read it. A run can
// send what it reads to any server, or write it into its record in a form that
// redaction misses, so it is the reading that needs leave.
type lentEnv struct {
	flags   workerFlags
	getenv  func(string) string
	refused []string
}

func (e *lentEnv) get(name string) string {
	// A command could read the whole environment anyway.
	if e.flags.commands || slices.ContainsFunc(e.flags.env, func(allowed string) bool {
		start, open := strings.CutSuffix(allowed, "*")
		return name == allowed || open && strings.HasPrefix(name, start)
	}) {
		return e.getenv(name)
	}
	if !slices.Contains(e.refused, name) {
		e.refused = append(e.refused, name)
	}
	return ""
}

// explain mends the error of a set-up, which takes what was refused to be missing.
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
