package match

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, v    string
		subset, exact bool
	}{
		{`{"a":{"b":1}}`, `{"a":{"b":1.0}}`, true, true},
		{`{"a":{"b":1}}`, `{"a":{"b":1,"c":2}}`, true, false},
		{`[{"a":1}]`, `[{"a":1,"b":2}]`, true, false},
		{`[1]`, `[1,2]`, false, false},
		{`[1,2]`, `[2,1]`, false, false},
		{`{"a":null}`, `{}`, false, false},
		{`{}`, `"text"`, false, false},
		{`1`, `"1"`, false, false},
		{`{"$gt":1,"$lt":3}`, `2`, true, true},
		{`{"$gt":1,"$lt":3}`, `3`, false, false},
		{`{"$gt":1}`, `1.0`, false, false},
		{`{"$gt":1}`, `"2"`, false, false},
		{`{"$gt":9007199254740992}`, `9007199254740993`, true, true},
		{`{"$ref":"x"}`, `{"$ref":"x"}`, true, true},
		{`{"$contains":"ppl"}`, `"apple"`, true, true},
		{`{"$contains":"App"}`, `"apple"`, false, false},
		{`{"$contains":["le","ap"]}`, `"apple"`, true, true},
		{`{"$contains":["le","x"]}`, `"apple"`, false, false},
		{`{"$contains":"ppl"}`, `["apple"]`, false, false},
		{`{"$contains":{"$contains":"ppl"}}`, `["apple"]`, true, true},
		{`{"$contains":[3,1]}`, `[1,2,3]`, true, true},
		{`{"$contains":"k"}`, `{"k":1}`, true, true},
		{`{"$contains":"ppl"}`, `{"k":["apple"]}`, true, true},
		{`{"$contains":{"a":1}}`, `{"k":{"a":1,"b":2}}`, true, true},
		{`{"$contains":"null"}`, `null`, false, false},
		{`{"$matches":"p+l"}`, `{"k":["apple"]}`, true, true},
		{`{"$matches":"^p"}`, `"apple"`, false, false},
		{`{"$matches":"^4\\d$"}`, `42`, true, true},
	} {
		pattern, v := testenv.JSON(t, c.pattern), testenv.JSON(t, c.v)
		if subset, exact := Subset(pattern, v), Exact(pattern, v); subset != c.subset || exact != c.exact {
			t.Errorf("%s on %s: subset %v, exact %v", c.pattern, c.v, subset, exact)
		}
	}
}

func TestValidateFindsMisusedOperators(t *testing.T) {
	for pattern, want := range map[string]string{
		`{"a":[{"$gt":"1"}]}`:      "a.0.$gt: $gt needs a number",
		`{"$gte":1}`:               `$gte: unknown operator "$gte"; did you mean "$gt"?`,
		`{"$matches":"(?=a)"}`:     "$matches: $matches is not an RE2 expression: invalid or unsupported Perl syntax: `(?=`",
		`{"$contains":""}`:         "$contains: $contains is empty, so it would check nothing",
		`{"$contains":["a",""]}`:   "$contains: $contains is empty, so it would check nothing",
		`{"$ref":1,"a":{"$lt":2}}`: "",
	} {
		got := ""
		Validate(testenv.JSON(t, pattern), func(path []string, message string) { got += strings.Join(path, ".") + ": " + message })
		if got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestPathsLeadToTheirPlaces(t *testing.T) {
	root := testenv.JSON(t, `{"f":{"a.b":{"t":1},"*":{"t":2},"my file":{"l":[5,6]}}}`)
	for text, want := range map[string]string{
		`f["a.b"].t`: `f["a.b"].t`, `f.'a.b'.t`: `f["a.b"].t`, `f["*"].t`: `f["*"].t`, `f.my file.l[1]`: "f.my file.l.1",
		`f.*.t`: `f["a.b"].t f["*"].t f.my file.t?`, `f.x.y.z`: "f.x?", `f[*].l.*`: `f["a.b"].l? f["*"].l? f.my file.l.0 f.my file.l.1`,
		``: "bad", `f.`: "bad", `f..t`: "bad", `f["a`: "bad", `f["a"]t`: "bad", `.f`: "bad",
	} {
		got := []string{"bad"}
		if path, err := ParsePath(text); err == nil {
			got = nil
			for _, p := range path.Find(root) {
				got = append(got, Format(p.Keys)+map[bool]string{false: "?"}[p.Found])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", text, got, want)
		}
	}
}

func TestAFormattedPathReadsBack(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("a.*[]\"'\\ \n\u00a0é")), 0, 3, -1), 1, 3).Draw(t, "keys")
		path, err := ParsePath(Format(keys))
		if err != nil || !slices.EqualFunc(path, keys, func(s Segment, key string) bool { return s == Segment{Key: key} }) {
			t.Fatalf("%s gave %#v, %v", Format(keys), path, err)
		}
	})
}
