package replay

import (
	"slices"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/world"
)

// A credentials learns the credentials that nobody declared, which the record lacks. An agent mostly
// had them from the scenario or from a result, and these show them again in a replay.
type credentials struct {
	// shown knows those that the replay has shown so far. It is nil if the agent sent none.
	shown *redact.Redactor
}

// Notice learns the credentials in something that the agent is told.
func (c *credentials) Notice(told any) {
	if c.shown != nil {
		c.shown = c.shown.LearnFrom(told)
	}
}

// refilled returns a call's arguments with each marker replaced by the one credential
// of that name that the replay has shown.
func (c *credentials) refilled(args any) any {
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

// hidesAnyValue reports whether a marker stands in the field that it is named after, and that
// field would have it for any value, such as a wrong password.
func hidesAnyValue(field, marker string) bool {
	return marker == redact.Marker(field) && redact.New().Field(field, "some value") == marker
}
