package site

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/repo"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// secretsIn returns the credentials that the settings give to a service, an
// observer or a step, whether or not the scenario declares them. Each value has a
// name of its own, by which a replay puts it back. The contents of files and the
// notes on tools are not searched.
func secretsIn(given value.Object) []world.Secret {
	return withSecrets(nil, redact.InServerSettings(given.Without("files").Without("tools")))
}

func withSecrets(secrets, more []world.Secret) []world.Secret {
	for _, found := range more {
		if slices.ContainsFunc(secrets, func(s world.Secret) bool { return s.Value == found.Value }) {
			continue
		}
		name := found.Name
		for n := 2; slices.ContainsFunc(secrets, func(s world.Secret) bool { return s.Name == name }); n++ {
			name = fmt.Sprint(found.Name, "-", n)
		}
		secrets = append(secrets, world.Secret{Name: name, Value: found.Value})
	}
	return secrets
}

// envLine fits a variable in a .env file. The parsers of such files differ, and give up at a
// line that they do not know, which must not leave the other credentials unredacted.
var envLine = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))`)

// learnEnvFiles adds the credentials that a program may load by itself, from a .env file in
// its folder or in one above it, up to the root of the repository.
func (s *Settings) learnEnvFiles(dir string) {
	for dir := range repo.Upward(dir) {
		for _, name := range []string{".env", ".env.local"} {
			// A password manager may have put a pipe there, and reading that would wait for it.
			if info, err := os.Stat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() {
				continue
			}
			text, _ := os.ReadFile(filepath.Join(dir, name)) // If this fails, the program cannot read the file either.
			for _, line := range envLine.FindAllStringSubmatch(string(text), -1) {
				s.secrets = withSecrets(s.secrets, redact.InSetting(line[1], strings.Join(line[2:], "")))
			}
		}
	}
}
