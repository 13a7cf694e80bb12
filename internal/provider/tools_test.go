package provider

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/internal/provider/chat"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

func TestSchemasAreMadePortable(t *testing.T) {
	for name, c := range map[string][2]string{
		"a plain one is kept": {
			`{"type":"object","properties":{"n":{"maximum":1.50,"default":{"$ref":"x"}}},"required":["n"],"additionalProperties":false}`,
			`{"type":"object","properties":{"n":{"maximum":1.50,"default":{"$ref":"x"}}},"required":["n"],"additionalProperties":false}`,
		},
		"none": {``, `{"type":"object","properties":{}}`},
		"references": {
			`{"$schema":"x","properties":{"a":{"$ref":"#/$defs/a~1b","description":"Mine."},"b":{"$ref":"#/properties/a"}},"$defs":{"a/b":{"type":"array","description":"Theirs."}}}`,
			`{"properties":{"a":{"type":"array","description":"Mine.","items":{}},"b":{"type":"array","description":"Mine.","items":{}}},"type":"object"}`,
		},
		"a cycle, and one that leads outside": {
			`{"$ref":"#/definitions/n","definitions":{"n":{"type":"object","properties":{"next":{"$ref":"#/definitions/n"},"far":{"$ref":"other.json"}}}}}`,
			`{"type":"object","properties":{"next":{"type":"object"},"far":{}}}`,
		},
		"allOf": {
			`{"allOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"properties":{"b":true},"required":["b","a"]}]}`,
			`{"properties":{"b":true,"a":{"type":"string"}},"required":["b","a"],"type":"object"}`,
		},
		"oneOf": {
			`{"oneOf":[{"properties":{"k":{"const":1},"x":{}},"required":["k","x"]},{"properties":{"k":{"const":2}},"required":["k"]}]}`,
			`{"properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"x":{}},"required":["k"],"description":"The arguments must also fit {\"oneOf\":[{\"properties\":{\"k\":{\"const\":1},\"x\":{}},\"required\":[\"k\",\"x\"]},{\"properties\":{\"k\":{\"const\":2}},\"required\":[\"k\"]}]}.","type":"object"}`,
		},
		"names of arguments": {
			`{"properties":{"ids[]":{},"ids__":{},"$ref":{}},"required":["ids[]"]}`,
			`{"properties":{"ids___2":{},"ids__":{},"_ref":{}},"required":["ids___2"],"type":"object"}`,
		},
	} {
		if s, err := portableSchema([]byte(c[0])); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if s.root.String() != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", name, s.root, c[1])
		}
	}
}

func TestReferencesThatDoubleDoNotFillMemory(t *testing.T) {
	var defs []string
	for i := range 60 {
		defs = append(defs, fmt.Sprintf(`"d%d":{"properties":{"a":{"$ref":"#/$defs/d%d"},"b":{"$ref":"#/$defs/d%[2]d"}}}`, i, i+1))
	}
	s, err := portableSchema([]byte(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(defs, ",") + `}}`))
	if err != nil || len(s.root.String()) > 100_000 || len(s.changes) != 1 {
		t.Errorf("got %v, %d bytes and the changes %q", err, len(s.root.String()), s.changes)
	}
}

func TestEveryNameGetsAPortableOneOfItsOwn(t *testing.T) {
	portable := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	testenv.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(rapid.StringMatching(`(a{63})?[a2_.é -]{0,4}`), rapid.ID).Draw(t, "names")
		mapped, taken := portableNames(names, portableName), map[string]bool{}
		for _, name := range names {
			to := mapped[name]
			if !portable.MatchString(to) || taken[to] || portable.MatchString(name) && to != name {
				t.Fatalf("%q became %q", name, to)
			}
			taken[to] = true
		}
	})
}

func TestAListOfToolsIsEncodedOnce(t *testing.T) {
	var cache toolsets
	get := func(schema string) *toolset {
		set, err := cache.get([]world.Tool{{Name: "a", Schema: []byte(schema)}}, chat.Protocol{})
		if err != nil {
			t.Fatal(err)
		}
		return set
	}
	first, other, again := get(`{"title":"x"}`), get(`{"title":"y"}`), get(`{"title":"x"}`)
	if first != again || first == other {
		t.Errorf("equal lists share an encoding: %v; unequal ones do: %v", first == again, first == other)
	}
}

func TestNoPartOfANameThatProvidersRefuseStaysInTheHistory(t *testing.T) {
	set, err := new(toolsets).get([]world.Tool{{Name: "fs.read"}}, chat.Protocol{})
	if err != nil {
		t.Fatal(err)
	}
	v := Conversation{offered: []*toolset{set}}
	for name, want := range map[string]string{
		"fs.read": "fs_read", "fs_read": "fs_read", "fs_write": "fs_write",
		"pässword-77": "invalid_name", "sk-" + strings.Repeat("k7", 40): "invalid_name",
	} {
		if got := v.nameInHistory(name); got != want {
			t.Errorf("%s is sent back as %s", name, got)
		}
	}
}
