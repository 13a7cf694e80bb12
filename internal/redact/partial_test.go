package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

func TestPartialHoldsBackWhatMayBecomeASecret(t *testing.T) {
	r := New(world.Secret{Name: "key", Value: "sk-12345678"})
	for text, want := range map[string]string{
		"It is sk-1234":           "It is ",
		"It is sk-12345678.":      "It is [secret:key].",
		"It is sk-1239.":          "It is sk-1239.",
		`{"password": "hunter2, `: `{"password": "[secret:password]`,
	} {
		if got := r.Partial(text); got != want {
			t.Errorf("Partial(%q) = %q, want %q", text, got, want)
		}
	}
}

// The alphabet is small so that secrets overlap each other and themselves.
func TestPartialShowsNothingThatTheWholeTextHides(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[xy]{6,8}`)
		one, two := secret.Draw(t, "one"), secret.Draw(t, "two")
		r := New(world.Secret{Name: "a", Value: one}, world.Secret{Name: "b", Value: two})
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{one, two, one[3:], two[:4], "x", "y", " "})).Draw(t, "pieces"), "")
		for end := range len(text) + 1 {
			if got := r.Partial(text[:end]); !strings.HasPrefix(r.Text(text), got) {
				t.Fatalf("%q is shown of %q, whose whole is %q", got, text[:end], r.Text(text))
			}
		}
	})
}

// However a stream is cut, no part shows a secret, or anything that the whole hides.
func FuzzPartial(f *testing.F) {
	f.Add("It is sk-12345678, or sk-1234.", "sk-12345678")
	f.Add(`{"note": "a\"b c+d/e", "api_key": "hunter22"} a%22b+c%2Bd%2Fe`, `a"b c+d/e`)
	f.Fuzz(func(t *testing.T, text, secret string) {
		// A secret that a marker spells out cannot be told from one.
		markers := Marker("k") + Marker("api_key") + Marker("password")
		if len(text) > 300 || len(strings.TrimSpace(secret)) < MinLength || strings.ContainsAny(secret, "[]") || strings.Contains(text, "[secret") || strings.Contains(markers, secret) {
			return
		}
		r := New(world.Secret{Name: "k", Value: secret})
		text += secret + text
		for end := range len(text) + 1 {
			if got := r.Partial(text[:end]); strings.Contains(got, secret) {
				t.Fatalf("%q is shown of %q", got, text[:end])
			} else if !strings.Contains(got, MarkerPrefix) && !strings.HasPrefix(r.Text(text), got) {
				t.Fatalf("%q is shown of %q, whose whole is %q", got, text[:end], r.Text(text))
			}
		}
	})
}
