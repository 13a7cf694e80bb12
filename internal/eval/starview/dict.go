package starview

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/value"
)

// A Dict behaves as Starlark's dict does. Its keys are those of base, and then
// those that were added. Once frozen, it is safe for concurrent use.
type Dict struct {
	// base is the object that it shows, without the keys that were removed.
	base value.Object
	// held overrides values of base. It has those that were assigned, and each list or
	// dict that the program has read, since the program may go on to change it.
	held map[string]starlark.Value
	// added has the keys that are not in base. It is nil until one is added.
	added *starlark.Dict

	// asWritten says that the numbers in base keep their digits. Such a Dict is frozen.
	asWritten bool
	frozen    bool
	iterators int
}

var (
	_ starlark.IterableMapping = (*Dict)(nil)
	_ starlark.HasSetKey       = (*Dict)(nil)
	_ starlark.Sequence        = (*Dict)(nil)
	_ starlark.Comparable      = (*Dict)(nil)
	_ starlark.HasBinary       = (*Dict)(nil)
	_ starlark.HasAttrs        = (*Dict)(nil)
)

func (d *Dict) Type() string          { return "dict" }
func (d *Dict) Truth() starlark.Bool  { return d.Len() > 0 }
func (d *Dict) Hash() (uint32, error) { return 0, errors.New("unhashable type: dict") }

func (d *Dict) Len() int {
	if d.added == nil {
		return d.base.Len()
	}
	return d.base.Len() + d.added.Len()
}

func (d *Dict) Freeze() {
	if d.frozen {
		return
	}
	d.frozen = true
	for key := range d.held {
		d.member(key, nil).Freeze()
	}
	if d.added != nil {
		d.added.Freeze()
	}
}

// inBase returns the key as text if base has it.
func (d *Dict) inBase(k starlark.Value) (string, bool) {
	key, ok := k.(starlark.String)
	return string(key), ok && d.base.Has(string(key))
}

func (d *Dict) Get(k starlark.Value) (starlark.Value, bool, error) {
	if key, ok := k.(starlark.String); ok {
		if raw, found := d.base.Lookup(string(key)); found {
			return d.member(string(key), raw), true, nil
		}
	}
	if d.added != nil {
		return d.added.Get(k)
	}
	_, err := k.Hash()
	return starlark.None, false, err
}

func (d *Dict) member(key string, raw any) starlark.Value {
	if end, ok := d.held[key].(*listEnd); ok {
		d.held[key] = end.whole()
	}
	if v, ok := d.held[key]; ok {
		return v
	}
	if d.asWritten {
		v := OfWritten(raw)
		v.Freeze()
		return v
	}
	v := Of(raw)
	switch v.(type) {
	case *Dict, *starlark.List:
		if d.frozen {
			v.Freeze()
		} else {
			d.hold(key, v)
		}
	}
	return v
}

func (d *Dict) hold(key string, v starlark.Value) {
	if d.held == nil {
		d.held = map[string]starlark.Value{}
	}
	d.held[key] = v
}

func (d *Dict) writable(verb string) error {
	switch {
	case d.frozen:
		return fmt.Errorf("cannot %s frozen hash table", verb)
	case d.iterators > 0:
		return fmt.Errorf("cannot %s hash table during iteration", verb)
	}
	return nil
}

func (d *Dict) SetKey(k, v starlark.Value) error {
	if err := d.writable("insert into"); err != nil {
		return err
	}
	if key, ok := d.inBase(k); ok {
		d.hold(key, v)
		return nil
	}
	if d.added == nil {
		d.added = new(starlark.Dict)
	}
	return d.added.SetKey(k, v)
}

func (d *Dict) remove(k starlark.Value) (starlark.Value, bool, error) {
	if err := d.writable("delete from"); err != nil {
		return nil, false, err
	}
	v, found, err := d.Get(k)
	if key, ok := d.inBase(k); ok {
		d.base = d.base.Without(key)
		delete(d.held, key)
	} else if found {
		return d.added.Delete(k)
	}
	return v, found, err
}

func (d *Dict) setAll(items []starlark.Tuple) error {
	for _, item := range items {
		if err := d.SetKey(item[0], item[1]); err != nil {
			return err
		}
	}
	return nil
}

// Keys returns the keys in order.
func (d *Dict) Keys() []starlark.Value {
	keys := make([]starlark.Value, 0, d.Len())
	for key := range d.base.All() {
		keys = append(keys, starlark.String(key))
	}
	if d.added != nil {
		keys = append(keys, d.added.Keys()...)
	}
	return keys
}

func (d *Dict) Items() []starlark.Tuple {
	items := make([]starlark.Tuple, 0, d.Len())
	for key, raw := range d.base.All() {
		items = append(items, starlark.Tuple{starlark.String(key), d.member(key, raw)})
	}
	if d.added != nil {
		items = append(items, d.added.Items()...)
	}
	return items
}

func (d *Dict) Iterate() starlark.Iterator {
	if !d.frozen {
		d.iterators++
	}
	return &iterator{d, d.Keys()}
}

type iterator struct {
	dict *Dict
	left []starlark.Value
}

func (it *iterator) Next(key *starlark.Value) bool {
	if len(it.left) == 0 {
		return false
	}
	*key, it.left = it.left[0], it.left[1:]
	return true
}

func (it *iterator) Done() {
	if !it.dict.frozen {
		it.dict.iterators--
	}
}

func (d *Dict) CompareSameType(op syntax.Token, y starlark.Value, depth int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("dict %s dict not implemented", op)
	}
	equal, err := d.equals(y.(*Dict), depth)
	return equal == (op == syntax.EQL), err
}

func (d *Dict) equals(other *Dict, depth int) (bool, error) {
	if d.Len() != other.Len() {
		return false, nil
	}
	if d.base == other.base && d.Len() == d.base.Len() && len(d.held)+len(other.held) == 0 {
		return true, nil
	}
	for _, item := range d.Items() {
		v, found, _ := other.Get(item[0]) // a key has a hash
		if !found {
			return false, nil
		}
		if equal, err := starlark.EqualDepth(item[1], v, depth-1); !equal || err != nil {
			return false, err
		}
	}
	return true, nil
}

// Binary implements | and |=.
func (d *Dict) Binary(op syntax.Token, y starlark.Value, side starlark.Side) (starlark.Value, error) {
	if op != syntax.PIPE || side != starlark.Left {
		return nil, nil
	}
	switch y := y.(type) {
	case inPlace:
		if err := d.writable("apply |= to"); err != nil {
			return nil, err
		}
		return d, d.setAll(y.Items())
	case *Dict:
		union := &Dict{}
		return union, union.setAll(append(d.Items(), y.Items()...))
	}
	return nil, nil
}

func (d *Dict) String() string {
	var out strings.Builder
	write(&out, d, nil)
	return out.String()
}

// write follows lists and tuples too, since a dict may hold itself through one.
func write(out *strings.Builder, v starlark.Value, path []starlark.Value) {
	var items []starlark.Tuple
	var opening, closing string
	switch v := v.(type) {
	case *Dict:
		items, opening, closing = v.Items(), "{", "}"
	case *starlark.List:
		items, opening, closing = singly(v), "[", "]"
	case starlark.Tuple:
		items, opening, closing = singly(v), "(", ")"
		if len(v) == 1 {
			closing = ",)"
		}
	default:
		out.WriteString(v.String())
		return
	}
	out.WriteString(opening)
	defer out.WriteString(closing)
	if opening != "(" {
		if slices.Contains(path, v) {
			out.WriteString("...")
			return
		}
		path = append(path, v)
	}
	for i, item := range items {
		if i > 0 {
			out.WriteString(", ")
		}
		if len(item) == 2 {
			out.WriteString(item[0].String() + ": ")
		}
		write(out, item[len(item)-1], path)
	}
}

func singly(list starlark.Indexable) []starlark.Tuple {
	items := make([]starlark.Tuple, list.Len())
	for i := range items {
		items[i] = starlark.Tuple{list.Index(i)}
	}
	return items
}
