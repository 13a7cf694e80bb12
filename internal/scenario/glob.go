package scenario

import (
	"regexp"
	"slices"
	"strings"
)

// Select returns, in their order, the scenarios that fit one of the globs, and
// the globs that fit none.
func Select(all []*Scenario, globs []string) (kept []*Scenario, unmatched []string) {
	chosen := map[*Scenario]bool{}
	for _, glob := range globs {
		fits, found := compileGlob(glob), false
		for _, s := range all {
			if fits(s) {
				chosen[s], found = true, true
			}
		}
		if !found {
			unmatched = append(unmatched, glob)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *Scenario) bool { return !chosen[s] }), unmatched
}

var globPart = regexp.MustCompile(`\*|\?|\[[!^]?[\w.-]+\]|.`)

// compileGlob returns a test of a scenario's id, or after "tag:" of its tags. A * matches
// a slash too, since an id is no path.
func compileGlob(glob string) func(*Scenario) bool {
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
