package match

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/value"
)

// A Path leads into a state: tasks.task-1.status, files["app.yaml"].text or
// comments.*.body.
type Path []Segment

// A Segment is a key, the index of a list's item, or, if Wild, every one.
type Segment struct {
	Key  string
	Wild bool
}

var (
	plainKey  = regexp.MustCompile(`^[^.\[\]"'\s]([^.\[\]"']*[^.\[\]"'\s])?`)
	quotedKey = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*')`)
)

// ParsePath reads a path.
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := strings.TrimSpace(text); rest != "" || path == nil; {
		after, bracketed := strings.CutPrefix(rest, "[")
		if !bracketed && path != nil {
			var dotted bool
			after, dotted = strings.CutPrefix(rest, ".")
			if !dotted {
				return nil, badPath(text, rest)
			}
		}
		segment, after, err := parseSegment(after)
		if err != nil || bracketed && !strings.HasPrefix(after, "]") {
			return nil, badPath(text, rest)
		}
		path, rest = append(path, segment), after
		if bracketed {
			rest = after[1:]
		}
	}
	return path, nil
}

// ParsePaths reads several paths.
func ParsePaths(texts []string) (paths []Path, err error) {
	paths = make([]Path, len(texts))
	for i, text := range texts {
		if paths[i], err = ParsePath(text); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// PathOf returns the path that leads along the keys, none of which is a wildcard.
func PathOf(keys []string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

func badPath(text, rest string) error {
	return fmt.Errorf(`cannot read the path %q at %q; write it like tasks.task-1.status or files["app.yaml"].text`, text, rest)
}

func parseSegment(text string) (Segment, string, error) {
	if key := plainKey.FindString(text); key != "" {
		return Segment{Key: key, Wild: key == "*"}, text[len(key):], nil
	}
	quoted := quotedKey.FindString(text)
	switch {
	case quoted == "":
		return Segment{}, "", errors.New("no key")
	case quoted[0] == '\'':
		return Segment{Key: quoted[1 : len(quoted)-1]}, text[len(quoted):], nil
	}
	key, err := strconv.Unquote(quoted)
	return Segment{Key: key}, text[len(quoted):], err
}

// Format writes keys as a path that ParsePath reads back.
func Format(keys []string) string {
	var text strings.Builder
	for i, key := range keys {
		if key == "" || key == "*" || key != strings.TrimSpace(key) || plainKey.FindString(key) != key {
			text.WriteString("[" + strconv.Quote(key) + "]")
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(key)
	}
	return text.String()
}

// Wild reports whether the path may lead to several values.
func (p Path) Wild() bool {
	return slices.ContainsFunc(p, func(s Segment) bool { return s.Wild })
}

// Covers reports whether keys lead to what p names, or to something inside it.
func (p Path) Covers(keys []string) bool { return len(p) <= len(keys) && p.Meets(keys) }

// Meets reports whether p and keys match up to the length of the shorter one.
func (p Path) Meets(keys []string) bool {
	for i := range min(len(p), len(keys)) {
		if !p[i].Wild && p[i].Key != keys[i] && Normal(p[i].Key) != Normal(keys[i]) {
			return false
		}
	}
	return true
}

// A Place is one result of following a path. If nothing was found, Keys ends with the first missing key.
type Place struct {
	Keys  []string
	Value any
	Found bool
}

// Find follows the path from root, to one place for each choice at a wildcard.
func (p Path) Find(root any) []Place {
	places := []Place{{Value: root, Found: true}}
	for _, segment := range p {
		var next []Place
		for _, place := range places {
			if !place.Found {
				next = append(next, place)
				continue
			}
			members, ok := Members(place.Value)
			keys := []string{segment.Key}
			if segment.Wild && ok {
				keys = members.Keys()
			}
			for _, key := range keys {
				key, v, found := lookup(members, key)
				next = append(next, Place{Keys: append(slices.Clip(place.Keys), key), Value: v, Found: found})
			}
		}
		places = next
	}
	return places
}

// Members returns an object as it is and a list keyed by index. It reports
// false for any other value.
func Members(v any) (value.Object, bool) {
	list, ok := v.([]any)
	if !ok {
		o, ok := v.(value.Object)
		return o, ok
	}
	var b value.Builder
	for i, item := range list {
		b.Add(strconv.Itoa(i), item)
	}
	return b.Object(), true
}
