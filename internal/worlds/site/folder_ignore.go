package site

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// caches are written by merely running or checking code, and are ignored even if no .gitignore says so.
var caches = []string{"__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/", "**/node_modules/.cache/"}

// ignoreRules say which paths git would ignore. They are read once, before the agent acts, so it
// cannot hide changes by editing .gitignore or the index. Git itself is not run, since it might run
// code that the agent left in .git.
type ignoreRules struct {
	patterns []gitignore.Pattern
	// kept has the tracked and the included paths, with the folders that lead to them.
	kept     map[string]bool
	included []string
}

// ignoredLedger names the ledger of the paths that an observer ignores. It is "" if it does not honour .gitignore.
func (p Part) ignoredLedger() string {
	if !p.Bool("gitignore") {
		return ""
	}
	return p.Name + ":ignored"
}

// newIgnoreRules returns the initial rules. Files that the scenario supplies count as tracked,
// unless they are in caches.
func newIgnoreRules(included, supplied []string) *ignoreRules {
	r := &ignoreRules{kept: map[string]bool{}}
	for _, line := range caches {
		r.patterns = append(r.patterns, gitignore.ParsePattern(line, nil))
	}
	for _, name := range supplied {
		if !r.match(name, false) {
			r.keep(name)
		}
	}
	for _, name := range included {
		r.keep(path.Clean(name))
		r.included = append(r.included, path.Clean(name)+"/")
	}
	return r
}

func (r *ignoreRules) keep(name string) {
	for ; name != "." && !r.kept[name]; name = path.Dir(name) {
		r.kept[name] = true
	}
}

// learn reads the .gitignore and the git index of a folder, which holds the given names.
func (r *ignoreRules) learn(root *os.Root, dir string, names []string) error {
	if slices.Contains(names, ".gitignore") {
		var domain []string
		if dir != "." {
			domain = strings.Split(dir, "/")
		}
		// As in git, a .gitignore that cannot be read ignores nothing.
		text, _ := root.ReadFile(path.Join(dir, ".gitignore"))
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
			if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) == "" || line[0] == '#' {
				continue
			}
			// Work around the library: it knows [^...] but not [!...], and it lets a/** match a itself.
			line = strings.ReplaceAll(line, "[!", "[^")
			if strings.HasSuffix(strings.TrimRight(line, " "), "/**") {
				line = strings.TrimRight(line, " ") + "/*"
			}
			r.patterns = append(r.patterns, gitignore.ParsePattern(line, domain))
		}
	}
	if !slices.Contains(names, ".git") {
		return nil
	}
	name := path.Join(dir, ".git", "index")
	content, err := root.ReadFile(name)
	if os.IsNotExist(err) {
		return nil
	}
	var tracked index.Index
	if err == nil {
		err = index.NewDecoder(bytes.NewReader(content)).Decode(&tracked)
	}
	if err != nil {
		return fmt.Errorf("%s does not tell which files are tracked (%w); use an ordinary clone, or set `gitignore: false`", name, err)
	}
	for _, entry := range tracked.Entries {
		r.keep(path.Join(dir, entry.Name))
	}
	return nil
}

func (r *ignoreRules) match(name string, isFolder bool) bool {
	return gitignore.NewMatcher(r.patterns).Match(strings.Split(name, "/"), isFolder)
}

// keeps reports whether a path is observed even if it is ignored.
func (r *ignoreRules) keeps(name string) bool {
	return r.kept[name] || slices.ContainsFunc(r.included, func(folder string) bool { return strings.HasPrefix(name, folder) })
}
