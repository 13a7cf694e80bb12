package mcp

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/bundle"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var (
	// credentialName leaves out AUTHOR and KEYBOARD, whose values are data.
	credentialName = regexp.MustCompile(`(?i)token|secret|passw|passphrase|credential|cookie|authorization|keys?(?:$|[_-])|(?:^|[_-])(?:auth|pass|pwd|pat|jwt|session|signature)(?:$|[_-])`)
	plainHeader    = regexp.MustCompile(`(?i)^(?:accept|content-type|user-agent|origin|.*version)$`)
	scheme         = regexp.MustCompile(`(?i)^(?:bearer|basic|token) +`)
	// userInfo reads an address as it was written, even one that cannot be parsed.
	userInfo = regexp.MustCompile(`://([^:/\s]*):(\S*)@`)
	// keyword finds the password in a DSN of keywords, or in the query of a URL.
	keyword = regexp.MustCompile(`(?i)password\s*=\s*(?:'((?:[^'\\]|\\.)*)'|([^\s&;]+))`)
)

// secretsIn returns the credentials that the settings give to a server, an
// observer or a step, whether or not the scenario declares them.
func secretsIn(given value.Object) []world.Secret {
	var f finder
	f.search("", "", given.Without("files").Without("tools"))
	return f
}

type finder []world.Secret

func (f *finder) search(parent, name string, v any) {
	switch v := v.(type) {
	case value.Object:
		for key, item := range v.All() {
			f.search(name, key, item)
		}
	case []any:
		for _, item := range v {
			f.search(parent, name, item)
		}
		if name == "command" {
			f.addAll(bundle.Secrets(v))
		}
	default:
		text := strings.TrimSpace(word(v))
		if (parent == "env" && credentialName.MatchString(name) || parent == "headers" && !plainHeader.MatchString(name)) && !holes.MatchString(text) {
			f.add(name, scheme.ReplaceAllString(text, ""))
		}
		if name != "sql" {
			f.address(text)
		}
	}
}

func (f *finder) address(text string) {
	if m := userInfo.FindStringSubmatch(text); m != nil && m[2] != "" {
		f.password(m[2], m[1]+":"+m[2]+"@")
		if plain, err := url.PathUnescape(m[2]); err == nil {
			f.add("password", plain)
		}
	}
	for _, m := range keyword.FindAllStringSubmatch(text, -1) {
		f.password(m[1]+m[2], m[0])
	}
	f.addAll(bundle.Secrets(holes.ReplaceAllString(text, "1")))
}

// password hides one that is too short to be searched for by hiding its setting.
func (f *finder) password(text, setting string) {
	if len(text) < redact.MinLength {
		text = setting
	}
	f.add("password", text)
}

func (f *finder) addAll(secrets []world.Secret) {
	for _, s := range secrets {
		f.add(s.Name, s.Value)
	}
}

// add gives each value a name of its own, by which a replay puts it back.
func (f *finder) add(name, text string) {
	if len(strings.TrimSpace(text)) < redact.MinLength || slices.ContainsFunc(*f, func(s world.Secret) bool { return s.Value == text }) {
		return
	}
	unique := name
	for n := 2; slices.ContainsFunc(*f, func(s world.Secret) bool { return s.Name == unique }); n++ {
		unique = fmt.Sprint(name, "-", n)
	}
	*f = append(*f, world.Secret{Name: unique, Value: text})
}
