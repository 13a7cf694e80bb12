package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/sys/suggest"
)

// refuseUnknownTopics makes `proctor help` with an unknown command a usage error. Cobra
// would print some other help and exit with 0.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it was added just now
	help.Args = func(_ *cobra.Command, words []string) error {
		c, rest, _ := root.Find(words) // an unknown word is left in rest
		if len(rest) == 0 {
			return nil
		}
		var names []string
		for _, sub := range c.Commands() {
			if sub.IsAvailableCommand() {
				names = append(names, sub.Name())
			}
		}
		if near := suggest.Nearest(rest[0], names); near != "" {
			return fmt.Errorf("%s has no command %q; did you mean %q?", c.CommandPath(), rest[0], near)
		}
		return fmt.Errorf("%s has no command %q; see `%[1]s --help`", c.CommandPath(), rest[0])
	}
}
