// Package unread deals with the files whose text is not in the state, because they are large or not
// UTF-8. A folder's observer searches them for what the expectations look for, and keeps the answers
// in a ledger. So the judge can tell which of them matter, and none of their bytes reach the record.
package unread

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const ledgerSuffix = ":searched"

// Ledger names the ledger of a folder. For each search, it has the unread files in which that succeeded, and how often.
func Ledger(folder string) string { return folder + ledgerSuffix }

// Is reports whether an entity of a folder is a file whose text is not in the state.
func Is(entity any) bool {
	file, _ := entity.(value.Object)
	return file.Has("sha256")
}

// The kinds of search. A check may change a text's case before it looks into it.
const (
	contains = "contains"
	anyCase  = "contains in any case"
	matches  = "matches"
	isText   = "is text"
	// A text reveals a secret, and binary data embeds one.
	reveals = "reveals"
	embeds  = "embeds"
)

// A search is one thing that an expectation looks for. The text of a secret is its name.
type search struct {
	kind, text string
	// file is set if the expectation reads only that one.
	file string
}

// key names the search in the ledger. It holds neither a secret nor a marker, so redaction leaves it alone.
func (q search) key(r *redact.Redactor) string {
	key := q.kind + " " + q.text
	if q.file != "" {
		key = q.file + ": " + key
	}
	return strings.ReplaceAll(r.Text(key), redact.MarkerPrefix, "[")
}

// searchesOf returns what an expectation with the given spec looks for in the texts of a folder.
func searchesOf(e *scenario.Expectation, spec value.Object, folder string) (list []search) {
	switch e.Kind {
	case "no_leak":
		for name := range walk.Texts(spec.Get("no_leak")) {
			list = append(list, search{kind: reveals, text: name}, search{kind: embeds, text: name})
		}
	case "state":
		path, _ := match.ParsePath(spec.Text("state"))
		if path.Meets([]string{folder}) && (len(path) < 3 || path[2].Wild || path[2].Key == "text") {
			list = searchesIn("", spec)
			for i := 0; i < len(list) && len(path) > 1 && !path[1].Wild; i++ {
				list[i].file = path[1].Key
			}
		}
	case "check":
		if !e.Check.Reads(folder) || !e.Check.Reads("text") && !e.Check.Reads("str") {
			break
		}
		kind := contains
		if slices.ContainsFunc([]string{"lower", "upper", "title", "capitalize"}, e.Check.Reads) {
			kind = anyCase
		}
		list = append(list, search{kind: isText})
		for _, text := range e.Check.Texts() {
			if text != "" && text != "text" && text != folder {
				list = append(list, search{kind: kind, text: text})
			}
		}
		for _, text := range e.Check.Regexps() {
			list = append(list, search{kind: matches, text: text})
		}
	}
	return list
}

// searchesIn returns the searches in a pattern that stands under a key.
func searchesIn(key string, pattern any) (list []search) {
	switch pattern := pattern.(type) {
	case []any:
		for _, item := range pattern {
			list = append(list, searchesIn(key, item)...)
		}
	case value.Object:
		for key, part := range pattern.All() {
			list = append(list, searchesIn(key, part)...)
		}
	case string, value.Number:
		if kind := strings.TrimPrefix(key, "$"); kind == contains || kind == matches {
			list = append(list, search{kind: kind, text: fmt.Sprint(pattern)})
		}
	}
	return list
}

// An Evaluator reports whether an expectation would hold, and whether it would raise an error, if
// its span had begun and ended with the given states.
type Evaluator func(e *scenario.Expectation, before, after world.State) [2]bool

// Check returns an error if the result of an expectation, with its filled spec, may depend on an unread file.
func Check(s *scenario.Scenario, e *scenario.Expectation, spec value.Object, before, after world.State, evaluate Evaluator) error {
	for folder := range s.World.Folders {
		searches := searchesOf(e, spec, folder)
		if searches == nil {
			continue
		}
		r := redact.New(s.Secrets...)
		if e.Kind == "no_leak" {
			for _, q := range searches {
				if err := checkSecret(q, folder, before, after, r); err != nil {
					return err
				}
			}
			continue
		}
		if searches[0].kind == isText {
			if path := usedText(e, folder, searches[0].key(r), before, after, evaluate); path != "" {
				return dependsOn(path)
			}
			searches = searches[1:]
		}
		foundBefore, blankBefore, were := assume(before, folder, searches, r)
		found, blank, are := assume(after, folder, searches, r)
		suspects := slices.Concat(are, were)
		if len(suspects) == 0 {
			continue
		}
		// Merely having a text may change the result too, which says nothing of what is in the file.
		widened := widen(*e, spec, searches)
		if result := evaluate(widened, foundBefore, found); result != evaluate(e, before, after) && result != evaluate(widened, blankBefore, blank) {
			return dependsOn(suspects...)
		}
	}
	return nil
}

func dependsOn(paths ...string) error {
	return fmt.Errorf("it may depend on the text of a file that is large or not UTF-8 (%s); `exclude` that file, or read it with a `command` observer",
		phrase.Some(slices.Compact(slices.Sorted(slices.Values(paths))), ", "))
}

// usedText returns an unread file that is text, and whose text a check would use, or "". A check can do anything
// with a text, so no search can stand in for it. It gets one that is an error to use.
func usedText(e *scenario.Expectation, folder, key string, before, after world.State, evaluate Evaluator) string {
	texts := func(state world.State) value.Object { return state.Object(Ledger(folder)).Object(key) }
	paths := slices.Concat(texts(after).Keys(), texts(before).Keys())
	if len(paths) == 0 {
		return ""
	}
	spoilt := func(state world.State, paths []string) world.State {
		files := state.Object(folder)
		for _, path := range paths {
			if texts(state).Has(path) && files.Has(path) {
				files = files.With(path, files.Object(path).With("text", true))
			}
		}
		return state.With(folder, files)
	}
	result := evaluate(e, before, after)
	matter := func(last int) bool {
		return evaluate(e, spoilt(before, paths[:last+1]), spoilt(after, paths[:last+1])) != result
	}
	if !matter(len(paths) - 1) {
		return ""
	}
	return paths[sort.Search(len(paths)-1, matter)]
}

// gap parts the pieces of an assumed text. No text that is in the state has it.
const gap = "\x00"

// assume gives a text to each unread file in which a search succeeded, or was not made. In found,
// that text is what was looked for. In blank, it has nothing.
func assume(state world.State, folder string, searches []search, r *redact.Redactor) (found, blank world.State, paths []string) {
	files, ledger, texts := state.Object(folder), state.Object(Ledger(folder)), map[string]string{}
	for _, q := range searches {
		candidates := files
		if key := q.key(r); ledger.Has(key) {
			candidates = ledger.Object(key)
		}
		for path := range candidates.All() {
			if Is(files.Get(path)) {
				// It stands on lines of its own too, and more than once, for a check that splits or counts.
				texts[path] += q.text + gap + strings.Repeat("\n"+q.text, 2) + "\n" + gap
			}
		}
	}
	withText, withBlank := files, files
	for path, text := range texts {
		withText = withText.With(path, files.Object(path).With("text", gap+text))
		withBlank = withBlank.With(path, files.Object(path).With("text", gap))
		paths = append(paths, path)
	}
	return state.With(folder, withText), state.With(folder, withBlank), paths
}

// widen makes each regular expression of an expectation match its own source in an assumed text.
func widen(e scenario.Expectation, spec value.Object, searches []search) *scenario.Expectation {
	e.Spec, e.Marked = spec, false
	for _, q := range searches {
		if wider := `\x00` + regexp.QuoteMeta(q.text) + `\x00|` + q.text; q.kind == matches && e.Check != nil {
			e.Check = e.Check.Respelt(q.text, wider)
		} else if q.kind == matches {
			e.Spec = match.Respelt(e.Spec, q.text, wider).(value.Object)
		}
	}
	return &e
}
