package site

import (
	"fmt"
	"testing"
)

func TestTheSharedIDFollowsThePlaceAndItsReset(t *testing.T) {
	id := func(place, reset, observer string) string {
		s, _ := plainFormat.Read(t.Context(), object(fmt.Sprintf(
			`{"env": {"DB": %q}, "files": {"reset.sh": %q}, "setup": [{"command": ["sh", "reset.sh"]}], "observe": {%q: {"folder": "."}}}`, place, reset, observer)))
		return s.Definition(Tables{}).SharedID
	}
	first := id("/tmp/a.db", "true", "o")
	if first != id("/tmp/a.db", "true", "renamed") {
		t.Error("an observer's name changed it")
	}
	if first == id("/tmp/b.db", "true", "o") || first == id("/tmp/a.db", "false", "o") {
		t.Error("another place or another reset script left it the same")
	}
}
