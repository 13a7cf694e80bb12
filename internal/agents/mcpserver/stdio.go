package mcpserver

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

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/value"
)

// A pipe is the stdio transport, changed to run calls in the order that they were sent. The SDK
// runs calls concurrently and drops the unfinished ones when the input ends, so a client that
// writes its calls and closes would be judged on only some of them.
type pipe struct {
	in      io.Reader
	out     io.Writer
	backlog *backlog
}

func (p pipe) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := (&mcp.IOTransport{Reader: io.NopCloser(p.in), Writer: nopCloser{p.out}, MaxLineLength: maxRequest}).Connect(ctx)
	if err != nil {
		return nil, err
	}
	o := &orderedConn{Connection: conn, incoming: make(chan incoming, maxQueued), busy: make(chan struct{}, 1), closed: make(chan struct{})}
	go o.readAhead(ctx, p.backlog)
	return o, nil
}

// maxQueued bounds the messages that are read before their turn.
const maxQueued = 100

// An incoming is the result of one read. Its call stays in the backlog until remove is called.
type incoming struct {
	message jsonrpc.Message
	err     error
	remove  func()
}

// readAhead reads while an earlier request awaits its answer. The last reply is answered
// only after the trial, so the calls behind it would otherwise never be seen.
func (o *orderedConn) readAhead(ctx context.Context, backlog *backlog) {
	for {
		next := incoming{remove: func() {}}
		next.message, next.err = o.Connection.Read(ctx)
		var params value.Object
		if request, ok := next.message.(*jsonrpc.Request); ok && request.Method == "tools/call" && params.UnmarshalJSON(request.Params) == nil {
			next.remove = backlog.add(agent.Call{Tool: params.Text("name"), Args: params.Get("arguments")})
		}
		select {
		case o.incoming <- next:
		case <-o.closed:
			return
		}
		if next.err != nil {
			return
		}
	}
}

// errUnreadable marks input that is not MCP. Input that has merely ended is no error.
var errUnreadable = errors.New("its message cannot be read")

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// An orderedConn passes on one request at a time, and the next only when that one is answered.
type orderedConn struct {
	mcp.Connection
	incoming chan incoming
	// busy is full while the request with the id current awaits its answer.
	busy    chan struct{}
	mu      sync.Mutex
	current jsonrpc.ID

	once   sync.Once
	closed chan struct{}
}

func (o *orderedConn) Read(context.Context) (jsonrpc.Message, error) {
	var next incoming
	select {
	case next = <-o.incoming:
		defer next.remove()
	case <-o.closed:
		return nil, io.EOF
	}
	message, err := next.message, next.err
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

func (o *orderedConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := o.Connection.Write(ctx, message)
	o.mu.Lock()
	defer o.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && o.current.IsValid() && response.ID == o.current {
		o.current = jsonrpc.ID{}
		<-o.busy
	}
	return err
}

func (o *orderedConn) Close() error {
	o.once.Do(func() { close(o.closed) })
	return o.Connection.Close()
}
