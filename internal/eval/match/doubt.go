package match

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// A value can fail to match a pattern because the pattern is wrong: it has a misspelt name,
// or a number where the world has text. This file finds such suspect parts of a pattern or a
// path, so that a match can be undecided as well as true or false.

// A Role says what a doubtful part of a pattern or a path is.
type Role string

// Field is a field's name, ID an entity's id, and Text a string value.
const (
	Field Role = "field"
	ID    Role = "id"
	Text  Role = "value"
	// Type is a part that has another type than the values that it is compared with.
	Type Role = "type"
)

// A Doubt is a part of a pattern or a path that may be a mistake, because the observed values have nothing like it.
type Doubt struct {
	Role Role
	// Name is the part as it was written, and Seen are the names that were found in its place.
	Name string
	Seen []string
	// Value and Problem are set instead when the Role is Type. They are the part itself and what is wrong with it.
	Value   any
	Problem string
	// Key is the field that a value stands under, if any.
	Key string
}

// Samples are the values that were observed at one path, the most relevant first.
type Samples = iter.Seq[any]

// Doubts returns the parts of a pattern that look like mistakes, judging by the samples. Set
// mixed if one place may hold values of several types, as an argument may. A type is then
// doubted only if a sample has the same value in another type.
func Doubts(pattern any, samples Samples, mixed bool) (doubts []Doubt) {
	o, _ := pattern.(value.Object)
	if IsOperator(o) {
		return operatorDoubts(o, samples, mixed)
	}
	if doubt := typeDoubt(pattern, samples, mixed); doubt != nil {
		return doubt
	}
	switch pattern := pattern.(type) {
	case string:
		return unseen(Text, pattern, textsAmong(samples))
	case []any:
		for _, item := range pattern {
			doubts = append(doubts, Doubts(item, Under(samples, Segment{Wild: true}), mixed)...)
		}
	}
	for key, part := range o.All() {
		doubts = append(doubts, unseen(Field, key, keysOf(samples, key))...)
		for _, d := range Doubts(part, Under(samples, Segment{Key: key}), mixed) {
			if d.Role != Field {
				d.Key = cmp.Or(d.Key, key)
			}
			doubts = append(doubts, d)
		}
	}
	return doubts
}

func operatorDoubts(pattern value.Object, samples Samples, mixed bool) (doubts []Doubt) {
	for operator, operand := range pattern.All() {
		switch operator {
		case "$gt", "$lt":
			if found := first(samples, func(v any) bool { return v != nil && (!mixed || readsAsNumber(v)) }); found != nil && first(samples, isA("a number")) == nil {
				doubts = append(doubts, mismatch(value.NewObject(operator, operand), "needs a number", found))
			}
		case "$unordered":
			doubts = append(doubts, Doubts(operand, samples, mixed)...)
		case "$in":
			options, _ := operand.([]any)
			doubts = append(doubts, optionDoubts(options, samples, mixed)...)
		default:
			doubts = append(doubts, searchDoubts(operator, operand, samples, mixed)...)
		}
	}
	return doubts
}

// optionDoubts is Doubts for $in. Its options may be of several types on purpose. So unless all are
// doubted, a type counts only if a sample has the same value in another type, and no option fits any sample.
func optionDoubts(options []any, samples Samples, mixed bool) (doubts []Doubt) {
	sound := false
	for _, option := range options {
		own := Doubts(option, samples, mixed)
		sound, doubts = sound || own == nil, append(doubts, own...)
	}
	if !sound || doubts == nil {
		return doubts
	}
	doubts = nil
	fits := first(samples, func(v any) bool { return v != nil && Subset(value.NewObject("$in", options), v) }) != nil
	for _, option := range options {
		doubts = append(doubts, slices.DeleteFunc(Doubts(option, samples, true), func(d Doubt) bool { return fits && d.Role == Type })...)
	}
	return doubts
}

// searchDoubts is Doubts for $contains and $matches.
func searchDoubts(operator string, operand any, samples Samples, mixed bool) (doubts []Doubt) {
	if parts, ok := operand.([]any); ok && !slices.ContainsFunc(slices.Collect(Under(samples, Segment{Wild: true})), isA("a list")) {
		for _, part := range parts {
			doubts = append(doubts, searchDoubts(operator, part, samples, mixed)...)
		}
		return doubts
	}
	part, isText := scalarText(operand)
	like := first(samples, func(v any) bool { return v != nil })
	_, hasMembers := Members(like)
	switch {
	case like == nil:
	case !mixed && !hasMembers && (!isText || isA("a bool")(like)):
		return []Doubt{mismatch(value.NewObject(operator, operand), "cannot be found in such a value", like)}
	case operator == "$contains" && isA("text")(like) && strings.Contains(part, "/"):
		return unseen(Text, part, textsAmong(samples))
	case operator == "$contains" && isA("a list")(like):
		return Doubts(operand, Under(samples, Segment{Wild: true}), mixed)
	case operator == "$contains" && hasMembers && !isText:
		// The pattern may fit the object itself, or one of its values.
		return Doubts(operand, slices.Values(slices.AppendSeq(slices.Collect(samples), Under(samples, Segment{Wild: true}))), mixed)
	}
	return nil
}

// typeDoubt doubts a literal if no sample has its type, or if a sample differs from
// it in type alone. Null stands for "no value yet", so it says nothing of a type.
func typeDoubt(literal any, samples Samples, mixed bool) []Doubt {
	if literal == nil || first(samples, func(v any) bool { return equal(literal, v) }) != nil {
		return nil
	}
	found := first(samples, func(v any) bool { return Alike(literal, v) })
	if found == nil && !mixed && first(samples, isA(TypeOf(literal))) == nil {
		found = first(samples, func(v any) bool { return v != nil })
	}
	if found == nil {
		return nil
	}
	return []Doubt{mismatch(literal, "is "+TypeOf(literal), found)}
}

func mismatch(written any, is string, found any) Doubt {
	return Doubt{Role: Type, Value: written, Problem: is + ", and the world has " + TypeOf(found) + " there"}
}

// Alike reports whether a and b say the same in different types, as 5 and "5" do,
// or true, "yes" and 1.
func Alike(a, b any) bool {
	if TypeOf(a) == TypeOf(b) {
		return false
	}
	if list, ok := a.([]any); ok {
		return len(list) == 1 && equal(list[0], b)
	} else if _, ok := b.([]any); ok {
		return Alike(b, a)
	}
	x, ok1 := asNumber(a, isA("a bool")(b))
	y, ok2 := asNumber(b, isA("a bool")(a))
	return ok1 && ok2 && x == y
}

var truths = map[string]float64{"true": 1, "yes": 1, "on": 1, "false": 0, "no": 0, "off": 0}

func asNumber(v any, orTruth bool) (float64, bool) {
	text, ok := scalarText(v)
	if b, isBool := v.(bool); isBool {
		return truths[strconv.FormatBool(b)], true
	} else if n, isTruth := truths[strings.ToLower(text)]; isTruth && orTruth {
		return n, true
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, ok && err == nil
}

func readsAsNumber(v any) bool {
	_, ok := asNumber(v, false)
	return ok
}

// TypeOf names the type of a value.
func TypeOf(v any) string {
	switch v.(type) {
	case bool:
		return "a bool"
	case string:
		return "text"
	case value.Number:
		return "a number"
	case []any:
		return "a list"
	case value.Object:
		return "an object"
	}
	return "null"
}

func isA(name string) func(any) bool { return func(v any) bool { return TypeOf(v) == name } }

// unseen doubts a name that is not among the names that were seen in its place.
func unseen(role Role, name string, names iter.Seq[string]) []Doubt {
	seen := map[string]bool{}
	for other := range names {
		if Normal(other) == Normal(name) {
			return nil
		}
		// A string value can be anything, so only a near match is evidence of a typo.
		if role != Text || suggest.Mistyped(name, other) {
			seen[other] = true
		} else if mended := correctedPath(name, other); mended != name {
			seen[mended] = true
		}
	}
	if len(seen) == 0 {
		return nil
	}
	return []Doubt{{Role: role, Name: name, Seen: slices.Sorted(maps.Keys(seen))}}
}

// correctedPath corrects misspelt folder names in a partial path, such as "dta/", using those of a whole path.
func correctedPath(part, whole string) string {
	folders, seen := strings.Split(part, "/"), strings.Split(whole, "/")
	for i, folder := range folders {
		near := slices.IndexFunc(seen, func(other string) bool { return suggest.Mistyped(folder, other) && !suggest.Series(folder, other) })
		if len(folders) > 1 && len(folder) > 1 && near >= 0 && !slices.Contains(seen, folder) {
			folders[i] = seen[near]
		}
	}
	return strings.Join(folders, "/")
}

func textsAmong(samples Samples) iter.Seq[string] {
	return func(yield func(string) bool) {
		for v := range samples {
			if text, ok := v.(string); ok && !yield(text) {
				return
			}
		}
	}
}

// Unseen returns a Doubt if text is not among the texts, but looks like a misspelling of one.
func Unseen(text string, texts iter.Seq[string]) []Doubt { return unseen(Text, text, texts) }

// keysOf gives the keys of the samples that are objects. If one has the wanted
// key, that comes before its others, so that a large collection is not read.
func keysOf(samples Samples, wanted string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for v := range samples {
			o, _ := v.(value.Object)
			if o.Has(wanted) && !yield(wanted) {
				return
			}
			for key := range o.All() {
				if !yield(key) {
					return
				}
			}
		}
	}
}

// Doubts returns the segments of the path that look like mistakes, judging by the states, and the values
// found at the path. If there are none, it returns the same field of the collection's other entities instead.
func (p Path) Doubts(states Samples) (doubts []Doubt, at Samples) {
	all, own, others := states, states, states
	for i, segment := range p {
		anyItem := isA("a list")(first(others, func(v any) bool { return v != nil }))
		_, err := strconv.ParseUint(segment.Key, 10, 32)
		switch role := map[bool]Role{true: ID, false: Field}[i == 1]; {
		case segment.Wild || i == 0:
		case anyItem && err != nil:
			doubts = append(doubts, Doubt{Role: Type, Value: segment.Key, Problem: "is no place in a list, whose items are counted from 0"})
		case !anyItem:
			doubts = append(doubts, unseen(role, segment.Key, keysOf(others, segment.Key))...)
		}
		own, others = Under(own, segment), Under(others, Segment{Key: segment.Key, Wild: segment.Wild || i == 1 || anyItem})
	}
	if first(own, func(v any) bool { return v != nil }) != nil {
		return doubts, own
	}
	for i, segment := range p {
		// A field may hold an object in one entity, and a text that stands for none in another.
		if doubt := Memberless(states, segment.Key); doubt != nil && (segment.Wild || first(p[:i+1].inAnyEntity(all), func(any) bool { return true }) == nil) {
			return append(doubts, doubt...), others
		}
		states = Under(states, segment)
	}
	return doubts, others
}

// inAnyEntity gives the values at the path, whatever the entity's id.
func (p Path) inAnyEntity(states Samples) Samples {
	for i, segment := range p {
		states = Under(states, Segment{Key: segment.Key, Wild: segment.Wild || i == 1})
	}
	return states
}

// Memberless doubts a part of an expectation that needs a list or an object, if the samples
// are only texts, numbers or bools. JSON inside a text has no members either. Like null, false and "" may stand for none.
func Memberless(samples Samples, part string) []Doubt {
	if first(samples, func(v any) bool { return isA("an object")(v) || isA("a list")(v) }) != nil {
		return nil
	} else if found := first(samples, func(v any) bool { return v != nil && v != false && v != "" }); found != nil {
		return []Doubt{mismatch(part, "needs a list or an object", found)}
	}
	return nil
}

// Under gives what the samples hold at a segment.
func Under(samples Samples, segment Segment) Samples {
	return func(yield func(any) bool) {
		for v := range samples {
			members, _ := Members(v)
			if _, item, ok := lookup(members, segment.Key); !segment.Wild {
				if ok && !yield(item) {
					return
				}
				continue
			}
			for _, item := range members.All() {
				if !yield(item) {
					return
				}
			}
		}
	}
}

func first(samples Samples, test func(any) bool) any {
	for v := range samples {
		if test(v) {
			return v
		}
	}
	return nil
}

// Respelt returns a copy of v in which every key or string that equals from is replaced by to.
func Respelt(v any, from, to string) any {
	respell := func(text string) string {
		if text == from {
			return to
		}
		return text
	}
	return walk.MapTexts(v, respell, respell)
}
