package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/browser"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/web"
)

type viewFlags struct {
	agents    agentFlags
	address   string
	noOpen    bool
	scenarios []string
}

func (a *App) viewCommand() *cobra.Command {
	var f viewFlags
	c := &cobra.Command{
		Use:   "view [RUN|TRIAL]",
		Short: "Open the page: chat in a scenario, explore scenarios, read runs",
		Long: `Serve the page on loopback until Ctrl-C, and print its address, which carries a token.
A chat can have the scripted agent, those of --agent, those of proctor.yaml, and the presets.`,
		Example: `  proctor view
  proctor view last
  proctor view --agent anthropic/claude-sonnet-4-6 --scenarios tests/agent`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.view(c.Context(), f, args) },
	}
	f.agents.addFlags(c)
	c.Flags().Lookup("agent").Usage = "a further agent to chat with, as `SPEC`: PROVIDER/MODEL, or a preset with its model (repeatable)"
	_ = c.Flags().MarkHidden("user") // in a chat, the person is the user
	c.Flags().StringVar(&f.address, "addr", "127.0.0.1:0", "the loopback `HOST:PORT` to serve on; port 0 is any that is free")
	c.Flags().BoolVar(&f.noOpen, "no-open", false, "do not open a browser")
	c.Flags().StringArrayVar(&f.scenarios, "scenarios", nil, "a file or folder `PATH` of scenarios to list beside the built-in ones (default ./"+builtin.DefaultFolder+"; repeatable)")
	return c
}

func (a *App) view(ctx context.Context, f viewFlags, args []string) error {
	config := viewer.Config{
		Page: web.FS, Loader: a.lister, FullLoader: a.loader, Local: []string{builtin.DefaultFolder}, Instant: []string{"control-plane"}, Store: a.storeIfAny,
		StoreFlags: a.storeFlags(),
	}
	if f.scenarios != nil {
		config.Local = nil
	}
	for _, path := range f.scenarios {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--scenarios: %w", err)
		}
		if path == filepath.Base(path) {
			// A bare name might be taken for that of a built-in suite.
			path = "." + string(filepath.Separator) + path
		}
		config.Local = append(config.Local, path)
	}
	route, err := a.viewRoute(ctx, args)
	if err != nil {
		return err
	}
	roster, err := a.roster(f.agents.Choice, func(string) {})
	if err == nil {
		err = config.SetAgents(roster, a.printer(a.Stderr).Line)
	}
	if err != nil {
		return err
	}
	s, err := viewer.Listen(f.address, config)
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	fmt.Fprintln(a.Stdout, s.URL()+route)
	a.printer(a.Stderr).Line("The page is at that address until Ctrl-C.")
	if !f.noOpen && a.isTerminal(a.Stdout) {
		cleanUp, err := browser.Open(s.URL() + route)
		defer cleanUp()
		if err != nil {
			a.printer(a.Stderr).Line("No browser could be opened (%v), so open the address yourself.", err)
		}
	}
	if err := s.Serve(ctx); err != nil {
		return err
	}
	return ctx.Err()
}

func (a *App) storeIfAny(ctx context.Context) (*store.Store, error) {
	if _, err := os.Stat(a.storePath()); errors.Is(err, fs.ErrNotExist) && !store.IsPostgres(a.storePath()) {
		return nil, nil
	}
	return store.Open(ctx, a.storePath())
}

// viewRoute returns the page's route to a run or a trial. It opens the store even
// if none is named, so that one which cannot be read is refused in the terminal.
func (a *App) viewRoute(ctx context.Context, args []string) (string, error) {
	if len(args) == 0 {
		db, err := a.storeIfAny(ctx)
		if db != nil {
			db.Close()
		}
		return "", err
	}
	// The page opens the store anew for each request, so this connection is not kept.
	db, err := store.Open(ctx, a.storePath())
	if err != nil {
		return "", err
	}
	defer db.Close()
	head, _, err := db.Lookup(ctx, args[0])
	if head != nil {
		return "#/runs/" + url.PathEscape(head.ID), nil
	}
	return "#/trials/" + url.PathEscape(args[0]), err
}
