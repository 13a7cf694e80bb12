// Package mcpserver offers a trial's gate to an outside program over MCP.
package mcpserver

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A desk is what a server's tools are at the moment, and what answers a call.
type desk interface {
	tools(ctx context.Context) ([]world.Tool, error)
	call(ctx context.Context, call agent.Call) (agent.Result, error)
}

// A server is a desk behind the protocol. It keeps nothing for a session, so a
// client may come and go, as Codex does for each turn.
type server struct {
	mcp  *mcp.Server
	desk desk
	// requests counts what clients have asked, and arrived closes with the first.
	requests atomic.Int64
	arrived  chan struct{}

	mu      sync.Mutex
	offered []string
}

// anyTool is the one tool that the SDK knows, and every call is routed to it.
// The SDK would itself refuse a call to a tool that is not listed, and that
// attempt is just what a record must hold.
const anyTool = "any"

type calledName struct{}

func newServer(d desk, instructions string) *server {
	s := &server{desk: d, arrived: make(chan struct{})}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "proctor", Version: "1"}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	s.register()
	s.mcp.AddReceivingMiddleware(s.route)
	return s
}

// register also has the SDK tell each client that the list has changed.
func (s *server) register() {
	s.mcp.AddTool(&mcp.Tool{Name: anyTool, InputSchema: value.NewObject("type", "object")}, s.call)
}

// offer tells the clients if tools are not the ones that were offered last.
func (s *server) offer(tools []world.Tool) {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.offered != nil && !slices.Equal(names, s.offered) {
		s.register()
	}
	s.offered = names
}

func (s *server) count() {
	if s.requests.Add(1) == 1 {
		close(s.arrived)
	}
}

func (s *server) route(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		s.count()
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			ctx = context.WithValue(ctx, calledName{}, call.Params.Name)
			call.Params.Name = anyTool
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.CacheScope = "private"
			if list.Tools, err = s.list(ctx); err != nil {
				return nil, err
			}
		}
		return result, err
	}
}

func (s *server) list(ctx context.Context) ([]*mcp.Tool, error) {
	tools, err := s.desk.tools(ctx)
	listed := make([]*mcp.Tool, len(tools))
	for i, tool := range tools {
		listed[i] = &mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: objectSchema(tool.Schema)}
		if tool.ReadOnly {
			listed[i].Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		}
	}
	return listed, err
}

// objectSchema says at the root what a world may leave unsaid: clients refuse the
// whole list if one schema is not of the type "object".
func objectSchema(text json.RawMessage) value.Object {
	parsed, _ := value.Parse(text)
	schema, _ := parsed.(value.Object)
	return schema.With("type", "object")
}

// call answers a failure as a result and not as a protocol error, so that the
// client's model reads it.
func (s *server) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name, _ := ctx.Value(calledName{}).(string)
	// Raw arguments are JSON already. Absent ones stay nil, which stands for none.
	args, _ := value.Parse(request.Params.Arguments)
	result, err := s.desk.call(ctx, agent.Call{Tool: name, Args: args})
	if err != nil {
		result = agent.Result{Err: world.Refuse(gate.CodeLate, "The trial takes no calls now: %v", err)}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text()}}, IsError: result.Err != nil}, nil
}
