package run

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/record"
)

const tagPrefix = "tag:"

var wordPattern = regexp.MustCompile(`[\pL\pN]+`)

// mayBeMistyped errs on the side of true, because a scenario that escapes its gate can fail unnoticed. It excludes very
// short words and numbered ones, such as "eu" and "tier1", which differ by a letter on purpose.
func mayBeMistyped(typed, word string) bool {
	return suggest.Same(typed, word) || len(word) > 2 && suggest.Mistyped(typed, word) && !suggest.Series(typed, word)
}

// A spelling finds the scenarios that globs leave out only because of a typing mistake.
type spelling struct {
	// written has all of the user's globs. What they name is never taken for a mistake.
	written []string
	// alike says whether the first word may be a misspelling of the second.
	alike func(typed, word string) bool
}

// nearMiss describes a scenario that fits none of the globs, but would fit one if its id or
// one of its tags were spelt a little differently. It returns "" if there is none.
func (sp spelling) nearMiss(globs []string, scenarios []*scenario.Scenario) string {
	fitsAny := scenario.Fits(globs)
	// A built-in suite has no misspellings, and the user could not edit it.
	leftOut := slices.DeleteFunc(slices.Clone(scenarios), func(s *scenario.Scenario) bool { return s.Suite != "" || fitsAny(s) })
	for _, glob := range globs {
		find := sp.missedID
		if strings.HasPrefix(glob, tagPrefix) {
			find = sp.missedTag
		}
		if s, how := find(glob, leftOut, scenarios); s != nil {
			return cmp.Or(s.File, s.ID) + ", whose " + redact.New(s.Secrets...).Text(how)
		}
	}
	return ""
}

// missedID looks only for obvious mistakes, because ids often resemble each other. A glob
// without a wildcard names a single scenario, and so cannot have missed a second one.
func (sp spelling) missedID(glob string, leftOut, _ []*scenario.Scenario) (*scenario.Scenario, string) {
	if !strings.ContainsAny(glob, "*?[") {
		return nil, ""
	}
	fits := scenario.Fits([]string{glob})
	sp.alike = suggest.Obvious
	for _, s := range leftOut {
		if meant := sp.respell(s.ID, []string{glob}); fits(&scenario.Scenario{ID: meant}) {
			return s, fmt.Sprintf("id %q may be meant as %q", s.ID, meant)
		}
	}
	return nil, ""
}

func (sp spelling) missedTag(glob string, leftOut, all []*scenario.Scenario) (*scenario.Scenario, string) {
	fitsScenario := scenario.Fits([]string{glob})
	fits := func(tag string) bool { return fitsScenario(&scenario.Scenario{Tags: []string{tag}}) }
	// Add the tags that do match, since they spell out a word of which the glob may give only the start.
	right, tried := []string{strings.TrimPrefix(glob, tagPrefix)}, map[string]bool{}
	for _, s := range all {
		for _, tag := range s.Tags {
			if !slices.Contains(right, tag) && fits(tag) {
				right = append(right, tag)
			}
		}
	}
	for _, s := range leftOut {
		for _, tag := range s.Tags {
			if tried[tag] || slices.Contains(sp.written, tagPrefix+tag) {
				continue
			}
			tried[tag] = true
			// One text may hold several tags by mistake, as in `tags: safety, money`.
			parts := strings.FieldsFunc(strings.TrimPrefix(tag, tagPrefix), func(r rune) bool { return strings.ContainsRune(" ,;#@", r) })
			for _, part := range append(parts, tag) {
				if meant := sp.respell(strings.Trim(part, ".:!?"), right); fits(meant) {
					return s, fmt.Sprintf("tag %q may be meant as %q", tag, meant)
				}
			}
		}
	}
	return nil, ""
}

// respell replaces each word of name that looks like a misspelling of a word in models.
func (sp spelling) respell(name string, models []string) string {
	right, written := words(models), words(sp.written)
	for _, model := range models {
		// Several words may have been typed as one.
		right = append(right, strings.Join(words([]string{model}), ""))
	}
	meant := wordPattern.ReplaceAllStringFunc(name, func(word string) string {
		if i := slices.IndexFunc(right, func(other string) bool { return sp.alike(word, other) }); i >= 0 && !slices.Contains(written, word) {
			return right[i]
		}
		return word
	})
	if i := slices.IndexFunc(models, func(model string) bool { return suggest.Same(name, model) || suggest.Same(meant, model) }); i >= 0 {
		return models[i]
	}
	return meant
}

func words(texts []string) []string { return wordPattern.FindAllString(strings.Join(texts, " "), -1) }

// Choose keeps the scenarios that fit the globs of --only. It refuses a choice that leaves
// some out by mistake, since the run could pass without them. If nothing fits, nothing is
// run, so that is no error here.
func Choose(all []*scenario.Scenario, globs []string, config string, own ...record.Gate) ([]*scenario.Scenario, error) {
	kept, unmatched := scenario.Select(all, globs)
	if len(kept) > 0 && len(unmatched) > 0 {
		return nil, errors.New(NoneFits(unmatched[0], all))
	} else if len(kept) == 0 {
		return nil, nil
	}
	return kept, CheckChoice(all, globs, config, own...)
}

// NoneFits returns the message for a glob of --only that matches no scenario, with a suggestion.
func NoneFits(glob string, all []*scenario.Scenario) string {
	return fmt.Sprintf("no scenario fits --only %q; %s", glob, scenario.GlobHint(glob, all))
}

// CheckChoice refuses globs that leave out a scenario with an obviously misspelt tag. A tag that any gate names does
// not count as misspelt. config is the path of the project's file, or "" for the nearest one.
func CheckChoice(all []*scenario.Scenario, globs []string, config string, own ...record.Gate) error {
	// Globs on ids are not checked, since a user may well want one id and not a similar one.
	byID := slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return strings.HasPrefix(glob, tagPrefix) })
	byTag := slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return slices.Contains(byID, glob) })
	if len(byTag) == 0 {
		return nil
	}
	file, err := agents.ChooseConfig(config)
	if err != nil {
		return err
	}
	names := spelling{slices.Concat(globs, globsOf(allGates(file, own))), suggest.Obvious}
	if missed := names.nearMiss(byTag, slices.DeleteFunc(slices.Clone(all), scenario.Fits(byID))); missed != "" {
		return fmt.Errorf("the choice by tag leaves out %s; correct that tag, or if it is meant, name it in a gate", missed)
	}
	return nil
}

func allGates(file *agents.Config, own []record.Gate) (gates []record.Gate) {
	for _, g := range file.Gates() {
		gates = append(gates, g.Gate)
	}
	return append(gates, own...)
}

func globsOf(gates []record.Gate) (globs []string) {
	for _, g := range gates {
		globs = append(globs, g.Only...)
	}
	return globs
}
