package scenario

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

// typicalKeys are keys of which other kinds of file hardly ever have two.
var typicalKeys = []string{"world", "turns", "expect", "extends", "cases", "faults"}

// mainKeys are those of which even a badly broken scenario has one, perhaps misspelt.
var mainKeys = typicalKeys[:4]

var keyInText = regexp.MustCompile(`(?m)(?:^|[{,-])\s*["']?(\w+)["']?\s*:`)

// Recognizes reports whether a file is meant as a scenario, be it sound or not. It is for
// folders that hold other YAML and JSON too. A file without turns is no scenario if
// another extends it that lies in the same folder, or else under the current one.
func (l *Loader) Recognizes(file string) bool {
	source := Source{Path: filepath.Clean(file)}
	content, err := l.read(source)
	if err != nil {
		return true
	}
	keys, plain, hasTurns := l.signs(source, content)
	// A scenario that has been emptied must be reported, and not passed over.
	meant := plain || (isEmpty(source.Path, content) || slices.ContainsFunc(keys, func(key string) bool {
		// Many tools have a JSON file of settings that extends another.
		isSettings := key == "extends" && filepath.Ext(file) == ".json"
		return !isSettings && slices.ContainsFunc(mainKeys, func(main string) bool { return suggest.Obvious(key, main) })
	})) && l.amongScenarios(source)
	return meant && (hasTurns || !l.extendedIn(filepath.Dir(source.Path), source) && !l.extendedIn(".", source))
}

func isEmpty(file string, content []byte) bool {
	var problems document.Problems
	root := document.Parse(file, content, &problems)
	return len(bytes.TrimSpace(content)) == 0 || problems == nil && (root.IsNull() || root.Shape == document.Map && root.Fields == nil)
}

// signs returns a file's keys, and says whether it is plainly a scenario. Of a file that
// cannot be read as one mapping, it returns all that looks like a key.
func (l *Loader) signs(source Source, content []byte) (keys []string, plain, hasTurns bool) {
	var problems document.Problems
	own := document.Parse(source.Path, content, &problems)
	data := own.Data()
	if top, ok := data.(value.Object); ok && len(problems) == 0 {
		keys = top.Keys()
	} else {
		for _, match := range keyInText.FindAllSubmatch(content, -1) {
			keys = append(keys, string(match[1]))
		}
	}
	has := func(key string) bool { return slices.Contains(keys, key) }
	typical := len(slices.DeleteFunc(slices.Clone(typicalKeys), func(key string) bool { return !has(key) }))
	if _, isList := data.([]any); isList {
		// A list of test data may well have such keys in its rows.
		return keys, false, false
	}
	whole := cmp.Or(l.root(source, new(document.Problems)), own)
	kind, turns := whole.Get("world").Get("kind"), asList(whole.Get("turns"))
	_, knownWorld := l.Kinds[cmp.Or(kind, &node{}).Text]
	plain = typical >= 2 || knownWorld || has("extends") && (has("id") || has("tags") || kind != nil) ||
		slices.ContainsFunc(turns, func(turn *node) bool { return turn.Field("script") != nil || turn.Field("expect") != nil })
	return keys, plain, turns != nil
}

// amongScenarios reports whether a file's folder holds a scenario, and none that names
// the file, as it would name its seed or its cases.
func (l *Loader) amongScenarios(source Source) (found bool) {
	dir, name := filepath.Split(source.Path)
	neighbours, _ := l.find(filepath.Clean(dir) + string(filepath.Separator)) // A folder that cannot be read shows no scenario.
	for _, other := range neighbours {
		if other == source || filepath.Dir(other.Path) != filepath.Dir(source.Path) {
			continue
		}
		content, _ := l.read(other)
		if _, plain, _ := l.signs(other, content); plain {
			if found = true; regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(name)).Match(content) {
				return false
			}
		}
	}
	return found
}

// extendedIn reports whether some scenario file under dir extends the base.
func (l *Loader) extendedIn(dir string, base Source) (found bool) {
	// A folder that cannot be read leaves the base to be reported as a scenario without turns.
	_ = EachFile(dir, passedOver, func(file string) {
		if !found {
			other := &Loader{Suites: l.Suites}
			other.root(Source{Path: file}, new(document.Problems))
			_, found = other.bases[base]
		}
	})
	return found
}
