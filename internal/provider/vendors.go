package provider

import (
	"net/url"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/internal/provider/gemini"
	"github.com/proctor/proctor/internal/provider/messages"
	"github.com/proctor/proctor/internal/provider/responses"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// A vendor holds the settings that differ between providers.
type vendor struct {
	name     string
	protocol wire.Server
	// alsoChat says that the server takes Chat Completions too.
	alsoChat bool
	// origin and path make the default base URL. Where each customer has an
	// origin of their own, originEnv names the variable that holds it.
	origin, originEnv, path string
	// hosts are the vendor's own hosts. By default, only they are sent the key in keyEnv. An entry that starts with a
	// dot matches subdomains.
	hosts  []string
	keyEnv string
	// keyHeader replaces the protocol's.
	keyHeader string
	// maxTokens gives the output limit by model, and under "" for any other.
	maxTokens map[string]int
}

var vendors = []vendor{
	{
		name: "anthropic", protocol: messages.Protocol{}, keyEnv: "ANTHROPIC_API_KEY",
		origin: "https://api.anthropic.com", path: "/v1", hosts: []string{"api.anthropic.com"},
		maxTokens: map[string]int{"": 32000},
	},
	{
		name: "openai", protocol: responses.Protocol{}, alsoChat: true, keyEnv: "OPENAI_API_KEY",
		origin: "https://api.openai.com", path: "/v1", hosts: []string{"api.openai.com", ".api.openai.com"},
	},
	{
		name: "azure", protocol: responses.Protocol{}, alsoChat: true, keyEnv: "AZURE_OPENAI_API_KEY", keyHeader: "Api-Key",
		originEnv: "AZURE_OPENAI_ENDPOINT", path: "/openai/v1",
		hosts: []string{".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"},
	},
	{
		name: "kimi-coding-plan", protocol: messages.Protocol{}, keyEnv: "KIMI_API_KEY",
		origin: "https://api.kimi.com", path: "/coding/v1", hosts: []string{"api.kimi.com"},
		maxTokens: map[string]int{"": 32768, "k3": 131072},
	},
	{
		name: "minimax-coding-plan", protocol: messages.Protocol{}, keyEnv: "MINIMAX_API_KEY",
		origin: "https://api.minimax.io", path: "/anthropic/v1", hosts: []string{"api.minimax.io", "api.minimaxi.com"},
		maxTokens: map[string]int{"": 32768, "MiniMax-M3": 128000},
	},
	{
		name: "gemini", protocol: gemini.Protocol{}, keyEnv: "GEMINI_API_KEY",
		origin: "https://generativelanguage.googleapis.com", path: "/v1beta", hosts: []string{"generativelanguage.googleapis.com"},
	},
	{
		name: "openrouter", protocol: chat.Protocol{}, keyEnv: "OPENROUTER_API_KEY",
		origin: "https://openrouter.ai", path: "/api/v1", hosts: []string{"openrouter.ai"},
	},
	{name: "ollama", protocol: chat.Protocol{}, origin: "http://localhost:11434", path: "/v1"},
	{name: "messages", protocol: messages.Protocol{}},
	{name: "responses", protocol: responses.Protocol{}},
	{name: "chat", protocol: chat.Protocol{}},
}

// Names lists the providers.
func Names() []string {
	names := make([]string, len(vendors))
	for i, v := range vendors {
		names[i] = v.name
	}
	return names
}

// cachesOnRequest reports whether the model is one of Claude's, which cache a prompt
// only if they are asked to, behind a server that passes that request on.
func (v *vendor) cachesOnRequest(model string) bool {
	_, native := v.protocol.(messages.Protocol)
	return v.name == "anthropic" || (native || v.name == "openrouter") && strings.Contains(model, "claude")
}

func (v *vendor) owns(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	return u.Scheme == "https" && (u.Port() == "" || u.Port() == "443") && slices.ContainsFunc(v.hosts, func(own string) bool {
		return host == own || own[0] == '.' && strings.HasSuffix(host, own)
	})
}

// ProtocolOf infers the protocol of a recorded request from its body and, if known, the items of its reply. A request
// that could be either Chat Completions or Messages is read as Chat Completions.
func ProtocolOf(body value.Object, reply []value.Object) wire.Server {
	hasName := func(tool value.Object) bool { return tool.Has("name") }
	switch {
	case body.Has("contents"):
		return gemini.Protocol{}
	case !body.Has("messages"):
		return responses.Protocol{}
	case body.Has("system"), body.Has("thread"), slices.ContainsFunc(wire.Objects(body.Get("tools")), hasName), len(reply) > 0 && reply[0].List("content") != nil:
		return messages.Protocol{}
	}
	return chat.Protocol{}
}
