package gate

import (
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func TestARefusedHostCastsDoubtOnlyOnTextThatNoServiceBearsOut(t *testing.T) {
	refused, served := record.Request{Host: "pay.test", Refused: true}, record.Request{Service: "pay", Status: 200}
	for _, c := range []struct {
		requests []record.Request
		output   any
		want     bool
	}{
		{[]record.Request{refused}, "Forbidden", true},
		{[]record.Request{refused}, value.NewObject("id", 1), false},
		{[]record.Request{served, refused}, "Sent.", false},
		{[]record.Request{{Host: "allowed.test"}}, "Sent.", false},
	} {
		if got := endedInFailure(c.requests, c.output); got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}
