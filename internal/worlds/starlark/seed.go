package starlark

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/document"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A layer is one part of a seed. Layers with the same name have the same content.
type layer struct {
	name    string
	content value.Object
}

type seedKey struct{}

// layers reads `seed`: a file, a mapping, or a list of those. It is nil if one
// of them cannot be read.
func (s *setup) layers(ctx context.Context) []layer {
	given := s.settings.Get("seed")
	items, listed := given.([]any)
	if !listed && given != nil {
		items = []any{given}
	}
	layers := []layer{}
	for i, item := range items {
		at := []string{"seed"}
		if listed {
			at = append(at, strconv.Itoa(i))
		}
		switch item := item.(type) {
		case value.Object:
			layers = append(layers, layer{item.String(), item})
		case string:
			if l, err := readLayer(ctx, item, at); err != nil {
				s.refuse(at, "%v", err)
			} else {
				layers = append(layers, l)
			}
		default:
			s.refuse(at, "seed must be a mapping of collections, the name of a JSON or YAML file, or a list of those")
		}
	}
	if len(layers) < len(items) {
		return nil
	}
	return layers
}

func readLayer(ctx context.Context, name string, at []string) (layer, error) {
	file, err := world.ReadFile(ctx, name, at...)
	if err != nil {
		return layer{}, err
	}
	return keep(file, seedKey{}, func() (layer, error) {
		var problems document.Problems
		root := document.Parse(file.Name(), file.Content(), &problems)
		if err := problems.Err(); err != nil {
			return layer{}, err
		}
		content, ok := root.Data().(value.Object)
		if !ok {
			return layer{}, fmt.Errorf(`%s must hold a mapping of collections, such as {"orders": {"A-1": {"paid": 30}}}`, file.Name())
		}
		return layer{strconv.Quote(file.Name()), content}, nil
	})
}

// seed merges layers. Scenarios with the same layers get the very same object,
// by which the redactor and the store know that they have met it.
func (p *program) seed(layers []layer) world.State {
	var names strings.Builder
	for _, l := range layers {
		names.WriteString(l.name)
	}
	state, ok := p.seeds[names.String()]
	if ok {
		return state
	}
	for _, l := range layers {
		state = value.Merge(state, l.content)
	}
	for _, name := range slices.Concat(p.collections, p.ledgers) {
		if state.Get(name) == nil {
			state = state.With(name, value.Object{})
		}
	}
	p.seeds[names.String()] = state
	return state
}
