package mcp

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/value"
)

func TestMistakesAreRefusedWithTheirLine(t *testing.T) {
	for setting, want := range map[string]string{
		`files: {../x: a}`:                                   "is not inside the scratch folder",
		`files: {a/../../x: a}`:                              "is not inside the scratch folder",
		`files: {'..\x': a}`:                                 "is not inside the scratch folder",
		`files: {/x: a}`:                                     "is not inside the scratch folder",
		`files: {'C:\x': a}`:                                 "is not inside the scratch folder",
		`files: {"${scratch}/../x": a}`:                      "is not inside the scratch folder",
		`files: {a: x, ./a: y}`:                              "are the same file",
		`files: {a: x, a/b: y}`:                              "is a file, so it cannot hold",
		`files: {a: {from: nowhere.txt}}`:                    "nowhere.txt",
		`obsreve: {}`:                                        `"observe"`,
		`observe: {a: {}}`:                                   "needs one of folder, sql, command, url",
		`observe: {a: {folder: ., key: id}}`:                 "key does not go with folder",
		`observe: {a: {folder: ., exclude: "["}}`:            "is no pattern",
		`observe: {a: {sql: select 1}}`:                      "sql needs a dsn",
		`observe: {a: {sql: x, dsn: "mysql://db"}}`:          "an SQLite file or a postgres:// URL",
		`observe: {a: {url: "localhost/x"}}`:                 "begins with http://",
		`observe: {a: {sql: x, dsn: y, referrers: b.owner}}`: `unknown collection "b"`,
		`observe: {a: {command: [x], timeout: 5m}}`:          "needs `at: turn_end`",
		`timeout: 30`:                                        "with its unit",
		`tools: {sj: {needs: x}}`:                            `no server has the tool "sj"`,
		`tools: {sh: {key: k}}`:                              `sh has no argument "k"`,
		`context_tool: where`:                                "a tool that needs no argument",
	} {
		if _, err := read(t, onPuppet+"  "+setting); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "case.yaml:4") {
			t.Errorf("%s: got %v, want %q on line 4", setting, err, want)
		}
	}
	for text, want := range map[string]string{
		"world: {kind: mcp}": "servers",
		"world: {kind: mcp, servers: {a: {command: [PUPPET]}, b: {command: [PUPPET]}}}":            "give one of them a `prefix`",
		onPuppet + "expect: [never: dye]":                                                          `"die"`,
		onPuppet + "  observe: {f: {folder: .}}\nexpect: [{state: f, where: {txet: a}, count: 0}]": `"text"`,
		onPuppet + notes + "expect: [{state: notes, where: {bdy: a}, count: 0}]":                   `"body"`,
		onPuppet + "turns: [{user: 'At ${port}'}]":                                                 "port",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestWhichWorldsAreFresh(t *testing.T) {
	for settings, want := range map[string]bool{
		`{"observe": {"a": {"folder": "out"}, "b": {"sql": "x", "dsn": "sqlite:///${scratch}/a.db"}}}`: true,
		`{"observe": {"a": {"sql": "x", "dsn": "postgres://db/${unique}"}}}`:                           true,
		`{"servers": {"s": {"url": "http://127.0.0.1:${port}/mcp"}}}`:                                  true,
		`{"servers": {"s": {"url": "http://127.0.0.1:8000/mcp"}}, "fresh": true}`:                      true,
		`{"servers": {"s": {"url": "http://127.0.0.1:8000/mcp"}}}`:                                     false,
		`{"observe": {"a": {"sql": "x", "dsn": "postgres://db/shop"}}}`:                                false,
		`{"observe": {"a": {"sql": "x", "dsn": "${here}/shop.db"}}}`:                                   false,
		`{"observe": {"a": {"folder": "${scratch}/../.."}}}`:                                           false,
		`{"fresh": false}`: false,
	} {
		given := value.Merge(object(`{"servers": {"s": {"command": ["x"]}}}`), object(settings))
		// With no catalog, nothing is started or reached.
		if d, err := Kind(nil)(t.Context(), given); err != nil || (d.Reserve == nil) != want {
			t.Errorf("%s: got %v, want fresh: %v", settings, err, want)
		}
	}
}

func object(text string) value.Object { return must(value.Parse([]byte(text))).(value.Object) }
