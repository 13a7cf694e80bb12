package value_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"reflect"
	"regexp"
	"testing"

	"github.com/proctor/proctor/value"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{`{"a": [1.10, -1e9, null, true], "a": "\ud83d\u00e9"}`, "[\"\xff\", {}]", "1 2"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := value.Parse(text)
		if valid := json.Valid(text); valid != (err == nil) {
			t.Fatalf("%q: got %v, and valid is %v", text, err, valid)
		} else if !valid {
			return
		}
		var want any
		dec := json.NewDecoder(bytes.NewReader(text))
		dec.UseNumber()
		if err := dec.Decode(&want); err != nil || !reflect.DeepEqual(value.Plain(got), want) {
			t.Fatalf("%q: got %s, want %v, %v", text, value.JSON(got), want, err)
		}
	})
}

func FuzzNumbers(f *testing.F) {
	f.Add("12345678901234567890123", "1.2345678901234567890123e22")
	f.Add("-9223372036854775808.0", "-0.00e-5")
	number := regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,3})?$`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if !number.MatchString(a) || !number.MatchString(b) {
			return
		}
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		if got := value.CompareNumbers(value.Number(a), value.Number(b)); got != x.Cmp(y) {
			t.Fatalf("%s against %s: %d", a, b, got)
		}
		if i, ok := value.Int(value.Number(a)); ok != (x.IsInt() && x.Num().IsInt64()) || ok && i != x.Num().Int64() {
			t.Fatalf("%s as an integer: %d, %v", a, i, ok)
		}
	})
}
