package wire

import (
	"testing"

	"github.com/proctor/proctor/value"
)

func TestOnlyTheRepeatedStartOfAChunkIsLeftUnread(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{`{"id":"a","choices":[{}]}`, `{"id":"a","choices":[{"n":2}],"error":"x"}`, `{"choices":[{"n":2}],"error":"x"}`},
		{`{"id":"a","choices":[{}]}`, `{"id":"a","error":"x","choices":[{}]}`, `{"id":"a","error":"x","choices":[{}]}`},
		{`{"id":"a","choices":[{}]}`, `{"id":"b","choices":[{}]}`, `{"id":"b","choices":[{}]}`},
		{`{"x":{"a":1,"choices":[{}]}}`, `{"x":{"a":1,"choices":[{"n":2}]}}`, `{"x":{"a":1,"choices":[{"n":2}]}}`},
	} {
		var p headParser
		_, _ = p.parse([]byte(c.first), true)
		if got, err := p.parse([]byte(c.second), false); err != nil || value.JSON(got) != c.want {
			t.Errorf("after %s, %s is read as %s (%v)", c.first, c.second, value.JSON(got), err)
		}
	}
}
