package agents

import (
	"testing"
)

// Setting a model up sends nothing.
func TestVendorEnvServesOnlyAKeyThatCannotGoAstray(t *testing.T) {
	file, err := ParseConfig(ConfigName, []byte(`
agents:
  usual: {model: anthropic/m}
  keyed: {model: anthropic/m, api_key_env: OTHER}
  tenant: {model: azure/m, base_url: "https://anyones.openai.azure.com"}
  local: {model: chat/m, api_key_env: OTHER, base_url: "http://localhost:8080/v1"}
  local6: {model: chat/m, api_key_env: OTHER, base_url: "http://[::1]:8080/v1"}
  alike: {model: chat/m, api_key_env: OTHER, base_url: "http://127.0.0.1.invalid/localhost"}`))
	if err != nil {
		t.Fatal(err)
	}
	for spec, want := range map[string]bool{"anthropic/m": true, "usual": true, "keyed": false, "tenant": false, "local": false, "local6": false, "alike": false} {
		r := &Roster{File: file, Getenv: func(string) string { return "" }, VendorEnv: func(string) string { return "canary-key" }}
		_, asAgent := r.agent(spec)
		_, _, asMember := r.Member(spec, &Cast{})
		if (asAgent == nil) != want || (asMember == nil) != want {
			t.Errorf("%s: as an agent %v, as a grader %v", spec, asAgent, asMember)
		}
	}
}
