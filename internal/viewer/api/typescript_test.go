package api

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write "+generated)

const generated = "../../../web/src/api.gen.ts"

func TestTypeScript(t *testing.T) {
	want := typeScript(t)
	if *update {
		if err := os.WriteFile(generated, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(generated); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Fatalf("%s is stale (%v); run go generate ./internal/viewer/api", generated, err)
	}
}

// A generator reads Go source, and not types, to keep the comments and to turn each list of
// constants into a union.
type generator struct {
	// folders has the folder of each package from which the API uses a type, by the package's name.
	folders map[string]string
	// wanted lists those types as PACKAGE.NAME.
	wanted []string
	// from is the package whose declarations are being written, or "" for the API's own.
	from string
}

func typeScript(t *testing.T) string {
	g := &generator{folders: map[string]string{"record": "../../../record", "world": "../../../world", "compare": "../../report/compare"}}
	out := "// Code generated from internal/viewer/api by `go generate`. DO NOT EDIT.\n// The routes are listed in internal/viewer/api/doc.go.\n"
	out += g.declarations(t, ".", "")
	for i := 0; i < len(g.wanted); i++ {
		from, name, _ := strings.Cut(g.wanted[i], ".")
		g.from = from
		out += g.declarations(t, g.folders[from], name)
	}
	return out
}

// declarations writes a folder's type with this name, or all its types if the name is empty.
func (g *generator) declarations(t *testing.T, folder, name string) (out string) {
	paths, _ := filepath.Glob(folder + "/*.go")
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for i, decl := range file.Decls {
			if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.TYPE && (name == "" || d.Specs[0].(*ast.TypeSpec).Name.Name == name) {
				out += "\n" + g.declaration(d, file.Decls[i+1:])
			}
		}
	}
	return out
}

func (g *generator) declaration(d *ast.GenDecl, following []ast.Decl) string {
	spec := d.Specs[0].(*ast.TypeSpec)
	name := g.typeOf(spec.Name)
	if s, ok := spec.Type.(*ast.StructType); ok {
		return comment("", d.Doc.Text()) + "export interface " + name + g.members(s)
	}
	doc, body := d.Doc.Text(), g.typeOf(spec.Type)
	if body == "string" {
		constants := following[0].(*ast.GenDecl)
		var values []string
		for _, c := range constants.Specs {
			values = append(values, types.ExprString(c.(*ast.ValueSpec).Values[0]))
		}
		doc, body = doc+constants.Doc.Text(), strings.Join(values, " | ")
	}
	return fmt.Sprintf("%sexport type %s = %s;\n", comment("", doc), name, body)
}

func (g *generator) members(s *ast.StructType) string {
	head, body := "", ""
	for _, field := range s.Fields.List {
		if field.Names == nil {
			head = " extends " + g.typeOf(field.Type)
			continue
		}
		name, option, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		if option == "omitzero" {
			name += "?"
		} else if _, pointer := field.Type.(*ast.StarExpr); pointer {
			panic(name + " could be null; give it omitzero")
		}
		body += fmt.Sprintf("%s  %s: %s;\n", comment("  ", field.Doc.Text()), name, g.typeOf(field.Type))
	}
	return head + " {\n" + body + "}\n"
}

var basicTypes = map[string]string{"int": "number", "float64": "number", "bool": "boolean", "string": "string", "time.Time": "string"}

// typeOf calls another package's type by both names, as in RecordTally.
func (g *generator) typeOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.StarExpr:
		return g.typeOf(e.X)
	case *ast.ArrayType:
		return g.typeOf(e.Elt) + "[]"
	case *ast.MapType:
		return "Record<string, " + g.typeOf(e.Value) + ">"
	}
	name := types.ExprString(e)
	if basic, ok := basicTypes[name]; ok {
		return basic
	}
	if g.from != "" {
		name = g.from + "." + name
	}
	if !strings.Contains(name, ".") {
		return name
	}
	if !slices.Contains(g.wanted, name) {
		g.wanted = append(g.wanted, name)
	}
	return strings.ToUpper(name[:1]) + strings.Replace(name[1:], ".", "", 1)
}

func comment(indent, text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	switch {
	case text == "":
		return ""
	case len(lines) == 1:
		return indent + "/** " + lines[0] + " */\n"
	}
	return indent + "/**\n" + indent + " * " + strings.Join(lines, "\n"+indent+" * ") + "\n" + indent + " */\n"
}
