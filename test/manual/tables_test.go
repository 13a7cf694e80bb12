package manual_test

import (
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/report/evidence"
	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// This file is about the tables that list names from the code, but explain them in words
// that the code does not have. Each must list every such name, and no other.

// tablesUnder fits each table whose head begins with the text.
func tablesUnder(head string) *regexp.Regexp {
	return regexp.MustCompile(`\n\| ` + regexp.QuoteMeta(head) + `.*\n\|-.*\n((?:\|.*\n)*)`)
}

// rowsOf gives the cells of the tables on a page of the reference that have this head.
func rowsOf(t *testing.T, page, head string) (rows [][]string) {
	for _, found := range tablesUnder(head).FindAllSubmatch(read(t, "docs/reference/"+page), -1) {
		for line := range strings.Lines(string(found[1])) {
			rows = append(rows, strings.Split(line, "|")[1:])
		}
	}
	if rows == nil {
		t.Errorf("%s has no table headed %q", page, head)
	}
	return rows
}

// inSource gives the groups of each match in a file, or in the Go files below a folder that are not tests.
func inSource(t *testing.T, place, pattern string) (matches [][]string) {
	re := regexp.MustCompile(pattern)
	err := fs.WalkDir(os.DirFS(checkout), place, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (name == place || strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")) {
			for _, match := range re.FindAllStringSubmatch(string(read(t, name)), -1) {
				matches = append(matches, match[1:])
			}
		}
		return err
	})
	if err != nil || matches == nil {
		t.Fatalf("nothing in %s fits %s (%v); if that code has moved, say here where it is", place, pattern, err)
	}
	return matches
}

// jsonNames gives the JSON names of a struct's fields, with those of embedded structs other than the one given.
func jsonNames(t, except reflect.Type) (names []string) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous && name == "" && f.Type != except {
			names = append(names, jsonNames(f.Type, except)...)
		} else if name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

// leadingName fits the name with which a span of code begins, as in `called: TOOL` or `{$gt: N}`.
var leadingName = regexp.MustCompile("`\\{?([\\w$/-]+)[^`]*`")

func TestTablesListWhatTheCodeHas(t *testing.T) {
	source := func(place, pattern string) []string { return slices.Concat(inSource(t, place, pattern)...) }
	listed := func(place, variable string) []string {
		return regexp.MustCompile(`[\w$]+`).FindAllString(source(place, variable+` += \[\]string\{(.*)\}`)[0], -1)
	}
	kinds := builtin.Loader(func(string) string { return "" }).Kinds
	plane, err := kinds["control-plane"](t.Context(), value.Object{})
	if err != nil {
		t.Fatal(err)
	}
	var worlds, alwaysOn, optional, acts, classes []string
	for kind := range kinds {
		worlds = append(worlds, kind)
	}
	for _, tool := range plane.Tools {
		if len(tool.Claims) == 0 {
			alwaysOn = append(alwaysOn, tool.Name)
		} else {
			optional = append(optional, tool.Name)
		}
	}
	for _, act := range plane.Acts {
		acts = append(acts, act.Name)
	}
	for _, class := range evidence.Classes() {
		classes = append(classes, string(class))
	}
	summary := reflect.TypeFor[record.Summary]()
	for _, c := range []struct {
		page, head string
		names      []string
		// further are the names in the table that the code has in no list.
		further string
	}{
		{"audit.md", "Name | The agent", listed("internal/scenario", "mutantKinds"), "cheat wrong aimed"},
		{"cli.md", "Field of a run", jsonNames(reflect.TypeFor[export.Result](), nil), ""},
		{"cli.md", "Field of a summary", jsonNames(summary, nil), ""},
		{"cli.md", "Field | Holds", jsonNames(reflect.TypeFor[record.Trial](), summary), ""},
		{"cli.md", "Event `kind`", source("record", `Kind\w+ +Kind = "(\w+)"`), ""},
		{"control-plane.md", "Always on", alwaysOn, ""},
		{"control-plane.md", "Optional", optional, ""},
		{"control-plane.md", "Act |", acts, ""},
		{"control-plane.md", "Collection |", slices.DeleteFunc(slices.Clone(plane.Collections), func(name string) bool { return slices.Contains(plane.Ledgers, name) }), ""},
		{"control-plane.md", "Ledger |", plane.Ledgers, ""},
		{"evidence.md", "Class |", classes, ""},
		{"expectations.md", "Operator |", listed("internal/eval/match", "operators"), ""},
		{"expectations.md", "Matcher |", without(regexp.MustCompile(`\w+`).FindAllString(source("internal/scenario", `\t"state": +\{("equals".*)\}`)[0], -1), []string{"where", "added", "any"}), ""},
		{"install.md", "Target |", source("scripts/release", `(?m)^\t"(\w+/\w+)":`), ""},
		{"providers.md", "Provider |", provider.Names(), ""},
		{"pytest.md", "Option |", source("packaging/python/pytest_proctor/plugin.py", `add\("(--[\w-]+)"`), ""},
		{"scenarios.md", "`kind` | The tools", worlds, ""},
		{"scenarios.md", "`kind` | Reaches", source("internal/scenario", `(?m)^\tFault[A-Z]\w* += "(\w+)"`), ""},
	} {
		var documented []string
		for _, row := range rowsOf(t, c.page, c.head) {
			for _, name := range leadingName.FindAllStringSubmatch(row[0], -1) {
				documented = append(documented, name[1])
			}
		}
		names := append(strings.Fields(c.further), c.names...)
		if lacking, extra := without(names, documented), without(documented, names); len(lacking)+len(extra) > 0 {
			t.Errorf("%s: the table headed %q lacks %q, and the code lacks %q", c.page, c.head, lacking, extra)
		}
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

func TestTheTableOfProvidersHasTheirSettings(t *testing.T) {
	rows := rowsOf(t, "providers.md", "Provider |")
	for _, vendor := range inSource(t, "internal/provider/vendors.go", `(?s)name: "([\w-]+)", protocol: (\w+)\.Protocol\{\}(.*?)\},\n`) {
		setting := func(field string) string {
			_, rest, _ := strings.Cut(vendor[2], field+`: "`)
			text, _, _ := strings.Cut(rest, `"`)
			return text
		}
		url, key := setting("origin")+setting("originEnv")+setting("path")+"`", setting("keyEnv")
		if !slices.ContainsFunc(rows, func(row []string) bool {
			return strings.TrimSpace(row[0]) == quoted(vendor[0]) && strings.EqualFold(strings.TrimSpace(row[1]), vendor[1]) &&
				strings.Contains(row[2], url) && (key == "" || strings.TrimSpace(row[3]) == quoted(key))
		}) {
			t.Errorf("providers.md has no row for %s with the protocol %s, the URL `%s and the key %q", vendor[0], vendor[1], url, key)
		}
	}
}

// These names are explained in several tables or in prose, so they need only be somewhere on their page.
func TestPagesExplainWhatTheCodeHas(t *testing.T) {
	var options []string
	for f := range reflect.TypeFor[proctor.Options]().Fields() {
		options = append(options, f.Name)
	}
	source := func(place, pattern string) []string { return slices.Concat(inSource(t, place, pattern)...) }
	for _, c := range []struct {
		page  string
		names []string
	}{
		{"cli.md", source("internal/cli", `exit\w+ +exit = (\d+)`)},
		{"cli.md", without(source("internal", `"(PROCTOR_\w+)"`), internalVariables)},
		{"expectations.md", object(t, read(t, "internal/scenario/scenario.schema.json")).Object("definitions").Object("expectation").Object("properties").Keys()},
		{"gate.md", source("internal/trial/gate", `Code[A-Z]\w* += "(\w+)"`)},
		{"gate.md", source("internal", `(?:[sS]top\(record\.\w+, |Verdict: record\.\w+, Code: |Abandon\([\w.]+, )"(\w+)"`)},
		{"library.md", options},
		{"workspace.md", source("internal/worlds/workspace", `Name: "((?:cheat|eager):[\w.-]+)"`)},
	} {
		text := string(read(t, "docs/reference/"+c.page))
		for _, name := range slices.Compact(slices.Sorted(slices.Values(c.names))) {
			if !regexp.MustCompile("(`[^`\n]*|\\| )\\b" + regexp.QuoteMeta(name) + `(\b|NAME)`).MatchString(text) {
				t.Errorf("%s does not explain %s", c.page, name)
			}
		}
	}
}

// internalVariables pass only between Proctor and the programs that it starts.
var internalVariables = []string{"PROCTOR_FIXED_VARIABLES", "PROCTOR_KEY_FILE", "PROCTOR_MODEL_KEY", "PROCTOR_RUNNER", "PROCTOR_SANDBOX_ENTRY", "PROCTOR_SUPERVISOR"}
