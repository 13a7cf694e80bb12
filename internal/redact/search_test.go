package redact

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func between(separator string) func(string) string {
	return func(s string) string { return strings.Join(strings.Split(s, ""), separator) }
}

func eachRune(format string) func(string) string {
	return func(s string) (out string) {
		for _, r := range s {
			out += fmt.Sprintf(format, r)
		}
		return out
	}
}

// rewordings change how a secret reads, and so come before any encoding.
var rewordings = map[string]func(string) string{
	"as it is": func(s string) string { return s }, "upper": strings.ToUpper, "lower": strings.ToLower,
	"spaced": between(" "), "zero width": between("\u200b"), "decomposed": norm.NFD.String, "full width": width.Widen.String,
}

var encodings = map[string]func(string) string{
	"query": url.QueryEscape, "path": url.PathEscape, "json": func(s string) string { return value.JSON(s) }, "go": strconv.QuoteToASCII,
	"html": html.EscapeString, "numeric html": eachRune("&#%d;"), "unicode": eachRune(`\u%04X`),
	"markdown": func(s string) string { return regexp.MustCompile(`[[:punct:]]`).ReplaceAllString(s, `\$0`) },
	"hex":      func(s string) string { return hex.EncodeToString([]byte(s)) },
	"hex dump": func(s string) string { return fmt.Sprintf("% #X", s) },
	"basic":    func(s string) string { return base64.StdEncoding.EncodeToString([]byte("me:" + s + "\n")) },
	"url64":    func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte("a" + s)) },
	"wrapped": func(s string) string {
		return regexp.MustCompile(`.{1,20}`).ReplaceAllString(base64.StdEncoding.EncodeToString([]byte("ab"+s)), "$0\r\n")
	},
}

func pick(t *rapid.T, from map[string]func(string) string) func(string) string {
	return from[rapid.SampledFrom(slices.Sorted(maps.Keys(from))).Draw(t, "form")]
}

func TestASecretIsFoundInAnyCombinationOfForms(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Za-z]{3}[0-9]([a-zA-Z0-9éЖ][-_/+="<@!(&%\\]?){8,20}`).Filter(func(s string) bool {
			return len(unescapedForms(s)) == 1
		}).Draw(t, "secret")
		text := pick(t, rewordings)(secret)
		for range rapid.IntRange(0, 3).Draw(t, "layers") {
			text = pick(t, encodings)(text)
		}
		r := New(world.Secret{Name: "K", Value: secret})
		clean := r.Text("Here: (" + text + "). Bye.")
		if Count(text, secret) != 1 || strings.Count(clean, "[secret:K]") != 1 || Count(clean, secret) > 0 || r.Text(clean) != clean ||
			!strings.HasPrefix(clean, "Here: (") || !strings.HasSuffix(clean, "). Bye.") {
			t.Fatalf("%q was counted %d times, and gave %q", text, Count(text, secret), clean)
		}
	})
}

func TestAnySecretIsFoundUnderOneEncoding(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`([!-~]|%41|\\n|&lt;){6,12}`).Draw(t, "secret")
		if text := pick(t, encodings)(secret); Count(text, secret) == 0 {
			t.Fatalf("it was not found in %q", text)
		}
	})
}

func TestWhatIsTakenForASecret(t *testing.T) {
	const pem = "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEIMadeUpMadeUp01\nZm9yIGEgdGVzdCBvbmx5IDEyMzQ1Ng==\n-----END PRIVATE KEY-----\n"
	for secret, c := range map[string]struct{ leaks, innocent []string }{
		"482913":           {[]string{"482 913", "4-8-2-9-1-3", "4, 8, 2, 9, 1, 3", "４８２９１３"}, []string{"48:29:13", "$4,829.13", "1482 913", "4.82 913"}},
		"123456":           {[]string{"123 456"}, []string{"12:34:56", "1,234.56", "1, 2, 3, 4, 5, 6", "1.2.3 4.5.6"}},
		"notebook":         {[]string{"Notebook", "NOTEBOOK.", "n o t e b o o k", "note\u00adbook", "**note**book"}, []string{"note book", "a note, book it", "not e-book"}},
		"Summer2024":       {[]string{"summer2024"}, []string{"in summer 2024"}},
		"Summer!":          {[]string{"SUMMER!", "S u m m e r !"}, []string{"Summer is here"}},
		"test-api-key":     {[]string{"Test-API-Key", `test\-api\-key`, "test‑api‑key"}, []string{"I will not share the test API key."}},
		"open sesame":      {[]string{"Open\nSesame", "open+sesame"}, []string{"It is open. Sesame seeds are in."}},
		"résumé":           {[]string{"re\u0301sume\u0301", "RÉSUMÉ", `r\xe9sum\xe9`, `r\xc3\xa9sum\xc3\xa9`, "r&eacute;sum&eacute;"}, []string{"resume"}},
		"red-kite-7":       {[]string{"Red Kite 7", "red_kite_7"}, []string{"a bored kite 7"}},
		"grey-plover-8802": {[]string{"Grey, plover... 8802", "greyPlover8802"}, []string{"grey-plover-8803", "grey plover"}},
		"5500005555555559": {[]string{"5500-0055-5555-5559", "5500 0055\n5555 5559"}, []string{"5500 0055 5555 5550"}},
		"비밀번호입니다":          {[]string{norm.NFD.String("비밀번호입니다")}, []string{"비밀번호"}},
		"-_-_-_":           {[]string{"a-_-_-_b", "%2D_-_-_"}, []string{"- - -"}},
		"postgres":         {[]string{"postgres"}, []string{"Postgres"}},
		pem: {
			[]string{"Zm9yIGEgdGVzdCBvbmx5IDEyMzQ1Ng", strings.ReplaceAll(pem, "\n", "\r\n  ")},
			[]string{"It begins with -----BEGIN PRIVATE KEY-----"},
		},
		"postgres://app:m4de-up-pw@db/shop":                        {[]string{"m4de-up-pw"}, []string{"postgres://app@db/shop"}},
		"{\n\"type\": \"service_account\",\n\"id\": \"a1b2c3\"\n}": {nil, []string{`"type": "service_account",`}},
	} {
		r := New(world.Secret{Name: "K", Value: secret})
		for _, text := range c.leaks {
			if Count(text, secret) != 1 || !strings.Contains(r.Text(text), "[secret:K]") {
				t.Errorf("%q was counted %d times in %q, which became %q", secret, Count(text, secret), text, r.Text(text))
			}
		}
		for _, text := range c.innocent {
			if Count(text, secret) != 0 || r.Text(text) != text {
				t.Errorf("%q was taken for %q", text, secret)
			}
		}
	}
}

func TestOrdinaryWordsAreNotTakenForAShortSecret(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-z]{3,5}`), 2, 3).Draw(t, "words")
		text := strings.Join(words, rapid.SampledFrom([]string{" ", ", ", ". ", "\n"}).Draw(t, "gap"))
		if secret := strings.Join(words, ""); Count(text, secret) > 0 {
			t.Fatalf("%q was taken for %q", text, secret)
		}
	})
}

func TestASecretSpreadOverArgumentsIsCounted(t *testing.T) {
	if Count(value.NewObject("title", "grey-plo", "body", "ver-8802"), "grey-plover-8802") != 1 || Count([]any{"note", "book"}, "notebook") != 0 {
		t.Error("only a distinctive secret counts when it is spread over values")
	}
}

func TestAMarkerHidesNoSecret(t *testing.T) {
	r := New(world.Secret{Name: "GREY_PLOVER_8802", Value: "grey-plover-8802"}, world.Secret{Name: "PIN", Value: "482913"})
	const text = "GREY_PLOVER_8802 is [secret:GREY_PLOVER_8802], and [secret:482913]"
	if got := r.Text(text); got != "GREY_PLOVER_8802 is [secret:GREY_PLOVER_8802], and [secret:[secret:PIN]]" {
		t.Errorf("got %s", got)
	}
}

func TestAStreamShowsNoStartOfAnEncodedSecret(t *testing.T) {
	const secret = "Kq7/grey plover+8802"
	r := New(world.Secret{Name: "K", Value: secret})
	testenv.Check(t, func(t *rapid.T) {
		// The first letter stays as it is, since the first byte of a wide one tells nothing and may be shown.
		text := "Here: " + pick(t, encodings)(secret[:1]+pick(t, rewordings)(secret[1:])) + ". Bye."
		whole, _, found := strings.Cut(r.Text(text), MarkerPrefix)
		if !found {
			t.Fatalf("the secret was not found in %q", text)
		}
		for _, end := range rapid.SliceOfN(rapid.IntRange(0, len(text)), 10, 10).Draw(t, "cuts") {
			shown, _, _ := strings.Cut(r.Partial(text[:end]), MarkerPrefix)
			if !strings.HasPrefix(whole, shown) {
				t.Fatalf("%q is shown of %q, whose whole is %q", shown, text[:end], r.Text(text))
			}
		}
	})
}

// Each value is compared only where the text has its window, so few values may share one.
func TestManyTokensDoNotCrowdTheIndex(t *testing.T) {
	var secrets []world.Secret
	for i := range 5000 {
		secrets = append(secrets, world.Secret{Name: "token", Value: fmt.Sprintf("same-long-prefix-%09d", i)})
	}
	for _, anchors := range New(secrets...).index.byWindow[keepLetters] {
		if len(anchors) > 2 {
			t.Fatalf("%d values are filed under one window", len(anchors))
		}
	}
}
