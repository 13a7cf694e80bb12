package schema

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

const parcel = `{"type":"object","required":["to"],"additionalProperties":false,"$defs":{"speed":{"enum":["slow","fast"]}},"properties":{
	"to":{"type":"string","minLength":1,"pattern":"^[a-z]*$"},"grams":{"type":"integer","minimum":0.5,"maximum":2000000},"speed":{"$ref":"#/$defs/speed"},
	"items":{"type":"array","items":{"type":"object","additionalProperties":false,"properties":{"name":{"type":"string"}}}},
	"note":{"anyOf":[{"type":"string"},{"type":"null"}]}}}`

func TestMessages(t *testing.T) {
	s, err := Compile([]byte(parcel))
	if err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		`{"to":"a","grams":3.0,"note":null}`: "",
		`{"too":"a","speed":"warp"}`:         `speed must be one of "slow", "fast"; to is required; too is not a known argument (did you mean "to"?)`,
		`{"to":1,"items":[{"nme":""}]}`:      `items.0.nme is not a known argument (did you mean "name"?); to must be of type string, not number`,
		`{"to":"","grams":0}`:                "grams must be at least 0.5; to must have 1 or more characters",
		`{"to":"it's","grams":7654321}`:      "grams must be at most 2000000; to must match /^[a-z]*$/",
		`{"to":"a","note":1}`:                "note fits none of its forms (note must be of type string, not number; or else note must be of type null, not number)",
		`{"to":"a","grams":1e999999999}`:     "grams is a number out of all range",
	} {
		if got := Sentence(s.Validate(testenv.JSON(t, args))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", args, got, want)
		}
	}
	for pattern, want := range map[string]string{
		`{"grams":{"$gt":1},"to":{"$contains":"a"},"note":null}`: "",
		`{"to":7}`:                 "to must be of type string, not number; put it in quotes",
		`{"to":{"$gt":7}}`:         "to is not a number, so $gt and $lt never fit it",
		`{"speed":"Fast"}`:         `speed must be one of "slow", "fast"`,
		`{"items":[{"names":""}]}`: `items.0.names is not a known argument (did you mean "name"?)`,
	} {
		if got := Sentence(s.Unmatchable(testenv.JSON(t, pattern))); got != want {
			t.Errorf("the pattern %s:\n got %s\nwant %s", pattern, got, want)
		}
	}
}

func TestASchemaCannotReadAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{"type":"object"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	text := []byte(`{"$ref":"file://` + filepath.ToSlash(file) + `"}`)
	if s, err := Compile(text); err != nil || s.Validate("no object") != nil || Check(text) == nil {
		t.Errorf("the reference was followed, or refused (%v)", err)
	}
}
