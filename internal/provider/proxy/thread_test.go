package proxy_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

// inThread is an agent that sends its tools and each message only once, as the Anthropic SDK's tool runner does.
func inThread(ctx context.Context, a *app, message string) (string, error) {
	body := value.NewObject("thread", value.NewObject("type", "create"))
	for _, tool := range a.tools {
		body = body.With("tools", append(body.List("tools"), value.NewObject("name", tool.Name, "input_schema", value.NewObject("type", "object"))))
	}
	for content := any(message); ; {
		body = body.With("model", "own", "max_tokens", 99, "messages", []any{value.NewObject("role", "user", "content", content)})
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, a.proxy.URL()+"/v1/messages", strings.NewReader(body.String()))
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		text, _ := io.ReadAll(response.Body)
		response.Body.Close()
		var reply value.Object
		if err := reply.UnmarshalJSON(text); err != nil {
			return "", err
		}
		var results []any
		for _, block := range reply.List("content") {
			if call := block.(value.Object); call.Text("type") == "tool_use" {
				result := a.run(ctx, agent.Call{Tool: call.Text("name"), Args: call.Get("input")})
				results = append(results, value.NewObject("type", "tool_result", "tool_use_id", call.Text("id"), "content", result.Text()))
			}
		}
		if content = results; results == nil {
			return "Done.", nil
		}
		body = value.NewObject("thread", value.NewObject("type", "continue", "previous_message_id", reply.Text("id")))
	}
}

func TestAThreadKeepsItsToolsAndIsNeverForked(t *testing.T) {
	const text = "access: {deny: remove}\nexpect: [{state: notes, count: 2}]\n"
	program := app{protocol: providertest.Messages, turn: inThread}
	want(t, scripted(t, program, text+`turns: [{user: Go., script: [{call: read, args: {id: a}}, {call: put, args: {id: b}}]}]`), record.Pass, "", "ok ok")

	remove := providertest.Use("remove", `{"id":"a"}`)
	server := providertest.New(t, providertest.Config{Protocol: providertest.Messages, Key: realKey, Thinks: true, AnyClient: true}, providertest.Steps(
		remove, providertest.Use("read", `{"id":"a"}`), remove, providertest.Use("remove", `{"id":"b"}`), providertest.Use("put", `{"id":"b"}`), providertest.Say("Done.")))
	asked, err := model.NewApp(provider.Settings{BaseURL: server.URL, KeyEnv: "KEY"}, func(string) string { return realKey })
	if err != nil {
		t.Fatal(err)
	}
	want(t, toy.Play(t, load(t, program, text), asked), record.Pass, "", "policy_denied ok policy_denied policy_denied ok")
}
