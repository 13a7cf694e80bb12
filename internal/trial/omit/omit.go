// Package omit removes the unchanged files of a large folder from a record once it has been judged.
// It also detects expectations that would mistake an omitted or unobserved file for a missing one.
package omit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// maxFiles is the size up to which a record keeps all files of a folder.
const maxFiles = 1000

// Files leaves out of a judged and redacted record the files of a large folder that
// neither the agent nor the script changed, and that no `state` expectation names.
func Files(s *scenario.Scenario, rec *record.Trial) {
	for name := range rec.Seed.All() {
		files := rec.Seed.Object(name)
		if _, isFolder := s.World.Folders[name]; !isFolder || files.Len() <= maxFiles || rec.Omission(name).Count > 0 {
			continue
		}
		keep := changedFiles(rec, name)
		for _, e := range scenario.Leaves(s.Expectations()...) {
			if id, _ := reads(&e, name); id != "" {
				keep[id] = true
			}
		}
		var kept value.Builder
		for id, file := range files.All() {
			if keep[id] {
				kept.Add(id, file)
			}
		}
		if few := kept.Object(); few.Len() < files.Len() {
			omission := record.Omission{Collection: name, Count: files.Len() - few.Len(), SHA256: rec.SeedHash(name)}
			rec.Seed, rec.Omitted = rec.Seed.With(name, few), append(slices.Clip(rec.Omitted), omission)
		}
	}
}

// Needed reports whether one of a scenario's expectations may read a file that the record has left out.
func Needed(s *scenario.Scenario, rec *record.Trial) bool {
	return slices.ContainsFunc(scenario.Leaves(s.Expectations()...), func(e scenario.Expectation) bool { return Check(&e, rec) != nil })
}

// changedFiles returns the files of a folder that any diff of the record mentions.
func changedFiles(rec *record.Trial, folder string) map[string]bool {
	ids := map[string]bool{}
	diffs, events := []*world.Diff{rec.Reference}, rec.Events
	for _, turn := range rec.Turns {
		diffs = append(diffs, turn.Reference)
	}
	if rec.Script != nil {
		events = slices.Concat(events, rec.Script.Events)
	}
	for i := range events {
		diffs = append(diffs, &events[i].Diff)
	}
	for _, diff := range slices.DeleteFunc(diffs, func(d *world.Diff) bool { return d == nil }) {
		for _, c := range *diff {
			if len(c.Path) > 1 && c.Path[0] == folder {
				ids[c.Path[1]] = true
			}
		}
	}
	return ids
}

// reads reports which unchanged files of a folder an expectation can read: none, the one with
// the given id, or all. An expression that reads the folder is assumed to read all of them.
func reads(e *scenario.Expectation, folder string) (id string, all bool) {
	if e.Check != nil {
		for _, name := range []string{"state", "before"} {
			fields, otherwise := e.Check.FieldsOf(name)
			all = all || otherwise || slices.Contains(fields, folder)
		}
		return "", all
	}
	all = e.Kind == "state" && expr.Open(e.Spec.Get("state")) || walk.Any(e.Spec, nil, func(leaf any) bool {
		placeholder, ok := leaf.(*expr.Template)
		return ok && (strings.Contains(placeholder.Source, "state") || strings.Contains(placeholder.Source, "before"))
	})
	if all || e.Kind != "state" {
		return "", all
	}
	switch p, err := match.ParsePath(expr.Text(e.Spec.Get("state"))); {
	case err != nil || !p.Meets([]string{folder}):
		return "", false
	case len(p) == 1 || p[1].Wild:
		return "", true
	default:
		return p[1].Key, false
	}
}

// Check returns an error if an expectation may read a file that the record has left out.
func Check(e *scenario.Expectation, rec *record.Trial) error {
	for _, o := range rec.Omitted {
		if id, all := reads(e, o.Collection); all || id != "" && !rec.Seed.Object(o.Collection).Has(id) && !changedFiles(rec, o.Collection)[id] {
			return fmt.Errorf("it may read one of the %d unchanged files that the record has left out of %s", o.Count, o.Collection)
		}
	}
	return nil
}
