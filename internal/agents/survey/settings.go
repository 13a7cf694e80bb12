package survey

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/value"
)

// ForProgram returns a scenario for the program that the flag --app, --python or --node names.
// The program runs in the working directory, and the scenario is to be saved at path.
func ForProgram(ctx context.Context, loader *scenario.Loader, flag, program string, variables []string, path string) (Draft, error) {
	settings := value.NewObject(flag, program)
	if flag == "app" {
		command, err := Words(program)
		if err != nil {
			return Draft{}, err
		}
		settings = value.NewObject("command", command)
	}
	folder, err1 := filepath.Abs(filepath.Dir(path))
	working, err2 := filepath.Abs(".")
	dir, err3 := filepath.Rel(folder, working)
	if err := errors.Join(err1, err2, err3); err != nil {
		return Draft{}, err
	}
	if dir != "." {
		settings = settings.With("dir", filepath.ToSlash(dir))
	}
	for _, variable := range variables {
		name, text, ok := strings.Cut(variable, "=")
		if !ok {
			return Draft{}, errors.New("write --env NAME=VALUE")
		}
		settings = settings.With("env", settings.Object("env").With(name, text))
	}
	draft, err := FirstScenario(ctx, loader, path, settings)
	if err != nil {
		err = fmt.Errorf("%w\nThe program has none of your shell's variables but PATH. Give it those that it needs with --env NAME=VALUE", err)
	}
	return draft, err
}

// Words splits a command line as a shell would.
func Words(line string) ([]string, error) {
	// No shell runs the command, so its operators are plain text, as the & of a URL must be.
	words := shellwords.NewParser()
	words.SetExcludeSeparators([]rune(";&|<>()`")...)
	// On Windows a backslash is part of a path, and must not be taken for an escape.
	command, err := words.Parse(filepath.ToSlash(line))
	if err != nil {
		return nil, errors.New("a quote is not closed, or the command ends in a backslash")
	} else if len(command) == 0 {
		return nil, errors.New("give the command that starts the program")
	}
	return command, nil
}
