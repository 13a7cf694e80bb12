package redact

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A long text that is appended to again and again has many versions, and searching each would take
// time in proportion to their number squared. Each version is the start of the last one and holds
// nothing that the last one lacks. So this file searches the last version and the added pieces.

// A growth is a series of versions of one text, each of which was made by appending to the one before.
type growth struct {
	// field is the name under which the text stands, and text is its last version.
	field, text string
	// ends has the length of each version, and clean its redacted form.
	ends  []int
	clean []string
}

// growths holds the series in the order in which they began, and by the place of their text.
type growths struct {
	all     []*growth
	byPlace map[string][]*growth
}

func isLong(v any) bool {
	text, _ := v.(string)
	return len(text) >= 1<<10
}

// add notes a change with whole values if it appends to a long text, and then returns what it added.
func (gs *growths) add(field string, c world.Change) (piece string, appended bool) {
	before, _ := c.Before.(string)
	after, _ := c.After.(string)
	if !isLong(c.Before) || !strings.HasPrefix(after, before) {
		return "", false
	}
	if gs.byPlace == nil {
		gs.byPlace = map[string][]*growth{}
	}
	place := value.JSON(c.Path)
	series := gs.byPlace[place]
	if len(series) == 0 || series[len(series)-1].field != field || series[len(series)-1].text != before {
		series = append(series, &growth{field: field})
		gs.all, gs.byPlace[place] = append(gs.all, series[len(series)-1]), series
	}
	g := series[len(series)-1]
	g.text, g.ends = after, append(g.ends, len(after))
	return after[len(before):], true
}

// changesOf returns a function like [Redactor.Change] for the changes of one record.
func (r *Redactor) changesOf(t *record.Trial) func(world.Change) world.Change {
	var grown growths
	for e := range record.WholeEvents(t.Seed, t.Events) {
		for _, diff := range []world.Diff{e.Diff, e.Ledger} {
			for _, c := range diff {
				if isLong(c.Before) {
					grown.add(changedField(c, value.Object{}), c)
				}
			}
		}
	}
	if grown.all == nil {
		return r.Change
	}
	for _, g := range grown.all {
		g.redact(r)
	}
	return func(c world.Change) world.Change {
		text, _ := c.After.(string)
		for _, g := range grown.byPlace[value.JSON(c.Path)] {
			if i, found := slices.BinarySearch(g.ends, len(text)); found && strings.HasPrefix(g.text, text) {
				c.After = nil
				c = r.Change(c)
				c.After = g.clean[i]
				return c
			}
		}
		return r.Change(c)
	}
}

// redact sets the redacted form of each version.
func (g *growth) redact(r *Redactor) {
	last := len(g.ends) - 1
	g.clean = make([]string, last+1)
	pieces := make([]string, last+1)
	for i := 1; i <= last; i++ {
		pieces[i] = r.Text(g.text[g.ends[i-1]:g.ends[i]])
	}
	search := func(i int) { g.clean[i] = r.scalar(g.field, g.text[:g.ends[i]]) }
	var between func(from, to int)
	between = func(from, to int) {
		if to-from < 2 {
			return
		}
		if g.clean[from]+strings.Join(pieces[from+1:to+1], "") == g.clean[to] {
			for i := to; i > from+1; i-- {
				g.clean[i-1] = strings.TrimSuffix(g.clean[i], pieces[i])
			}
			return
		}
		// Some piece is redacted differently in context, such as half of a secret, so bisect to find it.
		middle := (from + to) / 2
		search(middle)
		between(from, middle)
		between(middle, to)
	}
	if search(0); last > 0 {
		search(last)
		between(0, last)
	}
}
