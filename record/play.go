package record

import (
	"slices"

	"github.com/proctor/proctor/value"
)

// A Play is the record of a run of the reference script in a separate world.
type Play struct {
	Events []Event `json:"events"`
	// Turns are the numbers of the turns that began.
	Turns []int `json:"turns"`
	// Offered names the tools that were offered to the script, or withheld from it.
	Offered []string `json:"offered,omitzero"`
	// Stop is set if the script did not finish.
	Stop *Stop `json:"stop,omitzero"`
}

// Play returns the trial's events and turns, without its seed and verdicts. The events are later applied
// to another seed, so the first change to each long text or list holds whole values instead of a splice.
func (t *Trial) Play() *Play {
	course := &Trial{Events: slices.Clone(t.Events)}
	c, changed := cursor{state: t.Seed, events: t.Events}, map[string]bool{}
	for i, diff := range course.diffs {
		*diff = slices.Clone(*diff)
		for j, change := range *diff {
			if place := value.JSON(change.Path); change.At != nil && !changed[place] {
				(*diff)[j], changed[place] = change.Whole(c.before(i)), true
			}
		}
	}
	p := &Play{Events: course.Events, Stop: t.Stop, Offered: t.Offered()}
	for _, turn := range t.Turns {
		p.Turns = append(p.Turns, turn.Number)
	}
	return p
}

// Trial returns the play as a trial that starts from the seed of another.
func (p *Play) Trial(other *Trial) *Trial {
	t := &Trial{Seed: other.Seed, Ledgers: other.Ledgers, Events: p.Events, Stop: p.Stop}
	for _, number := range p.Turns {
		t.Turns = append(t.Turns, Turn{Number: number, Exposure: Exposure{Always: p.Offered}})
	}
	return t
}

// Offered returns the names of all tools in the exposure of any turn, withheld ones too.
func (t *Trial) Offered() []string {
	var names []string
	for _, turn := range t.Turns {
		names = append(names, turn.Exposure.Always...)
		for _, tool := range turn.Exposure.Optional {
			names = append(names, tool.Tool)
		}
		for _, tool := range turn.Exposure.Withheld {
			names = append(names, tool.Tool)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
