// Package suggest finds the name that a person or a model probably meant.
package suggest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that typed is most likely a misspelling of, or "" if
// none is close. Case, hyphens and underscores count for nothing.
func Nearest(typed string, names []string) string {
	typed = fold(typed)
	best, least := "", len(typed)/3+2
	for _, name := range names {
		if len(typed)-len(name) >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(typed, fold(name)); distance < least && distance < len(name) {
			best, least = name, distance
		}
	}
	return best
}

// Typo is like Nearest, but allows at most two wrong letters.
func Typo(typed string, names []string) string {
	if name := Nearest(typed, names); name != "" && levenshtein.ComputeDistance(fold(typed), fold(name)) <= 2 {
		return name
	}
	return ""
}

// Mistyped reports whether typed could be name with one or two letters wrong. A file's
// path may also have a folder too many or too few, or be meant as a folder or a glob.
func Mistyped(typed, name string) bool {
	globbed, _ := path.Match(typed, path.Base(name))
	if globbed || strings.HasSuffix(typed, "/"+name) || strings.HasSuffix(name, "/"+typed) || strings.HasPrefix(name, typed+"/") {
		return true
	}
	a, b := fold(typed), fold(name)
	if len(a) > longestName || len(a)-len(b) > 2 || len(b)-len(a) > 2 {
		return a == b
	}
	distance := levenshtein.ComputeDistance(a, b)
	return distance <= 1 || distance == 2 && (min(len(a), len(b)) > 5 && a[0] == b[0] || sameLetters(a, b))
}

// longestName is the length above which a text counts as prose, and is not compared by edit distance.
const longestName = 100

// Same reports whether two names differ only in case, spaces, hyphens and underscores.
func Same(a, b string) bool { return fold(a) == fold(b) }

// Obvious is a stricter Mistyped. It rejects what could well be another name: a short word,
// one with another first letter or with two letters changed, and one of a [Series].
func Obvious(typed, name string) bool {
	a, b := fold(typed), fold(name)
	return a == b || !Series(a, b) && a != "" && strings.HasPrefix(b, a[:1]) && Mistyped(a, b) && (len(b) > 4 && levenshtein.ComputeDistance(a, b) == 1 || len(b) > 3 && sameLetters(a, b))
}

// Series reports whether two names differ only in the number at their end.
func Series(a, b string) bool {
	const digits = "0123456789"
	return !Same(a, b) && strings.TrimRight(a, digits) == strings.TrimRight(b, digits)
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// Hint finishes a message about an unknown name: it suggests the nearest
// name, or else lists the choices.
func Hint(typed string, names []string) string {
	const most = 20
	if name := Nearest(typed, names); name != "" {
		return fmt.Sprintf("did you mean %q?", name)
	}
	switch {
	case len(names) == 0:
		return "there are none"
	case len(names) > most:
		return fmt.Sprintf("choose from %s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return "choose from " + strings.Join(names, ", ")
}
