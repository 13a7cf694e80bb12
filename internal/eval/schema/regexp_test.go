package schema

import (
	"testing"

	"github.com/proctor/proctor/value"
)

func TestTextIsRefusedOnlyIfEveryDialectRefusesIt(t *testing.T) {
	for _, c := range []struct{ pattern, allowed, refused string }{
		{`^\w+$`, "Søren", "Søren K"},
		{`^(?P<year>\d{4})$`, "٢٠٣٠", "años"},
		{`^[\w-]+\s\w+\b$`, "Zoë\u2003Noël", "Zoë"},
		{`^\W$`, "é", "e"},
	} {
		s := compiled(t, value.NewObject("pattern", c.pattern).String())
		if list := s.Validate(c.allowed); list != nil {
			t.Errorf("%s refuses %s: %s", c.pattern, c.allowed, Sentence(list))
		}
		if s.Validate(c.refused) == nil {
			t.Errorf("%s allows %s", c.pattern, c.refused)
		}
	}
}
