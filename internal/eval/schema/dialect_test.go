package schema

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

func compiled(t *testing.T, text string) *Schema {
	t.Helper()
	s, err := Compile([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

// Each case is a schema, a value that it allows, and one that it must still refuse.
func TestSchemasAsServersWriteThem(t *testing.T) {
	slow := `"` + strings.Repeat("a", 60) + `!"`
	for _, c := range [][3]string{
		{`{"type":"string","pattern":"^(?!\\.)(?!.*\\.\\.)[\\w.]+$"}`, `"a.b"`, `"a..b"`},
		{`{"pattern":"^(?<q>['\"]).*\\k<q>$"}`, `"'a'"`, `"'a"`},
		{`{"pattern":"^(?=.)\\p{Script=Greek}+\\u{21}$"}`, `"αβ!"`, `"ab!"`},
		{`{"pattern":"^(?!x)[a-z]\\_\\u0041$"}`, `"a_A"`, `"x_A"`},
		{`{"pattern":"\\A(?P<n>(?!0)\\d+)\\Z"}`, `"12"`, `"012"`},
		{`{"pattern":"(?i)^[[:alpha:]]+$"}`, `"Ab"`, `"A1"`},
		{`{"type":"string","pattern":"(unclosed"}`, `"a"`, `1`},
		{`{"pattern":"^(a+)+$"}`, `"aa"`, slow},
		{`{"prefixItems":[{"pattern":"^(?=a)(a|a?)+\\1$"},{"type":"number"}]}`, `[` + slow + `,1]`, `[` + slow + `,"1"]`},
		{`{"minimum":0,"exclusiveMinimum":true,"maximum":5,"exclusiveMaximum":false}`, `5`, `0`},
		{`{"$schema":"http://json-schema.org/draft-04/schema#","exclusiveMaximum":5}`, `4`, `5`},
		{`{"$schema":"https://example.test/own-dialect","type":"string"}`, `"a"`, `1`},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","type":"string","format":"date-time"}`, `"2030-01-01 10:00"`, `1`},
		{`{"$schema":"http://json-schema.org/draft-06/schema#","$ref":"#/definitions/n","maximum":1,"definitions":{"n":{"type":"number"}}}`, `2`, `"2"`},
		{`{"type":"string","enum":["a"],"nullable":true}`, `null`, `"b"`},
		{`{"properties":{"a":{"type":"string","required":true},"nullable":{"type":"number"}}}`, `{"a":"x"}`, `{"a":1}`},
		{`{"items":[{"type":"string"}],"additionalItems":false}`, `["a"]`, `["a",1]`},
		{`{"dependencies":{"a":["b"]}}`, `{"a":1,"b":1}`, `{"a":1}`},
		{`{"type":"OBJECT","required":["a","a"],"properties":{"a":{"type":"any","minLength":"3"},"b":"string","c":null},"description":null}`, `{"a":1,"b":2}`, `{}`},
		{`{"type":"array","items":{"$ref":"#/components/schemas/Gone"}}`, `[1]`, `1`},
		{`{"type":"array","items":{"$ref":"https://example.test/item.json"}}`, `[1]`, `1`},
		{`{"type":"array","items":{"$ref":"#"}}`, `[[[]]]`, `[[1]]`},
		{`{"type":"array","anyOf":[{"$ref":"#"}]}`, `[]`, `1`},
		{`{"items":{"$ref":"#n"},"$defs":{"x":{"$anchor":"n","type":"number"}}}`, `[1]`, `["1"]`},
		{`{"items":{"$id":"inner","$ref":"#/$defs/x","$defs":{"x":{"type":"number"}}},"$defs":{"x":{"type":"string"}}}`, `[1]`, `["1"]`},
		{`{"type":"string","not":{"$ref":"#/gone"}}`, `"a"`, `1`},
		{`{"oneOf":[{"type":"string","format":"ipv4"},{"type":"string","format":"ipv6"}]}`, `"::1"`, `1`},
		{`{"format":"date","not":{"const":"never"}}`, `"a"`, `"never"`},
		{`{"oneOf":[{"type":"number"},{"type":"integer"}]}`, `1.5`, `1`},
		{`{"type":"object","patternProperties":{"(":{}},"additionalProperties":false}`, `{"a":1}`, `1`},
	} {
		s := compiled(t, c[0])
		if list := s.Validate(testenv.JSON(t, c[1])); list != nil {
			t.Errorf("%s refuses %s: %s", c[0], c[1], Sentence(list))
		}
		if s.Validate(testenv.JSON(t, c[2])) == nil {
			t.Errorf("%s allows %s", c[0], c[2])
		}
	}
}

func TestCheckHoldsASchemaToTheStandard(t *testing.T) {
	for text, valid := range map[string]bool{`{"pattern":"^(?!-)"}`: true, `{"type":"strng"}`: false, `{"$ref":"#/gone"}`: false, `{"pattern":"("}`: false} {
		if err := Check([]byte(text)); (err == nil) != valid {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

// order has the shapes that pydantic and zod write.
const order = `{"type":"object","$defs":{
	"Address":{"type":"object","properties":{"city":{"type":"string"},"floor":{"type":"integer","minimum":0,"exclusiveMinimum":true}}},
	"Card":{"type":"object","properties":{"kind":{"const":"card"},"last4":{"type":"string"}}},
	"Bank":{"type":"object","properties":{"kind":{"const":"bank"},"iban":{"type":"string"}}}},
	"allOf":[{"properties":{"rush":{"type":"boolean","nullable":true}}}],
	"properties":{
	"cents":{"anyOf":[{"type":"integer"},{"type":"null"}],"default":null},
	"to":{"anyOf":[{"$ref":"#/$defs/Address"},{"type":"null"}]},
	"from":{"allOf":[{"$ref":"#/properties/to/anyOf/0"}]},
	"pay":{"oneOf":[{"$ref":"#/$defs/Card"},{"$ref":"#/$defs/Bank"}]},
	"size":{"anyOf":[{"type":"string","const":"S"},{"type":"string","const":"L"}]},
	"stops":{"type":"array","items":{"$ref":"#/$defs/Address"}},
	"counts":{"type":"object","additionalProperties":{"type":"integer"}},
	"extra":{"type":"object","properties":{"colour":{}},"additionalProperties":true},
	"free":{"type":"object","properties":{}},"unknown":{"$ref":"#/gone"}}}`

func TestPatternsThatCannotFit(t *testing.T) {
	s := compiled(t, order)
	for pattern, want := range map[string]string{
		`{"cents":null,"rush":null,"to":{"floor":2.0},"pay":{"iban":"x"},"size":"L","stops":{"$contains":[{"city":"a"}]}}`: "",
		`{"counts":{"any":1},"extra":{"weight":1},"free":{"any":1},"unknown":{"any":1},"cents":{"$gt":1}}`:                 "",

		`{"cent":1}`:                           `cent is not a known argument (did you mean "cents"?)`,
		`{"cents":"5"}`:                        "cents must be of type null or integer, not string; write a number in plain digits, with no quotes and no leading zero",
		`{"cents":1.5}`:                        "cents must be of type null or integer, not number",
		`{"rush":"yes"}`:                       "rush must be of type null or boolean, not string; write true or false, with no quotes",
		`{"rush":{"$contains":"t"}}`:           "rush is of type null or boolean, so $contains and $matches never fit it",
		`{"to":{"cty":"a"}}`:                   `to.cty is not a known argument (did you mean "city"?)`,
		`{"from":{"city":7}}`:                  "from.city must be of type string, not number; put it in quotes",
		`{"to":{"city":{"$lt":7}}}`:            "to.city is not a number, so $gt and $lt never fit it",
		`{"pay":{"kind":"bank","ibn":"x"}}`:    `pay.ibn is not a known argument (did you mean "iban"?)`,
		`{"size":"M"}`:                         `size must be one of "S", "L"`,
		`{"stops":{"$contains":{"citty":""}}}`: `stops.$contains.citty is not a known argument (did you mean "city"?)`,
		`{"counts":{"any":true}}`:              "counts.any must be of type integer, not boolean",
		`{"extra":{"color":1}}`:                `extra.color is not a known argument (did you mean "colour"?)`,
	} {
		if got := Sentence(s.Unmatchable(testenv.JSON(t, pattern))); got != want {
			t.Errorf("the pattern %s:\n got %s\nwant %s", pattern, got, want)
		}
	}
}
