// Package suggest finds the name that a person or a model probably meant.
package suggest

import (
	"fmt"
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

// Typo is like Nearest, but allows only a slip of the finger.
func Typo(typed string, names []string) string {
	if name := Nearest(typed, names); name != "" && levenshtein.ComputeDistance(fold(typed), fold(name)) <= 2 {
		return name
	}
	return ""
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// Hint finishes a message about an unknown name: it asks after the nearest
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
