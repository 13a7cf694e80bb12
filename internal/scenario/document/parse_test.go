package document

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/proctor/proctor/value"
)

func read(file, text string) string {
	var problems Problems
	root := Parse(file, []byte(text), &problems)
	if err := problems.Err(); err != nil {
		return err.Error()
	}
	return value.JSON(root.Data())
}

func TestYAMLKeepsWhatWasTyped(t *testing.T) {
	for text, want := range map[string]string{
		"[007, 0x1F, 1_000, yes, no, 2026-08-09, 12:30, .inf, '1', !!str 2]": `["007","0x1F","1_000","yes","no","2026-08-09","12:30",".inf","1","2"]`,
		"[12345678901234567890123, 1.10, +5, -.5, 3., 1e3, ~, True]":         `[12345678901234567890123,1.10,5,-0.5,3,1e3,null,true]`,
		"{1: a, on: b}": `{"1":"a","on":"b"}`,
		"a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}": `{"a":{"x":1,"y":1},"b":{"y":2,"z":2},"c":{"x":3,"y":1,"z":2}}`,
		"---\na: 1\n---\n":                      `{"a":1}`,
		"# a\n%YAML 1.2\n---\na: |\n %YAML 1.2": `{"a":"%YAML 1.2"}`,
		"# nothing":                             "null",
	} {
		if got := read("f.yaml", text); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTextThatLooksLikeSomethingElse(t *testing.T) {
	for kind, words := range map[string][]string{
		"true or false": {"yes", "No", "ON", "off"},
		"a number":      {"007", "-01.5", "0x1F", "0o17", "1_000", "12:30", "+4930123456"},
		"a date":        {"2026-08-09", "2026-08-09T10:00:00Z", "2026-08-09 10:00:00.5 +02:00"},
		"":              {"7", "true", "'yes'", "!!str 007", "nobody", "1.2.3", "007a", "2026-08", "task-1"},
	} {
		for _, word := range words {
			n := Parse("f.yaml", []byte("a: "+word), new(Problems)).Get("a")
			if got := n.Lookalike(); got != kind {
				t.Errorf("%s looks like %q, want %q", word, got, kind)
			}
			written, _ := YAML(value.NewObject("a", n.Value))
			if Parse("f.yaml", []byte(written), new(Problems)).Get("a").Lookalike() != "" {
				t.Errorf("%s is written as %s", word, written)
			}
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for file, text := range map[string]string{"f.yaml": "a: |\n  é\nb: 1\n", "f.JSON": "{\"a\": \"é\\n\",\n\n\t\"b\": 1}\n"} {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		saved := []string{text, crlf, strings.ReplaceAll(text, "\n", "\r"), "\ufeff" + crlf}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
			saved = append(saved, wide)
			unmarked := new(Problems)
			if Parse(file, []byte(wide[2:]), unmarked) != nil || !strings.Contains(unmarked.Error(), ":1: this line is not UTF-8") {
				t.Errorf("UTF-16 without its mark gave %v", unmarked)
			}
		}
		for _, content := range saved {
			var problems Problems
			if root := Parse(file, []byte(content), &problems); value.JSON(root.Data()) != `{"a":"é\n","b":1}` || root.Locate("b").Line != 3 {
				t.Errorf("%q gave %s, %v", content, value.JSON(root.Data()), problems)
			}
		}
	}
}

func TestMistakesHaveALineAndACause(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][4]string{
		{"f.yaml", "a: 1\nb: 2\na: 3", "f.yaml:3:", `"a" is repeated (first on line 1)`},
		{"f.json", "{\"a\": 1,\n\"a\": 3}", "f.json:2:", `"a" is repeated (first on line 1)`},
		{"f.yaml", "a:\n\tb: 1", "f.yaml:2:", "indented with a tab"},
		{"f.yaml", "a: 1\nb: {id: ${x.id}}", "f.yaml:2:", "a value with ${...} needs quotes"},
		{"f.yaml", "a: Note: this", "f.yaml:1:", `put text that holds ": " in quotes`},
		{"f.yaml", "a: 1\n---\nb: 2", "f.yaml:3:", "a second YAML document"},
		{"f.yaml", "a: &a [*a]", "f.yaml:1:", "inside the value that it names"},
		{"f.yaml", "a: {<<: 1}", "f.yaml:1:", "only a mapping can be merged"},
		{"f.yaml", "a: {{name}}", "f.yaml:1:", "put it in quotes"},
		{"f.yaml", "a: 1\nb: caf\xe9", "f.yaml:2:", "save the file as UTF-8"},
		{"f.yaml", "key: !hunter22", "f.yaml:1:", `put text that begins with "!" in quotes`},
		{"f.yaml", "key: *hunter22", "f.yaml:1:", `put text that begins with "*" in quotes`},
		{"f.yaml", "a:\u00a01\nb: 2", "f.yaml:1:", "no-break space"},
		{"f.yaml", "a:\n\u00a0\u00a0b: 2", "f.yaml:2:", "no-break space"},
		{"f.yaml", "```yaml\na: 1\n```", "f.yaml:1:", "Markdown fence"},
		{"f.json", "{\n// Why\n}", "f.json:2:", "JSON has no comments"},
		{"f.yaml", bomb, "f.yaml:", "aliases expand to more than"},
		{"f.yaml", strings.Repeat("[", 300) + strings.Repeat("]", 300), "f.yaml:1:", "nested more than 200 deep"},
		{"f.json", strings.Repeat("[", 300), "f.json:1:", "nested more than 200 deep"},
		{"f.json", "{\"a\": 1,\n\"b\": 2,\n}", "f.json:2:", "remove the comma after the last item"},
		{"f.json", "{\"a\":\n[1", "f.json:2:", "ends too early"},
		{"f.json", "{}\n[]", "f.json:2:", "more text follows"},
	} {
		if got := read(c[0], c[1]); !strings.HasPrefix(got, c[2]) || !strings.Contains(got, c[3]) || strings.Contains(got, "hunter22") {
			t.Errorf("%.40q:\n got %s\nwant %s %s", c[1], got, c[2], c[3])
		}
	}
}
