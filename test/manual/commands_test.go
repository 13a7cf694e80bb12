package manual_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/proctor/proctor/internal/cli"
)

// commands gives the root and all that is under it.
func commands() []*cobra.Command {
	root := new(cli.App).Command()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	all := []*cobra.Command{root}
	for i := 0; i < len(all); i++ {
		all[i].InitDefaultHelpFlag()
		all = append(all, all[i].Commands()...)
	}
	return all
}

var (
	comment     = regexp.MustCompile(`(?m)(^| )#.*`)
	commandLine = regexp.MustCompile(`(?m)(?:^|[ (]|go run \./cmd/)proctor +([^\n&>)]*)`)
)

// commandLines gives the arguments of each proctor command in a piece of shell.
func commandLines(shell string) [][]string {
	shell = strings.NewReplacer("\\\n", "", " | ", "\n", ` \| `, "\n").Replace(comment.ReplaceAllString(shell, ""))
	var lines [][]string
	for _, found := range commandLine.FindAllStringSubmatch(shell, -1) {
		lines = append(lines, strings.Fields(found[1]))
	}
	return lines
}

func hasFlag(c *cobra.Command, word string) bool {
	name, _, _ := strings.Cut(word, "=")
	if long, ok := strings.CutPrefix(name, "--"); ok {
		return c.Flag(long) != nil
	}
	return len(name) == 2 && c.Flags().ShorthandLookup(name[1:]) != nil
}

func checkCommandLine(root *cobra.Command, args []string) error {
	c, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	for _, word := range rest {
		if len(word) > 1 && word[0] == '-' && !hasFlag(c, word) {
			return fmt.Errorf("%s has no flag %s", c.CommandPath(), word)
		}
	}
	return nil
}

func TestCommandLinesAreReal(t *testing.T) {
	all, shell := commands(), map[string]string{}
	for _, c := range all {
		shell["the help of "+c.CommandPath()] = c.Example
	}
	for _, p := range manual(t) {
		shell[p.name] = strings.Join(p.spans(), "\n") + "\n"
		for _, b := range p.blocks {
			if b.language == "sh" || b.language == "console" {
				shell[p.name] += b.text
			}
		}
	}
	checked := 0
	for place, text := range shell {
		for _, args := range commandLines(text) {
			checked++
			if err := checkCommandLine(all[0], args); err != nil {
				t.Errorf("%s: proctor %s: %v", place, strings.Join(args, " "), err)
			}
		}
	}
	if checked < 100 {
		t.Errorf("found only %d command lines", checked)
	}
}

// foreignFlags are those of other programs that a page names by themselves.
var foreignFlags = []string{
	"--api-key", "--token", "--password", // of a user's server
	"--times", "--peers", "--rows", "--scale", // of the bench
	"--epochs", "--max-connections", "--repeat", "--max-concurrency", "--no-cache", // of its peers
}

func TestFlagsAreReal(t *testing.T) {
	all := commands()
	for _, p := range manual(t) {
		for _, s := range p.spans() {
			flag := regexp.MustCompile(`^--[a-z-]+`).FindString(s)
			known := slices.ContainsFunc(all, func(c *cobra.Command) bool { return hasFlag(c, flag) })
			if flag != "" && !known && !slices.Contains(foreignFlags, flag) {
				t.Errorf("%s: no command has the flag %s", p.name, flag)
			}
		}
	}
}

func TestTheCommandLinePageIsComplete(t *testing.T) {
	pages := manual(t)
	spans := pages[slices.IndexFunc(pages, func(p page) bool { return p.name == "docs/cli.md" })].spans()
	need := func(name string) {
		if !slices.ContainsFunc(spans, func(s string) bool { return strings.HasPrefix(s+" ", name+" ") }) {
			t.Errorf("docs/cli.md does not name %s", name)
		}
	}
	for _, c := range commands()[1:] {
		if c.Parent().Name() != "completion" {
			need(strings.TrimPrefix(c.CommandPath(), "proctor "))
			c.Flags().VisitAll(func(f *pflag.Flag) { need("--" + f.Name) })
		}
	}
}
