package provider

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/world"
)

// This file reads the settings that may hold a credential. Its errors never quote their values.

// ParseURL reads the address in the named setting.
func ParseURL(setting, text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, fmt.Errorf("%s is not an http:// or https:// address, such as http://localhost:8080/v1", setting)
	case u.User != nil:
		return nil, fmt.Errorf("%s holds a user name or password: put the key in a variable, and name that with --api-key-env or api_key_env", setting)
	}
	return u, nil
}

// VariableName matches the name of a variable. It leaves out long names in mixed case,
// which are likelier to be the key itself, given by mistake.
var VariableName = regexp.MustCompile(`^([A-Z_][A-Z0-9_]*|[a-z_]+|\w{1,16})$`)

// ReadKey returns the key in the named variable, or nothing if the name is "". In errors, who names what needs the key.
func ReadKey(who, name string, getenv func(string) string) (world.Secret, error) {
	if name == "" {
		return world.Secret{}, nil
	}
	key := strings.TrimSpace(getenv(name))
	switch {
	case key == "" && !VariableName.MatchString(name):
		return world.Secret{}, errors.New("--api-key-env or api_key_env takes the name of a variable that is set, not the key itself")
	case key == "":
		return world.Secret{}, fmt.Errorf("%s needs a key, and %s is not set", who, name)
	case strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }):
		return world.Secret{}, fmt.Errorf("%s holds a line break or another character that no key has", name)
	}
	return world.Secret{Name: name, Value: key}, nil
}

var headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")

// SetHeaders checks a user's headers, and sets them.
func SetHeaders(into http.Header, headers map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		text := strings.TrimSpace(headers[name])
		switch {
		case !headerName.MatchString(name):
			name, _, _ = strings.Cut(name, ":")
			return fmt.Errorf("the header name that starts %q has a character that no header's name may have", name)
		case strings.ContainsFunc(text, unicode.IsControl):
			return fmt.Errorf("the header %s holds a line break or another control character", name)
		}
		into.Set(name, text)
	}
	return nil
}

// Credentials returns the credentials found in a map of variables or headers.
func Credentials(values map[string]string) (secrets []world.Secret) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		secrets = append(secrets, redact.InSetting(name, strings.TrimSpace(values[name]))...)
	}
	return secrets
}
