package bundle

import (
	"strings"
	"testing"
)

func TestCredentialsInsideTextAreBlanked(t *testing.T) {
	for name, text := range map[string]string{
		"env.yaml":   `files: {.env: "MODE=test\nDB_PASSWORD=canary-123\n"}`,
		"json.yaml":  `files: {a.json: '{"user": "ann", "id_token": "canary-123"}'}`,
		"field.yaml": "seed: {aws_secret_access_key: canary-123, next_page_token: page-000002}",
		"shop.star":  "API_KEY = \"canary-123\"\ntools = [tool(f, args = {\"password\": \"string\"})]",
	} {
		if f := Keep(name, []byte(text)); string(f.Text) != strings.ReplaceAll(text, "canary-123", "**********") {
			t.Errorf("%s was kept as %q", name, f.Text)
		}
	}
}
