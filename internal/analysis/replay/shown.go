package replay

import (
	"slices"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/world"
)

// credentials recovers undeclared credentials, which were redacted from the record. An agent
// usually got them from the scenario or from a result, so they appear again in a replay.
type credentials struct {
	// shown has learned the credentials seen so far in the replay. It is nil if the agent sent none.
	shown *redact.Redactor
}

// Notice learns the credentials in something that the agent is told.
func (c *credentials) Notice(told any) {
	if c.shown != nil {
		c.shown = c.shown.LearnFrom(told)
	}
}

// withCredentials returns a call's arguments with each marker replaced by the credential of that name, if
// the replay has seen exactly one.
func (c *credentials) withCredentials(args any) any {
	if c.shown == nil {
		return args
	}
	all, uses := c.shown.Secrets(), map[string]int{}
	for _, s := range all {
		uses[s.Name]++
	}
	only := slices.DeleteFunc(all, func(s world.Secret) bool { return uses[s.Name] > 1 })
	r := restorer{secrets: only, undeclared: true, lost: map[string]bool{}, lostIn: map[string]bool{}}
	return r.value("", args)
}

// hidesAnyValue reports whether a marker is in the field that it is named after, and redaction
// would give any value of that field the same marker, even a wrong password.
func hidesAnyValue(field, marker string) bool {
	return marker == redact.Marker(field) && redact.New().Field(field, "some value") == marker
}
