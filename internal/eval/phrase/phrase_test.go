package phrase

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestPhrases(t *testing.T) {
	args := value.NewObject("id", "a", "more", value.NewObject("n", []any{1, nil}))
	for _, c := range [][2]string{
		{Cut("héllo", 5), "héllo"}, {Cut("héllo", 3), "hé…"}, {Cut("héllo", 0), "héllo"},
		{Value(args, 0), `{id: "a", more: {n: [1, null]}}`}, {Value(make([]any, 999), 8), "[null, …"},
		{Call("put", args, 6), `put(id="a", more={n: […)`}, {Call("put", "{oops", 0), `put("{oops")`}, {Call("put", nil, 0), "put()"},
		{Change(world.Change{Op: world.Changed, Path: []string{"files", "a.txt"}, After: "x"}, 0), `files["a.txt"]: null -> "x"`},
		{Change(world.Change{Op: world.Removed, Path: []string{"a", "b"}}, 0), "a.b: removed"},
		{Count(1, "call") + ", " + Count(0, "call"), "1 call, 0 calls"},
		{Some(strings.Split("abcde", ""), ","), "a,b,c,d,e"}, {Some(strings.Split("abcdef", ""), ","), "a,b,c,d,and 2 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
