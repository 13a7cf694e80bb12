package scenario

import (
	"iter"
	"path"
	"path/filepath"
	"strings"

	"github.com/proctor/proctor/value"
)

// Survey yields the scenarios that the targets name, with only their ids and tags. It
// prepares no world and passes over mistakes, so a target may hold other files too.
func (l *Loader) Survey(targets []string) iter.Seq[*Scenario] {
	return func(yield func(*Scenario) bool) {
		// A separate loader is used so that these files do not stay in the cache of l.
		l := &Loader{Suites: l.Suites, Getenv: l.Getenv}
		for _, target := range targets {
			sources, _ := l.find(target) // What was found before an error is still of use.
			for _, source := range sources {
				l.files = nil
				d := &decoder{loader: l}
				root := l.root(source, &d.problems)
				if root.Get("turns").IsNull() {
					continue
				}
				rows := []*row{nil}
				if !root.Get("cases").IsNull() {
					rows = nil
					for _, r := range d.cases(root) {
						rows = append(rows, &r)
					}
				}
				for _, d.row = range rows {
					d.scenario, d.constants = &Scenario{File: source.name()}, d.constantNames(value.Object{})
					if d.identify(root); !yield(d.scenario) {
						return
					}
				}
			}
		}
	}
}

// identify reads the id and the tags.
func (d *decoder) identify(root *node) {
	s := d.scenario
	s.ID = d.text(root.Get("id"), "id")
	if s.ID == "" {
		name := filepath.Base(s.File)
		s.ID = strings.TrimSuffix(name, path.Ext(name))
	}
	if d.row != nil {
		s.ID += "/" + d.row.name
	}
	s.Tags = d.texts(root.Get("tags"), "a tag")
}
