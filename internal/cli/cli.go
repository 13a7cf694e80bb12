// Package cli is the proctor command.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/store"
)

// An exit is an exit status. A command returns it as an error when it has already
// printed what went wrong.
type exit int

const (
	exitFailed      exit = 1
	exitUsage       exit = 2
	exitUndecided   exit = 3
	exitInterrupted exit = 130
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// An App holds the command's output streams and environment, which a test can replace.
type App struct {
	Stdout, Stderr io.Writer
	Getenv         func(string) string

	storeFlag string
	pool      *provider.Pool
	// db is nil until a command opens the store, and is closed when the command ends.
	db *store.Store
	// delegating says that workers, and not this process, will run the trials.
	delegating bool
}

// Main runs the command in this process's surroundings and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal lets the trials close down. A second ends the process.
	context.AfterFunc(ctx, stop)
	app := &App{Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}
	return app.Run(ctx, os.Args[1:]...)
}

// Run runs one command line and returns its exit status.
func (a *App) Run(ctx context.Context, args ...string) int {
	a.delegating, a.db, a.pool = false, nil, &provider.Pool{}
	defer a.close()
	root := a.Command()
	root.AddCommand(a.pytestCommand())
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	refuseUnknownShells(root)
	refuseUnknownTopics(root)

	err := root.ExecuteContext(ctx)
	status, reported := errors.AsType[exit](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return int(exitInterrupted)
	case !reported:
		a.printError(err)
		return int(exitUsage)
	}
	return int(status)
}

func (a *App) close() {
	a.pool.Close()
	if a.db != nil {
		a.db.Close()
	}
}

// storePassword matches the password in a PostgreSQL URL that an error quotes. That happens
// when the user leaves out --store and the URL is taken for another argument.
var storePassword = regexp.MustCompile(`("postgres(?:ql)?://[^:/@"]*):[^"]*@`)

func (a *App) printError(err error) {
	p := a.printer(a.Stderr)
	text := "proctor: " + strings.TrimSpace(err.Error())
	if problems, ok := errors.AsType[document.Problems](err); ok {
		text = problems.Error() + "\nproctor: " + phrase.Count(len(problems), "mistake") + " to mend"
	}
	for line := range strings.SplitSeq(storePassword.ReplaceAllString(text, "$1@"), "\n") {
		p.Line("%s", strings.ReplaceAll(line, "\t", "  "))
	}
}

const defaultStore = store.DefaultFolder + "/proctor.db"

func (a *App) storePath() string { return cmp.Or(a.storeFlag, a.Getenv("PROCTOR_STORE"), defaultStore) }

func (a *App) openStore(ctx context.Context) (_ *store.Store, err error) {
	a.db, err = store.Open(ctx, a.storePath())
	return a.db, err
}

func (a *App) createStore(ctx context.Context) (_ *store.Store, err error) {
	a.db, err = store.Create(ctx, a.storePath())
	return a.db, err
}

// storeFlags returns the flags that a suggested command needs in order to use the same store.
func (a *App) storeFlags() []string {
	if a.storeFlag == "" {
		return nil
	}
	return []string{"--store", store.Name(a.storeFlag)}
}

func (a *App) isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && a.Getenv("TERM") != "dumb"
}

func (a *App) printer(w io.Writer) terminal.Printer {
	return terminal.Printer{Out: w, Colour: a.isTerminal(w) && a.Getenv("NO_COLOR") == ""}
}

func (a *App) progress() *terminal.Progress {
	return terminal.NewProgress(a.printer(a.Stderr), a.isTerminal(a.Stderr))
}
