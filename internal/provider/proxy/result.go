package proxy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider/messages"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// frameworkError matches what frameworks tell a model when a tool has raised an exception or
// its arguments were refused. Chat Completions and Responses have no flag for that.
var frameworkError = regexp.MustCompile(`(?s)^An error occurred while (running the tool|parsing tool arguments)\.|^Error.*Please fix (your mistakes|the error and try again)\.$|\n\nFix the errors and try again\.$|` +
	`^Invalid input for tool \S+: |^Model tried to call unavailable tool '`)

// likeAnError matches what a hand-written loop makes of an exception. A tool may also return
// such a text when it has worked, for example if it reads a log.
var likeAnError = regexp.MustCompile(`^\s*(?:\w*(?:Error|ERROR|error|Exception)(?::| (?:calling|executing|running|while|in) )|Traceback \(most recent call last\))`)

// raisedHeader lists the hashes of the messages that a program's tools have raised. The app world
// has Vercel's AI SDK send it, since that SDK writes such a message just as it writes a result.
const raisedHeader = "Proctor-Raised"

// markExceptions notes on each result what the request's headers show about it.
func (a *Ask) markExceptions(parts []part) {
	hashes := strings.Fields(strings.Join(a.raised, " "))
	_, hasFlag := a.Protocol.(messages.Protocol)
	unmarked := a.raised == nil && !hasFlag && strings.Contains(a.HTTP.UserAgent(), "ai-sdk/")
	for i := range parts {
		if p := &parts[i]; p.Answers != nil {
			p.unmarked = unmarked
			p.raised = len(hashes) > 0 && slices.Contains(hashes, fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.Text))))
		}
	}
}

// ReadResult reads a tool's result from a history, as the proxy does for a program's request.
func ReadResult(result wire.Part) *agent.Result { return (&part{Part: result}).result() }

// result reads a program's answer to a call. An object or a list becomes a value, so
// that scripts and expectations can index it.
func (p *part) result() *agent.Result {
	if p == nil {
		return nil
	}
	output := structured(strings.TrimSpace(p.Text))
	if output == nil {
		output = p.Text
	}
	result := &agent.Result{}
	if !images.Begins(p.Text) {
		// A tool that returns base64 as its text has not given the model a picture.
		images.FromRequest(p.Item, &result.Images)
	}
	fields, _ := output.(value.Object)
	if reason := fields.Get("error"); fields.Len() == 1 && reason != nil && reason != false && reason != "" || p.Failed || p.raised || frameworkError.MatchString(p.Text) {
		result.Err = world.Refuse("tool_error", "%s", p.Text)
	} else {
		result.Output = output
		if text, isText := output.(string); isText {
			result.Unclear = p.unmarked && !json.Valid([]byte(text)) || likeAnError.MatchString(text)
		}
	}
	return result
}

// structured returns the object or list that text spells in JSON or as Python prints it, or nil.
func structured(text string) any {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	if v, err := value.Parse([]byte(text)); err == nil {
		return v
	}
	// Starlark writes its literals as Python does.
	if tree, err := new(syntax.FileOptions).ParseExpr("", text, 0); err == nil {
		if v, ok := literal(tree); ok {
			return v
		}
	}
	return nil
}

func literal(node syntax.Expr) (_ any, ok bool) {
	switch node := node.(type) {
	case *syntax.Ident:
		v, ok := map[string]any{"True": true, "False": false, "None": nil}[node.Name]
		return v, ok
	case *syntax.Literal:
		if node.Token == syntax.STRING {
			return node.Value, true
		}
		v, err := value.Parse([]byte(node.Raw))
		return v, err == nil
	case *syntax.UnaryExpr:
		if number, ok := node.X.(*syntax.Literal); ok && node.Op == syntax.MINUS {
			return literal(&syntax.Literal{Raw: "-" + number.Raw})
		}
	case *syntax.ListExpr:
		list := make([]any, len(node.List))
		for i, item := range node.List {
			if list[i], ok = literal(item); !ok {
				return nil, false
			}
		}
		return list, true
	case *syntax.DictExpr:
		var b value.Builder
		for _, entry := range node.List {
			key, _ := literal(entry.(*syntax.DictEntry).Key)
			name, named := key.(string)
			v, ok := literal(entry.(*syntax.DictEntry).Value)
			if !named || !ok {
				return nil, false
			}
			b.Add(name, v)
		}
		return b.Object(), true
	}
	return nil, false
}
