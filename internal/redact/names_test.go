package redact

import (
	"testing"

	"github.com/proctor/proctor/value"
)

func TestAValueIsNamedByTheFieldBesideIt(t *testing.T) {
	for field, want := range map[string]string{"password": Marker("password"), "colour": "orange"} {
		if got := New().object(value.NewObject("field", field, "value", "orange")).Get("value"); got != want {
			t.Errorf("the value of %s became %v, want %s", field, got, want)
		}
	}
}
