package provider

import (
	"strings"
	"testing"

	pt "github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// These tests name vendors' addresses, but send nothing to them.

func TestWhereRequestsAndKeysGo(t *testing.T) {
	getenv := func(name string) string {
		if name == "AZURE_OPENAI_ENDPOINT" {
			return "https://mine.openai.azure.com/"
		}
		return "value-of-" + name
	}
	for _, c := range []struct{ provider, base, url, keyEnv string }{
		{"anthropic", "", "https://api.anthropic.com/v1/messages", "ANTHROPIC_API_KEY"},
		{"openai", "", "https://api.openai.com/v1/responses", "OPENAI_API_KEY"},
		{"azure", "", "https://mine.openai.azure.com/openai/v1/responses", "AZURE_OPENAI_API_KEY"},
		{"kimi-coding-plan", "", "https://api.kimi.com/coding/v1/messages", "KIMI_API_KEY"},
		{"minimax-coding-plan", "", "https://api.minimax.io/anthropic/v1/messages", "MINIMAX_API_KEY"},
		{"gemini", "", "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse", "GEMINI_API_KEY"},
		{"openrouter", "", "https://openrouter.ai/api/v1/chat/completions", "OPENROUTER_API_KEY"},
		{"ollama", "", "http://localhost:11434/v1/chat/completions", ""},
		{"minimax-coding-plan", "https://API.minimaxi.com:443/anthropic/", "https://API.minimaxi.com:443/anthropic/v1/messages", "MINIMAX_API_KEY"},
		{"anthropic", "http://api.anthropic.com", "http://api.anthropic.com/v1/messages", ""},
		{"anthropic", "https://api.anthropic.com:8443", "https://api.anthropic.com:8443/v1/messages", ""},
		{"anthropic", "https://api.anthropic.com.example", "https://api.anthropic.com.example/v1/messages", ""},
		{"azure", "https://notopenai.azure.com", "https://notopenai.azure.com/openai/v1/responses", ""},
		{"chat", "https://api.openai.com/v1", "https://api.openai.com/v1/chat/completions", ""},
		{"chat", " http://[::1]:8/a%2Fb/chat/completions?api-version=1#x ", "http://[::1]:8/a%2Fb/chat/completions?api-version=1", ""},
		{"messages", "http://localhost:8/v1//", "http://localhost:8/v1/messages", ""},
	} {
		client, err := New(Settings{Provider: c.provider, Model: "m", BaseURL: c.base}, getenv)
		if err != nil {
			t.Errorf("%v: %v", c, err)
		} else if client.url.String() != c.url || client.keyEnv != c.keyEnv || client.AtVendor() != (c.keyEnv != "") {
			t.Errorf("%v: got %s with the key in %q, at the vendor: %v", c, client.url, client.keyEnv, client.AtVendor())
		}
	}
}

func TestBadSettingsAreNamedAndNoSecretIs(t *testing.T) {
	const local = "http://localhost:8/v1"
	getenv := func(name string) string { return map[string]string{"TWO_LINES": "hunter2\nx", "BLANK": " "}[name] }
	for want, s := range map[string]Settings{
		`unknown provider "antropic": did you mean "anthropic"?`:     {Provider: "antropic", Model: "m"},
		"no model is named: write openai/MODEL":                      {Provider: "openai"},
		"anthropic needs a key, and ANTHROPIC_API_KEY is not set":    {Provider: "anthropic", Model: "m"},
		"chat needs a key, and BLANK is not set":                     {Provider: "chat", Model: "m", BaseURL: local, KeyEnv: "BLANK"},
		"TWO_LINES holds a line break":                               {Provider: "chat", Model: "m", BaseURL: local, KeyEnv: "TWO_LINES"},
		"not the key itself":                                         {Provider: "chat", Model: "m", BaseURL: local, KeyEnv: "sk-hunter2"},
		"chat needs --base-url":                                      {Provider: "chat", Model: "m"},
		"set AZURE_OPENAI_ENDPOINT":                                  {Provider: "azure", Model: "m"},
		"the base URL is not an http:// or https:// address":         {Provider: "chat", Model: "m", BaseURL: "localhost:8/v1?key=hunter2"},
		"the base URL holds a user name or password":                 {Provider: "chat", Model: "m", BaseURL: "http://me:hunter2@localhost"},
		"the output limit is -1":                                     {Provider: "ollama", Model: "m", MaxTokens: -1},
		"the temperature is -1":                                      {Provider: "ollama", Model: "m", Temperature: new(-1.0)},
		"cannot be negative":                                         {Provider: "ollama", Model: "m", Retry: Retry{Idle: -1}},
		`the header name that starts "X-Key" has a character`:        {Provider: "ollama", Model: "m", Headers: map[string]string{"X-Key: hunter2": ""}},
		"the header X-Key holds a line break":                        {Provider: "ollama", Model: "m", Headers: map[string]string{"X-Key": "hunter2\nX: y"}},
		`the extra body fields cannot set "messages", which the con`: {Provider: "ollama", Model: "m", Body: value.NewObject("messages", nil)},
	} {
		if _, err := New(s, getenv); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestACompletionCarriesTheSettings(t *testing.T) {
	for protocol, want := range map[pt.Protocol]string{
		pt.Messages:  `{"model":"m","max_tokens":50,"stream":true,"thinking":{"type":"adaptive"},"output_config":{"effort":"low"},"temperature":0,"seed":7,"system":"Grade.","messages":[{"role":"user","content":"Good?"}]}`,
		pt.Responses: `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"max_output_tokens":50,"reasoning":{"effort":"low"},"temperature":0,"seed":7,"instructions":"Grade.","input":[{"role":"user","content":"Good?"}]}`,
		pt.Chat:      `{"model":"m","stream":true,"max_tokens":50,"reasoning_effort":"low","temperature":0,"seed":7,"messages":[{"role":"system","content":"Grade."},{"role":"user","content":"Good?"}]}`,
		pt.Gemini:    `{"generationConfig":{"maxOutputTokens":50,"temperature":0,"thinkingConfig":{"thinkingLevel":"low"}},"seed":7,"systemInstruction":{"parts":[{"text":"Grade."}]},"contents":[{"role":"user","parts":[{"text":"Good?"}]}]}`,
	} {
		server := pt.New(t, pt.Config{Protocol: protocol}, pt.Sequence(pt.Raw(503, ""), pt.Say("Yes.")))
		client, err := New(Settings{
			Provider: string(protocol), Model: "m", BaseURL: server.URL, Retry: Retry{Backoff: 1},
			MaxTokens: 50, Temperature: new(0.0), Effort: "low",
			Headers: map[string]string{"x-team": "blue"}, Body: value.NewObject("seed", 7, "stream_options", nil),
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var usage record.Usage
		question := client.Question("Grade.", Watch{Spend: usage.Add})
		question.User("Good?")
		reply, err := question.Next(t.Context(), "")
		if err != nil || reply.Text != "Yes." || usage.Requests != 2 || usage.Output != pt.OutputTokens {
			t.Fatalf("%s: got %+v, %v and %+v", protocol, reply, err, usage)
		}
		if sent := server.Requests()[1]; sent.Body.String() != want || sent.Header.Get("X-Team") != "blue" || sent.Header.Get("User-Agent") != "proctor" {
			t.Errorf("%s sent %v\n got %s\nwant %s", protocol, sent.Header, sent.Body, want)
		}
	}
}
