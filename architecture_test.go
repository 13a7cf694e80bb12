package proctor_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/proctor/proctor"

// imports gives the packages of ours that each imports, on any system.
func imports(t *testing.T) map[string][]string {
	found := map[string][]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && regexp.MustCompile(`^(\..+|node_modules|testdata|testenv|examples|scripts|bench)$`).MatchString(entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		dir := path.Dir(name)
		found[dir] = append(found[dir], dir)
		for _, spec := range file.Imports {
			if rest, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				found[dir] = append(found[dir], path.Join(".", rest))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	all, layers := imports(t), map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^\| (\d) \|([^|]+)\|`).FindAllStringSubmatch(string(page), -1) {
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[2], -1) {
			layers[name[1]] = row[1]
			if _, err := os.Stat("internal/" + name[1]); err != nil && all[name[1]] == nil {
				t.Errorf("the page names %s, which is no package", name[1])
			}
		}
	}
	layer := func(dir string) string {
		for name := strings.TrimPrefix(dir, "internal/"); ; name = path.Dir(name) {
			if layers[name] != "" || path.Dir(name) == "." {
				return layers[name]
			}
		}
	}
	world := regexp.MustCompile(`^internal/worlds/[^/]+`)
	for from, list := range all {
		if layer(from) == "" {
			t.Errorf("the page does not place %s", from)
		}
		for _, to := range list {
			if layer(to) > layer(from) {
				t.Errorf("%s, of layer %s, imports %s, of layer %s", from, layer(from), to, layer(to))
			}
			if name := world.FindString(to); name != "" && name != world.FindString(from) && from != "internal/builtin" && from != "internal/cli" && from != "cmd/proctor-lab" {
				t.Errorf("%s names the world %s", from, to)
			}
		}
	}
}
