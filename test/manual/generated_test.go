package manual_test

import (
	"cmp"
	"flag"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/worlds/builtin"
	"github.com/proctor/proctor/value"
)

var update = flag.Bool("update", false, "write the generated pages again")

const (
	regenerate = "go test ./test/manual -run Generated -update"
	generated  = "\n\n<!-- This page is generated from the code by `" + regenerate + "`. -->\n"
)

func TestGeneratedPagesAreCurrent(t *testing.T) {
	for name, generate := range map[string]func(*testing.T) string{
		"flags.md": flagsPage, "keys.md": keysPage, "tools.md": toolsPage, "limits.md": limitsPage,
		"install.md": installPage, "providers.md": providersPage,
	} {
		name, want := "docs/reference/"+name, generate(t)
		if *update {
			if err := os.WriteFile(path.Join(checkout, name), []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if string(read(t, name)) != want {
			t.Errorf("%s is stale; run %s", name, regenerate)
		}
	}
}

// table gives a Markdown table, or nothing if there is no row.
func table(head string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	text := fmt.Sprintf("\n| %s |\n|%s\n", head, strings.Repeat("---|", len(rows[0])))
	for _, row := range rows {
		for _, cell := range row {
			text += "| " + strings.ReplaceAll(strings.Join(strings.Fields(cell), " "), "|", `\|`) + " "
		}
		text += "|\n"
	}
	return text
}

// quoted puts each value in backticks, and leaves out those that are empty.
func quoted[T any](values ...T) string {
	var all []string
	for _, v := range values {
		if text := fmt.Sprint(v); any(v) != nil && text != "" {
			all = append(all, "`"+text+"`")
		}
	}
	return strings.Join(all, ", ")
}

func flagsPage(*testing.T) string {
	page := "# Commands and flags" + generated + "\n[The command line](cli.md) explains targets, exit statuses and JSON. The flags of `proctor` itself apply to every command.\n"
	for _, c := range commands() {
		if c.Hidden || c.HasParent() && c.Parent().Name() == "completion" {
			continue
		}
		var rows [][]string
		c.LocalFlags().VisitAll(func(f *pflag.Flag) {
			argument, usage := pflag.UnquoteUsage(f)
			name, fallback := quoted(strings.TrimSpace("--"+f.Name+" "+argument)), f.DefValue
			if f.Shorthand != "" {
				name += ", " + quoted("-"+f.Shorthand)
			}
			if slices.Contains([]string{"false", "0", "0s", "[]"}, fallback) {
				fallback = ""
			}
			if !f.Hidden && f.Name != "help" {
				rows = append(rows, []string{name, usage, quoted(fallback)})
			}
		})
		usage := strings.TrimSuffix(c.UseLine(), " [flags]")
		page += fmt.Sprintf("\n## %s\n\n%s. Usage: `%s`\n", c.CommandPath(), c.Short, usage) + table("Flag | Meaning | Default", rows)
	}
	return page
}

func object(t *testing.T, text []byte) value.Object {
	parsed, err := value.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	o, _ := parsed.(value.Object)
	return o
}

// keyRows gives the path, the meaning and the default of each key that the schema has, at any depth.
func keyRows(prefix string, schema value.Object) (rows [][]string) {
	for name := range schema.Object("properties").All() {
		key := schema.Object("properties").Object(name)
		meaning := key.Text("description")
		if choices := quoted(key.List("enum")...); choices != "" {
			meaning += " One of " + choices + "."
		}
		if slices.Contains(schema.List("required"), any(name)) {
			meaning += " Required."
		}
		rows = append(rows, []string{quoted(prefix + name), meaning, quoted(key.Get("default"))})
		rows = append(rows, keyRows(prefix+name+".", key)...)
	}
	if schema.Has("items") {
		rows = append(rows, keyRows(strings.TrimPrefix(strings.TrimSuffix(prefix, ".")+"[].", "[]."), schema.Object("items"))...)
	}
	if schema.Has("additionalProperties") {
		rows = append(rows, keyRows(prefix+"NAME.", schema.Object("additionalProperties"))...)
	}
	return rows
}

func keysPage(t *testing.T) string {
	page := "# Keys" + generated + "\nIn a path, `[]` stands for each item of a list, and `NAME` for a name that you choose. The settings of the\n" +
		"[control plane](control-plane.md), the [desktop](desktop.md) and the [Starlark world](starlark-world.md) are on their own pages.\n"
	for _, file := range [][2]string{
		{"A scenario", "scenario/scenario"}, {"The app, mcp and workspace worlds", "worlds/site/settings"}, {"The app world", "worlds/app/settings"},
		{"The mcp world", "worlds/mcp/settings"}, {"The workspace world", "worlds/workspace/settings"}, {"proctor.yaml", "agents/proctor"},
	} {
		section := func(heading string, schema value.Object) {
			rows := keyRows("", schema)
			for _, row := range rows {
				if row[1] == "" || row[1][0] == ' ' {
					t.Errorf("internal/%s.schema.json has no description of %s", file[1], row[0])
				}
			}
			if len(rows) > 0 {
				page += "\n" + heading + "\n" + table("Key | Meaning | Default", rows)
			}
		}
		schema := object(t, read(t, "internal/"+file[1]+".schema.json"))
		section("## "+file[0], schema)
		for _, definitions := range []value.Object{schema.Object("definitions"), schema.Object("$defs")} {
			for name := range definitions.All() {
				section("### "+cmp.Or(definitions.Object(name).Text("title"), name), definitions.Object(name))
			}
		}
	}
	return page
}

func toolsPage(t *testing.T) string {
	page := "# The tools of the built-in worlds" + generated + "\nThese are the descriptions that an agent is given. [The gate](gate.md) explains claims, modes and roles.\n"
	kinds := builtin.Loader(func(string) string { return "" }).Kinds
	for _, w := range [][2]string{{"workspace", `{"sandbox": "none"}`}, {"desktop", `{}`}, {"control-plane", `{}`}} {
		definition, err := kinds[w[0]](t.Context(), object(t, []byte(w[1])))
		if err != nil {
			t.Fatalf("%s: %v", w[0], err)
		}
		page += fmt.Sprintf("\n## %s\n\n[The world's own page](%[1]s.md) says what each tool returns.\n", w[0])
		for _, tool := range definition.Tools {
			page += "\n### " + tool.Name + "\n\n" + tool.Description + "\n"
			for _, need := range [][2]string{{"the claims", quoted(tool.Claims...)}, {"one of the modes", quoted(tool.Modes...)}, {"one of the roles", quoted(tool.Roles...)}} {
				if need[1] != "" {
					page += "It needs " + need[0] + " " + need[1] + ".\n"
				}
			}
			page += table("Argument | Meaning | Default", keyRows("", object(t, tool.Schema)))
		}
	}
	return page
}

var (
	// figure fits a link from a limit to the constant that sets it, which is named in the link's title.
	figure    = regexp.MustCompile(`\[[^\]]*\]\(\.\./\.\./(\S+\.go) "(\w+)"\)`)
	thousands = regexp.MustCompile(`(\d)(\d{3}(,|$))`)
)

// limitsPage is written by hand, apart from its figures.
func limitsPage(t *testing.T) string {
	return figure.ReplaceAllStringFunc(string(read(t, "docs/reference/limits.md")), func(link string) string {
		names := figure.FindStringSubmatch(link)
		found := regexp.MustCompile(`\b` + names[2] + ` += ([^/\n]+)`).FindSubmatch(read(t, names[1]))
		if found == nil {
			t.Fatalf("%s has no constant %s", names[1], names[2])
		}
		result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, string(found[1]))
		if err != nil {
			t.Fatal(err)
		}
		n, _ := constant.Int64Val(result.Value)
		unit := 0
		for ; n > 0 && n%1024 == 0; unit++ {
			n /= 1024
		}
		text := fmt.Sprint(n)
		for thousands.MatchString(text) {
			text = thousands.ReplaceAllString(text, "$1,$2")
		}
		_, target, _ := strings.Cut(link, "]")
		return "[" + text + []string{"", " KiB", " MiB", " GiB"}[unit] + "]" + target
	})
}

// withTable gives a page that is written by hand, with one of its tables made anew.
func withTable(t *testing.T, name, head string, rows [][]string) string {
	page := string(read(t, "docs/reference/"+name))
	if !tablesUnder(head).MatchString(page) {
		t.Fatalf("%s has no table headed %q", name, head)
	}
	return tablesUnder(head).ReplaceAllLiteralString(page, table(head, rows))
}

func installPage(t *testing.T) string {
	var problems document.Problems
	inputs := document.Parse("action.yml", read(t, "action.yml"), &problems).Get("inputs").Data().(value.Object)
	var rows [][]string
	for name := range inputs.All() {
		rows = append(rows, []string{quoted(name), inputs.Object(name).Text("description"), quoted(inputs.Object(name).Get("default"))})
	}
	return withTable(t, "install.md", "Input | Meaning | Default", rows)
}

func providersPage(t *testing.T) string {
	rows := inSource(t, "internal/provider", `Tolerance\{"(\w+)", "(.*)"\}`)
	for _, row := range rows {
		row[0], row[1] = quoted(row[0]), strings.ReplaceAll(row[1], "<", `\<`)
	}
	return withTable(t, "providers.md", "Code | What the server did", rows)
}
