package scenario

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/suggest"
)

// Select returns, in their order, the scenarios that fit one of the globs, and
// the globs that fit none.
func Select(all []*Scenario, globs []string) (kept []*Scenario, unmatched []string) {
	for _, glob := range globs {
		if !slices.ContainsFunc(all, compileGlob(glob)) {
			unmatched = append(unmatched, glob)
		}
	}
	fits := Fits(globs)
	return slices.DeleteFunc(slices.Clone(all), func(s *Scenario) bool { return !fits(s) }), unmatched
}

type wantedKey struct{}

// ToPlay returns a context in which a Loader prepares only the scenarios with the
// given ids for playing. It still reads and checks the others, but does not set up
// their worlds where those are shared, and so may not know their tools.
func ToPlay(ctx context.Context, ids ...string) context.Context {
	sorted := slices.Sorted(slices.Values(ids))
	return context.WithValue(ctx, wantedKey{}, func(s *Scenario) bool {
		_, found := slices.BinarySearch(sorted, s.ID)
		return found
	})
}

// ToPlaySelected is [ToPlay] for the scenarios that [Select] keeps.
func ToPlaySelected(ctx context.Context, globs []string) context.Context {
	return context.WithValue(ctx, wantedKey{}, Fits(globs))
}

// Fits returns a test of whether a scenario's id or tags fit one of the globs.
func Fits(globs []string) func(*Scenario) bool {
	var tests []func(*Scenario) bool
	for _, glob := range globs {
		tests = append(tests, compileGlob(glob))
	}
	return func(s *Scenario) bool {
		return slices.ContainsFunc(tests, func(fits func(*Scenario) bool) bool { return fits(s) })
	}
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

// GlobHint suggests what to write in place of a glob that fits nothing.
func GlobHint(glob string, all []*Scenario) string {
	var ids, tags []string
	for _, s := range all {
		if filepath.Base(s.File) == filepath.Base(glob) && !strings.Contains(s.ID, "/") {
			return fmt.Sprintf("it takes ids and not files; did you mean %q?", s.ID)
		}
		ids = append(ids, s.ID)
		for _, tag := range s.Tags {
			tags = append(tags, "tag:"+redact.New(s.Secrets...).Text(tag))
		}
	}
	tags = slices.Compact(slices.Sorted(slices.Values(tags)))
	if strings.HasPrefix(glob, "tag:") || slices.Contains(tags, "tag:"+glob) {
		return suggest.Hint("tag:"+strings.TrimPrefix(glob, "tag:"), tags)
	}
	return suggest.Hint(glob, slices.Compact(slices.Sorted(slices.Values(ids))))
}
