package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents/mcpserver"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/sys/inert"
)

// guestName is the agent's name in the record of a trial that `proctor mcp` served.
const guestName = "mcp"

const mcpTokenEnv = "PROCTOR_MCP_TOKEN"

type mcpFlags struct {
	selection
	addr       string
	time       time.Duration
	stay, json bool
}

func (a *App) mcpCommand() *cobra.Command {
	var f mcpFlags
	c := &cobra.Command{
		Use:   "mcp SCENARIO",
		Short: "Serve one trial to any MCP client, and judge it",
		Long: `Serve one trial of one scenario over MCP. The client reads each turn's message with
the tool ` + mcpserver.MessageTool + `, and answers with ` + mcpserver.ReplyTool + `. The trial is judged and
stored when the client has answered the last turn, or has left.

On stdio the result goes to standard error. With --http, each request must bear the
token in $` + mcpTokenEnv + `, or else one that is made up and printed.`,
		Example: `  proctor mcp scenarios/first.yaml
  proctor mcp scenarios/first.yaml --http 127.0.0.1:8765 --time 30m`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.mcp(c.Context(), c.InOrStdin(), args[0], f) },
	}
	f.addFlags(c)
	c.Flags().StringVar(&f.addr, "http", "", "serve streamable HTTP at `HOST:PORT`, on loopback, in place of stdio")
	c.Flags().BoolVar(&f.stay, "stay", false, "with --http, go on when a session ends, for a client that opens one for each call")
	c.Flags().DurationVar(&f.time, "time", 0, "replace the scenario's time limit, which runs from when the client connects")
	c.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	return c
}

func (a *App) mcp(ctx context.Context, stdin io.Reader, target string, f mcpFlags) error {
	switch {
	case f.time < 0:
		return errors.New("--time cannot be negative")
	case f.stay && f.addr == "":
		return errors.New("--stay needs --http: a client on stdio cannot come back")
	}
	scenarios, err := a.load(ctx, []string{target}, f.selection)
	if err != nil {
		return err
	}
	if len(scenarios) != 1 {
		return fmt.Errorf("%s gives %d scenarios, and a trial needs one; choose it with --only ID", target, len(scenarios))
	}
	s := scenarios[0]
	s.Limits.Time = cmp.Or(f.time, s.Limits.Time)
	db, err := a.createStore(ctx)
	if err != nil {
		return err
	}

	guest, reporter, work := mcpserver.NewGuest(s.System, s.World.Instructions), *a, ctx
	if f.addr != "" {
		if err := a.listen(guest, f); err != nil {
			return err
		}
	} else {
		// A client may disconnect by sending a signal or by closing the pipe. The trial must be stored in both cases.
		broken := make(chan os.Signal, 1)
		signal.Notify(broken, syscall.SIGPIPE)
		defer signal.Stop(broken)
		defer context.AfterFunc(ctx, guest.Leave)()
		reporter.Stdout, work = a.Stderr, context.WithoutCancel(ctx)
		guest.Stdio(stdin, inert.JSON(a.Stdout))
	}
	defer guest.Close(ctx)
	if err := guest.Await(ctx); err != nil {
		return err
	}
	return reporter.play(work, db, run.ForGuest(s, guestName, guest), f.json, nil)
}

func (a *App) listen(guest *mcpserver.Guest, f mcpFlags) error {
	token := strings.TrimSpace(a.Getenv(mcpTokenEnv))
	shown := "$" + mcpTokenEnv
	if token == "" {
		token = mcpserver.NewToken()
		shown = token
	} else if len(token) < 16 {
		return fmt.Errorf("%s is too short: give 16 characters or more", mcpTokenEnv)
	}
	url, err := guest.HTTP(f.addr, token, f.stay)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	a.printer(a.Stderr).Line("Waiting for a client at %s with the header Authorization: Bearer %s", url, shown)
	return nil
}
