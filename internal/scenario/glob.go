package scenario

import (
	"regexp"
	"slices"
	"strings"
)

var globPart = regexp.MustCompile(`\*|\?|\[[!^]?[\w.-]+\]|.`)

// Glob returns a test of a scenario's id, or after "tag:" of its tags. A * matches
// a slash too, since an id is no path.
func Glob(glob string) func(*Scenario) bool {
	pattern, byTag := strings.CutPrefix(glob, "tag:")
	re, err := regexp.Compile("^" + globPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case len(part) > 2 && part[0] == '[':
			return strings.Replace(part, "[!", "[^", 1)
		}
		return regexp.QuoteMeta(part)
	}) + "$")
	return func(s *Scenario) bool {
		if s.ID == glob || err != nil {
			return s.ID == glob
		}
		if byTag {
			return slices.ContainsFunc(s.Tags, re.MatchString)
		}
		return re.MatchString(s.ID)
	}
}
