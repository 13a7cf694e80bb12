package terminal

import "slices"

// Resume returns the command that goes on with a run.
func (c Commands) Resume(run string, flags ...string) string {
	return Command(slices.Concat([]string{"run", "--resume", run}, c.Store, flags)...)
}
