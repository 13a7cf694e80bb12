package value_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
)

func TestJSONKeepsDigitsAndOrder(t *testing.T) {
	const text = `{"z":12345678901234567890123,"a":[1.50,-0,1E+2,null,true],"é":{"":"<\"\n>"}}`
	if got := value.JSON(testenv.JSON(t, " "+text+"\n")); got != text {
		t.Errorf("got %s", got)
	}
	if got := value.JSON(testenv.JSON(t, "{\"a\":1,\"b\":\"\xff\",\"a\":2}")); got != "{\"a\":2,\"b\":\"\ufffd\"}" {
		t.Errorf("a repeated key and a bad byte gave %s", got)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		``: "ends too early", `{"a":[1`: "ends too early", `{} {`: "more text follows the JSON value at byte 2",
		`{'a':1}`: "at byte 1", `[1,]`: "at byte 2", strings.Repeat("[", 1<<20): "depth",
	} {
		if _, err := value.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", text, err, want)
		}
	}
}

func TestNumbersCompareByExactValue(t *testing.T) {
	ascending := [][]value.Number{
		{"-1e999999999"}, {"-10", "-1e1"}, {"-9.5"}, {"0", "-0", "0.00", "0e5"}, {"1e-999999999"}, {"0.05", "5E-2"}, {"1", "1.0", "10e-1"},
		{"9007199254740992"}, {"9007199254740993"}, {"1e999999999"},
	}
	for i, row := range ascending {
		for j, other := range ascending {
			for _, a := range row {
				for _, b := range other {
					if got, want := value.CompareNumbers(a, b), max(-1, min(1, i-j)); got != want {
						t.Errorf("CompareNumbers(%s, %s) = %d, want %d", a, b, got, want)
					}
				}
			}
		}
	}
}

func TestInt(t *testing.T) {
	for text, want := range map[string]string{
		"3": "3", "3.0": "3", "-1.2e2": "-120", "0.0": "0", "9223372036854775807": "9223372036854775807",
		"3.5": "", "9223372036854775808": "", "1e999999999": "", `"3"`: "",
	} {
		if i, ok := value.Int(testenv.JSON(t, text)); ok != (want != "") || ok && strconv.FormatInt(i, 10) != want {
			t.Errorf("Int(%s) = %d, %v", text, i, ok)
		}
	}
}

func TestEqual(t *testing.T) {
	for pair, want := range map[string]bool{
		`[{"a":1,"b":[2.0]}, {"b":[2],"a":1}]`: true, `[[], []]`: true,
		`[{"a":null}, {}]`: false, `[{"a":null}, {"b":null}]`: false, `[[1,2], [2,1]]`: false,
		`[1, "1"]`: false, `[[], {}]`: false, `[null, []]`: false, `[false, null]`: false,
	} {
		v := testenv.JSON(t, pair).([]any)
		if value.Equal(v[0], v[1]) != want || value.Equal(v[1], v[0]) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestFromAndMerge(t *testing.T) {
	base := value.NewObject("m", map[string]any{"b": 1, "a": []string{"x"}}, "s", struct{ F float64 }{0.5}, "n", int64(7))
	merged := value.Merge(base, testenv.JSON(t, `{"new":1,"m":{"a":[],"c":2},"s":null}`).(value.Object))
	if got := merged.String(); got != `{"m":{"a":[],"b":1,"c":2},"s":null,"n":7,"new":1}` {
		t.Errorf("merged: %s", got)
	}
	if got := base.String(); got != `{"m":{"a":["x"],"b":1},"s":{"F":0.5},"n":7}` {
		t.Errorf("base: %s", got)
	}
}

// A version is an Object beside a plain model of it.
type version struct {
	object value.Object
	keys   []string
	values map[string]any
}

func (v version) edit(t *rapid.T) version {
	v.keys, v.values = slices.Clone(v.keys), maps.Clone(v.values)
	// Runs of keys take an object across each size at which its form changes.
	first, remove := rapid.IntRange(0, 400).Draw(t, "first"), rapid.IntRange(0, 3).Draw(t, "kind") == 0
	item := value.From(rapid.IntRange(0, 2).Draw(t, "item"))
	for i := range rapid.SampledFrom([]int{1, 1, 2, 23, 25, 140, 300}).Draw(t, "run") {
		key := strconv.Itoa(first + i)
		if remove {
			v.object, v.keys = v.object.Without(key), slices.DeleteFunc(v.keys, func(k string) bool { return k == key })
			delete(v.values, key)
			continue
		}
		if v.values[key] == nil {
			v.keys = append(v.keys, key)
		}
		v.object, v.values[key] = v.object.With(key, item), item
	}
	if rapid.IntRange(0, 4).Draw(t, "reread") == 0 {
		if err := v.object.UnmarshalJSON([]byte(v.object.String())); err != nil {
			t.Fatal(err)
		}
	}
	return v
}

func TestEveryVersionOfAnObjectAgreesWithAMap(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		versions := []version{{values: map[string]any{}}}
		for range rapid.IntRange(1, 8).Draw(t, "edits") {
			from := len(versions) - 1 - rapid.IntRange(0, len(versions)-1).Draw(t, "back")
			versions = append(versions, versions[from].edit(t))
		}
		last := versions[len(versions)-1]
		for _, v := range versions {
			if v.object.Len() != len(v.keys) || !slices.Equal(v.object.Keys(), v.keys) {
				t.Fatalf("keys %v, want %v", v.object.Keys(), v.keys)
			}
			var differing []string
			for i := range 700 {
				key := strconv.Itoa(i)
				if got, has := v.object.Lookup(key); got != v.values[key] || has != (got != nil) {
					t.Fatalf("%s is %v, want %v", key, got, v.values[key])
				}
				if v.values[key] != last.values[key] {
					differing = append(differing, key)
				}
			}
			slices.Sort(differing)
			if got := slices.Sorted(value.DifferingKeys(v.object, last.object)); !slices.Equal(got, differing) {
				t.Fatalf("differences %v, want %v", got, differing)
			}
			if value.Equal(v.object, last.object) != (differing == nil) {
				t.Fatalf("Equal disagrees with the differences %v", differing)
			}
		}
	})
}
