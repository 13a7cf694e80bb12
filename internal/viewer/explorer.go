package viewer

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/internal/viewer/view"
)

// A facet is one way to narrow the list.
type facet struct {
	key, label string
	values     func(*entry) []string
	// labels gives the text to show for values that are not clear by themselves.
	labels map[string]string
}

var facets = []facet{
	{key: "suite", label: "Suite", values: func(e *entry) []string { return []string{e.listed.Suite} }},
	{key: "group", label: "Group", values: func(e *entry) []string { return []string{e.listed.Group} }},
	{
		key: "disposition", label: "Disposition", values: (*entry).dispositions,
		labels: map[string]string{"always": "Always tool", "optional": "Optional tool", "world": "World's own act"},
	},
	{key: "role", label: "Role", values: (*entry).roles},
	{key: "claim", label: "Claim", values: (*entry).claims},
	{
		key: "parity", label: "Script's verdict", values: func(e *entry) []string { return []string{string(e.line().Verdict)} },
		labels: map[string]string{"pass": "Pass", "fail": "Fail", "error": "Error", "skipped": "Skipped", "not_run": "Not run"},
	},
}

// facetEscapes reads one value of a list in which commas separate the values.
var facetEscapes = strings.NewReplacer("%2C", ",", "%25", "%")

const examples = 3

func (s *Server) listScenarios(r *http.Request) (any, error) {
	entries, mistakes := s.catalog.all(r.Context())
	query := r.URL.Query()
	selected, counts := make([][]string, len(facets)), make([]map[string]int, len(facets))
	for i, f := range facets {
		counts[i] = map[string]int{}
		for v := range strings.SplitSeq(strings.Join(query[f.key], ","), ",") {
			if v = facetEscapes.Replace(v); v != "" {
				selected[i], counts[i][v] = append(selected[i], v), 0
			}
		}
	}
	c := api.Catalog{Total: len(entries), Mistakes: mistakes}
	for _, e := range entries {
		if !e.count(strings.Fields(strings.ToLower(query.Get("q"))), selected, counts) {
			continue
		}
		c.Shown++
		i := slices.IndexFunc(c.Groups, func(g api.Group) bool { return g.Name == e.listed.Group })
		if i < 0 {
			i, c.Groups = len(c.Groups), append(c.Groups, api.Group{Name: e.listed.Group, Topic: topic(entries, e)})
		}
		c.Groups[i].Scenarios = append(c.Groups[i].Scenarios, e.line())
	}
	for i, f := range facets {
		v := api.Facet{Key: f.key, Label: f.label}
		for _, option := range slices.Sorted(maps.Keys(counts[i])) {
			v.Options = append(v.Options, api.Option{Value: option, Label: cmp.Or(f.labels[option], option), Count: counts[i][option]})
		}
		c.Facets = append(c.Facets, v)
	}
	c.Examples = pickExamples(entries)
	return c, nil
}

// topic returns the first tag of a built-in scenario that every scenario of its group has. A local
// group gets no topic, since its owner chose its name.
func topic(entries []*entry, of *entry) string {
	for _, tag := range of.listed.Tags {
		lacks := func(e *entry) bool {
			return e.listed.Suite == of.listed.Suite && e.listed.Group == of.listed.Group && !slices.Contains(e.listed.Tags, tag)
		}
		if of.scenario.Suite != "" && tag != of.listed.Group && !slices.ContainsFunc(entries, lacks) {
			return tag
		}
	}
	return ""
}

// count reports whether an entry matches a search. It also adds the entry to a facet's counts if
// the entry matches the words and all the other facets.
func (e *entry) count(words []string, selected [][]string, counts []map[string]int) bool {
	haystack := e.listed.ID + " " + strings.Join(e.listed.Tags, " ") + " "
	for _, span := range e.listed.Title {
		haystack += span.Text
	}
	haystack = strings.ToLower(haystack)
	found := !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(haystack, word) })

	values := make([][]string, len(facets))
	var missed []int
	for i, f := range facets {
		values[i] = slices.Compact(slices.Sorted(slices.Values(f.values(e))))
		if selected[i] != nil && !slices.ContainsFunc(values[i], func(v string) bool { return slices.Contains(selected[i], v) }) {
			missed = append(missed, i)
		}
	}
	for i := range facets {
		step := 0
		if found && (missed == nil || slices.Equal(missed, []int{i})) {
			step = 1
		}
		for _, v := range values[i] {
			counts[i][v] += step
		}
	}
	return found && missed == nil
}

// pickExamples takes the longest conversations that are known to pass, from
// different groups.
func pickExamples(entries []*entry) []api.Listed {
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.listed.Turns - a.listed.Turns })
	var picked []api.Listed
	for _, e := range entries {
		line := e.line()
		if len(picked) < examples && line.Verdict == api.Pass && !slices.ContainsFunc(picked, func(l api.Listed) bool { return l.Group == line.Group }) {
			picked = append(picked, line)
		}
	}
	return picked
}

func (s *Server) getScenario(r *http.Request) (any, error) {
	e, err := s.catalog.find(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return e.describe()
}

// withWorldSlot runs work that opens worlds, after waiting for a free slot.
func (s *Server) withWorldSlot(ctx context.Context, work func() (any, error)) (any, error) {
	select {
	case s.worldSlots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { <-s.worldSlots }()
	return work()
}

func (s *Server) playScenario(r *http.Request) (any, error) {
	e, err := s.catalog.playable(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return s.withWorldSlot(r.Context(), func() (any, error) {
		rec, err := e.play(r.Context())
		if err != nil {
			return nil, err
		}
		t, items := view.Trial(rec)
		return api.Played{Trial: t, Items: items}, nil
	})
}

func (s *Server) auditScenario(r *http.Request) (any, error) {
	e, err := s.catalog.playable(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return s.withWorldSlot(r.Context(), func() (any, error) {
		// The audit cuts long text short, after which a secret could not be found.
		audited := *e.scenario
		audited.Secrets = slices.Concat(audited.Secrets, s.config.Secrets)
		report, err := audit.One(r.Context(), &audited)
		if err != nil {
			return nil, err
		}
		return view.Audit(report, e.plan.Redactor()), nil
	})
}
