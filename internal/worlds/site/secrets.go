package site

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// secretsIn returns the credentials that the settings give to a service, an
// observer or a step, whether or not the scenario declares them. Each value has a
// name of its own, by which a replay puts it back. The contents of files and the
// notes on tools are not searched.
func secretsIn(given value.Object) (secrets []world.Secret) {
	for _, found := range redact.InServerSettings(given.Without("files").Without("tools")) {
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
