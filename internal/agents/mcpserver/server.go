// Package mcpserver serves a trial's tools over MCP, so that an outside program can act as the
// agent.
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

// A backend lists the tools that are currently offered, and answers calls to them.
type backend interface {
	tools(ctx context.Context) ([]world.Tool, error)
	call(ctx context.Context, call agent.Call) (agent.Result, error)
}

// A server serves a backend over MCP. It keeps no state for a session, so a client may disconnect
// and connect again, as Codex does for each turn.
type server struct {
	mcp     *mcp.Server
	backend backend
	// requests counts the clients' requests, and arrived is closed at the first one.
	requests atomic.Int64
	arrived  chan struct{}

	mu      sync.Mutex
	offered []string
}

// anyTool is the only tool that is registered with the SDK, and every call is routed to it.
// Otherwise the SDK would refuse a call to an unlisted tool, and the record would miss that
// attempt.
const anyTool = "any"

type calledName struct{}

func newServer(d backend, instructions string) *server {
	s := &server{backend: d, arrived: make(chan struct{})}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "proctor", Version: "1"}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	s.register()
	s.mcp.AddReceivingMiddleware(s.route)
	return s
}

// register adds anyTool. Adding it again makes the SDK tell each client that the list of tools has
// changed.
func (s *server) register() {
	s.mcp.AddTool(&mcp.Tool{Name: anyTool, InputSchema: value.NewObject("type", "object")}, s.call)
}

// offer notifies the clients if the list of tools has changed since the last call.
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
	tools, err := s.backend.tools(ctx)
	listed := make([]*mcp.Tool, len(tools))
	for i, tool := range tools {
		listed[i] = &mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: objectSchema(tool.Schema)}
		if tool.ReadOnly {
			listed[i].Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		}
	}
	return listed, err
}

// objectSchema sets the schema's type to "object", which a world may leave out. Clients refuse the
// whole list of tools if one schema lacks it.
func objectSchema(text json.RawMessage) value.Object {
	parsed, _ := value.Parse(text)
	schema, _ := parsed.(value.Object)
	return schema.With("type", "object")
}

// call answers a failure as a result and not as a protocol error, so that the
// client's model reads it.
func (s *server) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name, _ := ctx.Value(calledName{}).(string)
	// The SDK has already checked that the arguments are JSON. If there are none, args is nil.
	args, _ := value.Parse(request.Params.Arguments)
	result, err := s.backend.call(ctx, agent.Call{Tool: name, Args: args})
	if err != nil {
		result = agent.Result{Err: world.Refuse(gate.CodeLate, "The trial takes no calls now: %v", err)}
	}
	content := []mcp.Content{&mcp.TextContent{Text: result.Text()}}
	for _, image := range result.Images {
		content = append(content, &mcp.ImageContent{Data: image.Data, MIMEType: image.MimeType})
	}
	return &mcp.CallToolResult{Content: content, IsError: result.Err != nil}, nil
}
