package store

import (
	"context"
	"slices"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// splitSetups returns events in which the setup of each step is replaced by the hash of
// a part, and those parts. A setup holds the prompt and all the tools, so it is often
// larger than the rest of the record, and most trials of a run have the same one.
func (s *Store) splitSetups(run string, events []record.Event) ([]record.Event, []part) {
	var parts []part
	for i := range events {
		step := events[i].Step
		if step == nil || step.Setup.Len() == 0 {
			continue
		}
		if parts == nil {
			events = slices.Clone(events)
		}
		p := s.partFor(run, step.Setup)
		parts, events[i].Step = append(parts, p), new(*step)
		events[i].Step.Setup = value.NewObject("part", p.hash)
	}
	return events, parts
}

// joinSetups puts back what splitSetups took out.
func (s *Store) joinSetups(ctx context.Context, events []record.Event, parts partCache) error {
	for _, e := range events {
		if e.Step == nil || e.Step.Setup.Len() == 0 {
			continue
		}
		setup, err := parts.get(ctx, s, e.Step.Setup.Text("part"), value.Parse)
		if err != nil {
			return err
		}
		e.Step.Setup, _ = setup.(value.Object)
	}
	return nil
}
