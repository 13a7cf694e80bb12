package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An origin is where a generated value first appeared: the number of a call, and the
// expression that reads the value from its result.
type origin struct {
	call int
	read string
}

func resultName(call int) string { return "call" + strconv.Itoa(call) }

var (
	// word matches a possible id within a text. That includes markers, which have replaced any
	// credentials that tools issued.
	word = regexp.MustCompile(redact.AnyMarker.String() + `|\w+(?:[-.]\w+)*`)
	// idKey matches the name of a field that holds an id, which may be a plain number.
	idKey = regexp.MustCompile(`(?:^|_)(?i:ids?|uuid|number)$|[a-z](?:Ids?|ID|Number)$`)
	// generated matches a word that looks like a generated id, and not like an ordinary word, an amount or a date.
	generated  = regexp.MustCompile(`^\S*(?:[A-Za-z]\S*\d|\d\S*[A-Za-z]|\[secret:)\S*$|^\d{6,}$`)
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// findIDs records the generated ids that the agent got from a result and used later. An id counts
// as generated if the new trial has a different one in its place, or if the call created an entity
// with it. It reports whether it found any.
func (s *script) findIDs(played *record.Trial) (found bool) {
	// For each word, first and last hold how many calls had ended when it was first and last used.
	first, last, done := map[string]int{}, map[string]int{}, 0
	for _, e := range slices.Concat(s.turns...) {
		walk.AnyText([]any{e.Text, e.Args}, func(text string) bool {
			for _, w := range append(word.FindAllString(text, -1), text) {
				if e.Kind == record.KindCall || e.Kind == record.KindReply {
					last[w] = done
				}
				if _, seen := first[w]; !seen {
					first[w] = done
				}
			}
			return false
		})
		if e.Kind == record.KindCall {
			done = e.Call
		}
	}
	s.eachPair(played, func(was, now record.Call) {
		fresh := map[string]string{}
		eachID(resultName(was.Number), "", now.Result.Output, func(read, id string) { fresh[read] = id })
		eachID(resultName(was.Number), "", was.Result.Output, func(read, id string) {
			if _, known := s.ids[id]; known || fresh[read] == "" || first[id] < was.Number || last[id] < was.Number {
				return
			}
			made := func(c world.Change) bool { return c.Op == world.Added && len(c.Path) == 2 && c.Path[1] == id }
			if fresh[read] != id || slices.ContainsFunc(now.Diff, made) || redact.AnyMarker.MatchString(id) {
				if s.ids == nil {
					s.ids = map[string]origin{}
				}
				s.ids[id], found = origin{was.Number, read}, true
			}
		})
	})
	return found
}

// eachID visits every field, key and word in a result that looks like an id, with the expression
// that reads it. read is the expression for v itself, and key is the name of its field.
func eachID(read, key string, v any, visit func(read, id string)) {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			eachID(fmt.Sprintf("%s[%d]", read, i), key, item, visit)
		}
	case value.Object:
		for i, key := range v.Keys() {
			if generated.MatchString(key) {
				visit(fmt.Sprintf("list(%s)[%d]", read, i), key)
			}
			eachID(read+selector(key), key, v.Get(key), visit)
		}
	case value.Number:
		if idKey.MatchString(key) {
			visit(read, string(v))
		}
	case string:
		if v != "" && idKey.MatchString(key) || generated.MatchString(v) {
			visit(read, v)
		}
		for i, field := range strings.Fields(v) {
			for _, at := range word.FindAllStringIndex(field, -1) {
				if id := field[at[0]:at[1]]; id != v && generated.MatchString(id) {
					visit(fmt.Sprintf("%s.split()[%d]%s%s", read, i, without("prefix", field[:at[0]]), without("suffix", field[at[1]:])), id)
				}
			}
		}
	}
}

func without(end, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(".remove%s(%q)", end, text)
}

// dictMethods are the fields that an expression cannot read with a dot.
var dictMethods = []string{"get", "items", "keys", "values"}

// selector returns the suffix that reads a field in an expression: .key or ["key"].
func selector(key string) string {
	if _, err := expr.Compile("x."+key, []string{"x"}); err == nil && identifier.MatchString(key) && !slices.Contains(dictMethods, key) {
		return "." + key
	}
	return "[" + strconv.Quote(key) + "]"
}

// withPlaceholders returns v for a scenario file. Generated ids from calls up to the one numbered
// done become placeholders, and all other text is escaped.
func (s *script) withPlaceholders(v any, done int) any {
	read := func(id string) string {
		if from, ok := s.ids[id]; ok && from.call <= done {
			return from.read
		}
		return ""
	}
	return walk.MapFields("", v, nil, func(key string, v any) any {
		switch v := v.(type) {
		case value.Number:
			// An amount may equal a small id by chance, so the field must be named like an id.
			if from := read(string(v)); from != "" && (idKey.MatchString(key) || generated.MatchString(string(v))) {
				return "${" + from + "}"
			}
		case string:
			if from := read(v); from != "" && strings.Trim(v, "0123456789") != "" {
				return "${" + from + "}"
			} else if from != "" && (idKey.MatchString(key) || generated.MatchString(v)) {
				return "${str(" + from + ")}"
			}
			return fillIn(expr.Escaped(v).(string), word, func(w string) string {
				if !generated.MatchString(w) {
					return ""
				}
				return read(w)
			})
		}
		return v
	})
}

// fillIn puts a placeholder in place of each match for which read returns an expression.
func fillIn(text string, pattern *regexp.Regexp, read func(found string) string) string {
	var out strings.Builder
	next := 0
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		if expression := read(text[at[0]:at[1]]); expression != "" {
			// A backslash just before the placeholder would escape it.
			before := strings.TrimRight(text[next:at[0]], `\`)
			out.WriteString(before + strings.Repeat(`${"\\"}`, at[0]-next-len(before)) + "${" + expression + "}")
			next = at[1]
		}
	}
	return out.String() + text[next:]
}
