// Package phrase writes values, calls and changes as short text for people. It
// cuts what is long, so it must be given only what is already redacted: a
// secret that is cut in two can no longer be found.
package phrase

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/value"
)

// Cut shortens text to at most limit characters. A limit of 0 keeps it whole.
func Cut(text string, limit int) string {
	if limit == 0 || utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Value writes v much as a scenario file would: JSON without quotes on keys.
func Value(v any, limit int) string {
	var b strings.Builder
	write(&b, v, limit*utf8.UTFMax)
	return Cut(b.String(), limit)
}

// write stops after budget bytes, so that a large collection costs little.
func write(b *strings.Builder, v any, budget int) {
	members, nested := match.Members(v)
	if !nested {
		b.WriteString(value.JSON(v))
		return
	}
	_, isList := v.([]any)
	brackets, separator := "{}", ""
	if isList {
		brackets = "[]"
	}
	b.WriteByte(brackets[0])
	for key, item := range members.All() {
		if budget > 0 && b.Len() > budget {
			return
		}
		b.WriteString(separator)
		separator = ", "
		if !isList {
			b.WriteString(key + ": ")
		}
		write(b, item, budget)
	}
	b.WriteByte(brackets[1])
}

// Call writes a call as a function call. The limit is for each argument.
func Call(tool string, args any, limit int) string {
	o, ok := args.(value.Object)
	if !ok && args != nil {
		return tool + "(" + Value(args, limit) + ")"
	}
	var parts []string
	for key, item := range o.All() {
		parts = append(parts, key+"="+Value(item, limit))
	}
	return tool + "(" + strings.Join(parts, ", ") + ")"
}

// Count writes a number with its noun, as in "1 call" and "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some joins the first few items and counts the rest.
func Some(items []string, separator string) string {
	const most = 4
	if len(items) > most+1 {
		return strings.Join(items[:most], separator) + fmt.Sprintf("%sand %d more", separator, len(items)-most)
	}
	return strings.Join(items, separator)
}

// Percent writes a share from 0 to 1 as a percentage with at most one decimal.
// It never rounds to 0% or to 100%, since those would mean none and all.
func Percent(share float64) string {
	tenths := math.Round(share * 1000)
	if share > 0 && share < 1 {
		tenths = min(max(tenths, 1), 999)
	}
	return strconv.FormatFloat(tenths/10, 'f', -1, 64) + "%"
}

// Quantity puts a count or a range into words.
func Quantity(q any, noun string) string {
	if n, ok := value.Int(q); ok {
		return "exactly " + Count(int(n), noun)
	}
	var sides []string
	bounds, _ := q.(value.Object)
	if bounds.Has("$gt") {
		sides = append(sides, "more than "+expr.Text(bounds.Get("$gt")))
	}
	if bounds.Has("$lt") {
		sides = append(sides, "fewer than "+expr.Text(bounds.Get("$lt")))
	}
	return strings.Join(sides, " and ") + " " + noun + "s"
}
