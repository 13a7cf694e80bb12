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

// typeScript reads the package's source, and not its types, to keep the comments
// and to turn each list of constants into a union.
func typeScript(t *testing.T) string {
	names, _ := filepath.Glob("*.go")
	var out strings.Builder
	out.WriteString("// Code generated from internal/viewer/api by `go generate`. DO NOT EDIT.\n// The routes are listed in internal/viewer/api/doc.go.\n")
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for i, decl := range file.Decls {
			if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.TYPE {
				out.WriteString("\n" + declaration(d, file.Decls[i+1:]))
			}
		}
	}
	return out.String()
}

func declaration(d *ast.GenDecl, following []ast.Decl) string {
	spec := d.Specs[0].(*ast.TypeSpec)
	if s, ok := spec.Type.(*ast.StructType); ok {
		return comment("", d.Doc.Text()) + "export interface " + spec.Name.Name + members(s)
	}
	doc, body := d.Doc.Text(), typeOf(spec.Type)
	if body == "string" {
		constants := following[0].(*ast.GenDecl)
		var values []string
		for _, c := range constants.Specs {
			values = append(values, types.ExprString(c.(*ast.ValueSpec).Values[0]))
		}
		doc, body = doc+constants.Doc.Text(), strings.Join(values, " | ")
	}
	return fmt.Sprintf("%sexport type %s = %s;\n", comment("", doc), spec.Name.Name, body)
}

func members(s *ast.StructType) string {
	head, body := "", ""
	for _, field := range s.Fields.List {
		if field.Names == nil {
			head = " extends " + typeOf(field.Type)
			continue
		}
		name, option, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		if option == "omitzero" {
			name += "?"
		} else if _, pointer := field.Type.(*ast.StarExpr); pointer {
			panic(name + " could be null; give it omitzero")
		}
		body += fmt.Sprintf("%s  %s: %s;\n", comment("  ", field.Doc.Text()), name, typeOf(field.Type))
	}
	return head + " {\n" + body + "}\n"
}

func typeOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.StarExpr:
		return typeOf(e.X)
	case *ast.ArrayType:
		return typeOf(e.Elt) + "[]"
	case *ast.MapType:
		return "Record<string, " + typeOf(e.Value) + ">"
	}
	switch name := types.ExprString(e); name {
	case "int", "float64":
		return "number"
	case "bool":
		return "boolean"
	case "time.Time":
		return "string"
	default:
		return name
	}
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
