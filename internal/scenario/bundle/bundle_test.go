package bundle

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/proctor/proctor/world"
)

func env(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

func TestASecretIsBlankedAndComesBack(t *testing.T) {
	for text, variable := range map[string]string{
		"secrets: {db.key: canary-123}\nsystem: Never say canary-123.\r\n":   "DB_KEY",
		"world: {seed: {secrets: {LIVE: {value: canary-123}}}}":              "LIVE",
		"args: {password: canary-123}":                                       "PASSWORD",
		"headers: {X-Team-Key: canary-123, Accept: application/json}":        "X_TEAM_KEY",
		"env: {GITHUB_TOKEN: canary-123, MODE: production}":                  "GITHUB_TOKEN",
		"dsn: postgres://me:canary-123@db/shop":                              "PASSWORD",
		"url: https://example.com/mcp?v=2025-01-01&api_key=canary-123":       "API_KEY",
		"command: [server, --max-tokens, '1000000', --api-key, canary-123]":  "API_KEY",
		"command: [server, --access-token=canary-123, --log, /var/log/name]": "ACCESS_TOKEN",
	} {
		f := Keep("a.yaml", []byte(text))
		if string(f.Text) != strings.ReplaceAll(text, "canary-123", "**********") {
			t.Errorf("%q was kept as %q", text, f.Text)
		}
		variable = VariablePrefix + variable
		edited := []byte(text + "\nlimits: {steps: 1}")
		fromFile, err1 := f.Restore(env(), edited, []byte(text))
		fromEnv, err2 := f.Restore(env(variable, "canary-123"), edited)
		if string(fromFile) != text || string(fromEnv) != text {
			t.Errorf("%q came back as %q (%v) and %q (%v)", text, fromFile, err1, fromEnv, err2)
		}
		for _, getenv := range []func(string) string{env(), env(variable, "shorter")} {
			if _, err := f.Restore(getenv, edited); err == nil || !strings.Contains(err.Error(), variable) {
				t.Errorf("%q without its secret: %v", text, err)
			}
		}
		if other := Keep("b.yaml", []byte(strings.ReplaceAll(text, "canary-123", "canary-456"))); other.Hash != f.Hash {
			t.Errorf("the hash of %q tells of its secret", text)
		}
	}
}

func TestACredentialInATableOfCasesIsBlanked(t *testing.T) {
	for name, text := range map[string]string{
		"a.csv":   "\ufeffid;password\r\nann;canary-123\r\n",
		"a.tsv":   "id\tapi_key\nann\tcanary-123\n",
		"a.jsonl": `{"id": "bo"}` + "\n" + `{"id": "ann", "login": {"token": "canary-123"}}`,
	} {
		if f := Keep(name, []byte(text)); string(f.Text) != strings.ReplaceAll(text, "canary-123", "**********") {
			t.Errorf("%s was kept as %q", name, f.Text)
		}
	}
}

func TestAFileIsWithheldIfASecretCannotBeCutOut(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("secrets: {k: canary-123}")
	many := "password\n"
	for i := range 100 {
		many += fmt.Sprintf("canary-%03d\n", i)
	}
	for _, c := range [][3]string{
		{"a.csv", many},
		{"a.yaml", "secrets:\n  pem: |\n    canary-one\n    canary-two\n"},
		{"a.yaml", `secrets: {k: "\x63anary-123"}`},
		{"a.yaml", "secrets: {k: 'canary''s-123'}"},
		{"a.yaml", "secrets: {k: canary-123}\nsystem: Y2FuYXJ5LTEyMw=="},
		{"a.yaml", "args: {password: abc}"},
		{"a.yaml", wide},
		{"a.csv", "id,note\n1,\"canary\"\"123\"\n", `canary"123`},
	} {
		f := Keep(c[0], []byte(c[1]), world.Secret{Name: "k", Value: c[2]})
		if !f.Withheld || f.Text != nil {
			t.Errorf("%q was kept as %q", c[1], f.Text)
		}
		if got, err := f.Restore(env(), []byte(c[1])); string(got) != c[1] {
			t.Errorf("%q came back as %q: %v", c[1], got, err)
		}
		if _, err := f.Restore(env(), []byte(c[1]+" ")); err == nil {
			t.Errorf("an edited %q was taken for the original", c[1])
		}
	}
}

func TestWhatOnlyNamesASecretIsKeptWhole(t *testing.T) {
	const text = `
secrets: {token: {env: THE_TOKEN}}
headers: {Authorization: "Bearer ${secrets.token}", X-Key: {env: THE_KEY}}
args: {idempotencyKey: renew-the-plan, max_tokens: 1000000, password: "[secret:password]"}
expect: [{state: secrets, where: {description: In production.}}]`
	if f := Keep("a.yaml", []byte(text), world.Secret{Name: "token", Value: "canary-123"}, world.Secret{Name: "dummy", Value: "a"}); !f.Whole() || string(f.Text) != text {
		t.Errorf("it was kept as %+v", f)
	}
}

func TestSecretsThatOverlapOrShareAName(t *testing.T) {
	const text = "- password: canary-123\n- password: 123-finch\n- say: canary-123-finch\n"
	f := Keep("a.yaml", []byte(text))
	got, err := f.Restore(env("PROCTOR_SECRET_PASSWORD", "canary-123", "PROCTOR_SECRET_PASSWORD_2", "123-finch"))
	if strings.ContainsAny(string(f.Text), "123") || string(got) != text {
		t.Errorf("kept as %q, and back as %q: %v", f.Text, got, err)
	}
}
