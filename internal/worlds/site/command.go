package site

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/value"
)

// A command is an observer that runs a program.
type command struct {
	Part
	site *Site
	// present says that the files or tables that the command reads have been seen to exist.
	// first is the result of its first run.
	present bool
	first   value.Object
	// tampering holds the agent's changes as of the last run. It is set only on an untrusted site.
	tampering tampering
}

// notFound fits what shells and common programs say of a name that they cannot find.
var notFound = regexp.MustCompile(`(?im)no such (file or directory|table|column)|(: |command )not found$|no module named|cannot find module|not a git repository`)

func (c *command) read(ctx context.Context) (value.Object, error) {
	if _, err := os.Stat(c.site.scratch); err != nil {
		// Without its folder, the command would fail as if its program were not installed.
		return value.Object{}, err
	}
	if c.site.settings.untrusted {
		c.tampering = c.site.findTampering()
		c.leaveOut = c.tampering.cached
	}
	process, output, err := c.site.run(ctx, c.Part)
	if err != nil {
		return value.Object{}, err
	}
	status := 0
	if exit, failed := errors.AsType[*child.ExitError](process.Wait()); failed {
		status = exit.ExitCode()
	}
	switch {
	case !c.givesEntities():
		result := value.NewObject("exit", status, "stdout", strings.ToValidUTF8(string(output), "\uFFFD"))
		return result, c.checkPresent(result, process.Tail())
	case status < 0 || status > 0 && noConnection.MatchString(process.Tail()):
		// The command was killed by a signal, as when memory runs out, or it could not reach its service.
		return value.Object{}, outage{errors.New(process.ExitReport())}
	case status != 0:
		return value.Object{}, errors.New(process.ExitReport())
	}
	return entitiesIn(output, c.Part)
}

// checkPresent returns errAbsent if every run so far has given the same result and reported that
// something was not found.
func (c *command) checkPresent(result value.Object, log string) error {
	if c.first.Len() == 0 {
		c.first = result
	}
	c.present = c.present || !value.Equal(result, c.first) || result.Int("exit") != 127 && !notFound.MatchString(log)
	if !c.present {
		return errAbsent
	}
	return nil
}
