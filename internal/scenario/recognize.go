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

// typicalKeys identify a scenario: other kinds of file hardly ever have two of them.
var typicalKeys = []string{"world", "turns", "expect", "extends", "cases", "faults"}

// mainKeys are the keys of which even a badly broken scenario has at least one, perhaps misspelt.
var mainKeys = typicalKeys[:4]

var keyInText = regexp.MustCompile(`(?m)(?:^|[{,-])\s*["']?(\w+)["']?\s*:`)

// Recognizes reports whether a file is meant as a scenario, valid or not. It is for folders
// that hold other YAML and JSON too. A file without turns does not count if it is extended
// by a file under its own folder or under the current one.
func (l *Loader) Recognizes(file string) bool {
	source := Source{Path: filepath.Clean(file)}
	content, err := l.read(source)
	if err != nil {
		return true
	}
	keys, plain, hasTurns := l.classify(source, content)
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

// classify returns a file's keys, whether it is clearly a scenario, and whether it has turns. If
// the file does not parse as one mapping, the keys are all the words in it that look like keys.
func (l *Loader) classify(source Source, content []byte) (keys []string, plain, hasTurns bool) {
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

// amongScenarios reports whether the file's folder holds a scenario. It is false if one of those
// scenarios mentions the file's name, since the file is then probably a seed or a table of cases.
func (l *Loader) amongScenarios(source Source) (found bool) {
	dir, name := filepath.Split(source.Path)
	neighbours, _ := l.find(filepath.Clean(dir) + string(filepath.Separator)) // A folder that cannot be read shows no scenario.
	for _, other := range neighbours {
		if other == source || filepath.Dir(other.Path) != filepath.Dir(source.Path) {
			continue
		}
		content, _ := l.read(other)
		if _, plain, _ := l.classify(other, content); plain {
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
	_ = EachFile(dir, skippedInSearch, func(file string) {
		if !found {
			other := &Loader{Suites: l.Suites}
			other.root(Source{Path: file}, new(document.Problems))
			_, found = other.bases[base]
		}
	})
	return found
}
