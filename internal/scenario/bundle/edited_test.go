package bundle

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestAnEditedFileSuppliesOnlyTheSecretsThatAreCertain(t *testing.T) {
	const two = "a: {password: canary-123}\nb: {password: canary-456}\n"
	for _, c := range []struct{ stored, edited, want string }{
		{"secrets: {k: canary-123}", "title: New\nsecrets:\n  k: canary-123", "canary-123"},
		{"secrets: {k: canary-123}", "secrets: {k: canary-1234}", ""},
		{"secrets: {k: canary-123}", "secrets: {j: canary-123}", ""},
		{two, "c: {password: canary-789}\n" + two, "canary-123 canary-456"},
		{"- password: canary-123\n- password: canary-456\n", "- password: canary-456\n", ""},
		{"url: https://a.test\npassword: canary-123", "url: https://b.test\npassword: canary-456", ""},
	} {
		found := Keep("a.yaml", []byte(c.stored)).SecretsIn([]byte(c.edited))
		var got []string
		for _, name := range slices.Sorted(maps.Keys(found)) {
			got = append(got, found[name])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q, edited to %q, gives %q", c.stored, c.edited, got)
		}
	}
}
