package starlark

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A layer is one part of a seed. Layers with the same name have the same content.
type layer struct {
	name    string
	content value.Object
	// at is the layer's path in the settings. file is the file that it was read from, or nil.
	at   []string
	file worldfile.File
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
		case nil:
			layers = append(layers, layer{})
		case value.Object:
			l := layer{name: item.String(), content: withCollections(item), at: at}
			s.refuseMistake(l, inconsistentField(item, true))
			layers = append(layers, l)
		case string:
			if l, err := readLayer(ctx, item, at); err != nil {
				s.refuse(at, "%v", err)
			} else {
				l.at = at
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
	file, err := worldfile.Read(ctx, name, at...)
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
		if !ok && !root.IsNull() {
			return layer{}, fmt.Errorf(`%s: a seed is a mapping of collections, such as {"orders": {"A-1": {"paid": 30}}}`, root.Pos)
		}
		if found := inconsistentField(content, !strings.EqualFold(path.Ext(file.Name()), ".json")); found != nil {
			return layer{}, fmt.Errorf("%s: %s", root.Locate(found.path...), found.message)
		}
		return layer{name: strconv.Quote(file.Name()), content: withCollections(content), file: file}, nil
	})
}

// withCollections reads a collection that was left empty as one with no entities.
func withCollections(seed value.Object) value.Object {
	for name, entities := range seed.All() {
		if entities == nil {
			seed = seed.With(name, value.Object{})
		}
	}
	return seed
}

func (s *setup) refuseMistake(l layer, found *seedMistake) {
	switch {
	case found == nil:
	case l.file == nil:
		s.refuse(slices.Concat(l.at, found.path), "%s", found.message)
	default:
		// Parse the file again to find the line. Keeping every position would take more memory than the data.
		root := document.Parse(l.file.Name(), l.file.Content(), new(document.Problems))
		s.refuse(l.at, "%s: %s", root.Locate(found.path...), found.message)
	}
}

// textAsFlag checks a layer, and caches the result for a file, since many cases may share a large
// seed. It skips JSON files, where the quotes show that text is meant.
func (p *program) textAsFlag(l layer) *seedMistake {
	if l.file == nil {
		return p.vocab.textAsFlag(l.content)
	} else if strings.EqualFold(path.Ext(l.file.Name()), ".json") {
		return nil
	}
	found, _ := keep(l.file, p, func() (*seedMistake, error) { return p.vocab.textAsFlag(l.content), nil })
	return found
}

// seed merges layers. Scenarios with the same layers get the very same object,
// so that the redactor and the store need to read it only once.
func (s *setup) seed(p *program, layers []layer) world.State {
	var names strings.Builder
	for _, l := range layers {
		names.WriteString(l.name)
	}
	state, ok := p.seeds[names.String()]
	if ok {
		return state
	}
	var declared value.Object
	for _, name := range slices.Concat(p.collections, p.ledgers) {
		declared = declared.With(name, value.Object{})
	}
	for _, l := range layers {
		s.refuseMistake(l, cmp.Or(caseClash(declared, l.content), caseClash(state, l.content), p.textAsFlag(l)))
		state = value.Merge(state, l.content)
	}
	for name := range declared.All() {
		if state.Get(name) == nil {
			state = state.With(name, value.Object{})
		}
	}
	if s.mistakes == nil {
		p.seeds[names.String()] = state
	}
	return state
}
