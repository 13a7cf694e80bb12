package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A pipe is the stdio transport, with calls run in the order that they were sent.
// The SDK runs them side by side, and drops those under way when the input ends,
// so a client that writes its calls and closes would be judged on some of them.
type pipe struct {
	in  io.Reader
	out io.Writer
}

func (p pipe) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := (&mcp.IOTransport{Reader: io.NopCloser(p.in), Writer: keptOpen{p.out}, MaxLineLength: maxRequest}).Connect(ctx)
	return &orderly{Connection: conn, busy: make(chan struct{}, 1), closed: make(chan struct{})}, err
}

// errUnreadable marks input that is not MCP, as against input that has ended.
var errUnreadable = errors.New("its message cannot be read")

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

type orderly struct {
	mcp.Connection
	// busy is full while the request with the id current awaits its answer.
	busy    chan struct{}
	mu      sync.Mutex
	current jsonrpc.ID

	once   sync.Once
	closed chan struct{}
}

func (o *orderly) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := o.Connection.Read(ctx)
	request, _ := message.(*jsonrpc.Request)
	ordered := request != nil && request.IsCall() && request.Method != "ping" && request.Method != "subscriptions/listen"
	if err == nil && !ordered {
		return message, nil
	}
	select {
	case o.busy <- struct{}{}:
	case <-o.closed:
		return nil, io.EOF
	}
	if ordered {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.current = request.ID
	}
	if _, closed := errors.AsType[*fs.PathError](err); err != nil && !closed && !errors.Is(err, io.EOF) {
		if strings.Contains(err.Error(), "maximum line length") { // the SDK does not say what that is
			err = fmt.Errorf("it is longer than %d MiB", maxRequest>>20)
		}
		err = fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return message, err
}

func (o *orderly) Write(ctx context.Context, message jsonrpc.Message) error {
	err := o.Connection.Write(ctx, message)
	o.mu.Lock()
	defer o.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && o.current.IsValid() && response.ID == o.current {
		o.current = jsonrpc.ID{}
		<-o.busy
	}
	return err
}

func (o *orderly) Close() error {
	o.once.Do(func() { close(o.closed) })
	return o.Connection.Close()
}
