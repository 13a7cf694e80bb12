package cases

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
)

// A column has one type, so that a postcode is text in every row if it begins
// with 0 in one.
type column struct {
	file, name string
	lines      []line
	index      int
}

func (c column) cell(row int) string {
	if cells := c.lines[row].cells; c.index < len(cells) {
		return cells[c.index]
	}
	return ""
}

// as returns every cell as parse reads it, an empty one as null, or nil if parse
// cannot read one.
func (c column) as(parse func(string) any) []any {
	values := make([]any, len(c.lines))
	for row := range values {
		if cell := c.cell(row); cell != "" {
			values[row] = parse(cell)
			if values[row] == nil {
				return nil
			}
		}
	}
	return values
}

func (c column) values(o Options, delimiter rune, problems *document.Problems) []any {
	texts := make([]any, len(c.lines))
	for row := range texts {
		texts[row] = c.cell(row)
	}
	if named(o.Text, c.name) != "" || !slices.ContainsFunc(texts, func(text any) bool { return text != "" }) {
		return texts
	}
	if flags := c.as(flag); flags != nil {
		return flags
	}
	dot, comma := c.as(withDot.parse), c.as(withComma.parse)
	switch {
	case o.Decimal == ".":
		comma = nil
	case o.Decimal == ",":
		dot = nil
	case dot != nil && comma != nil:
		for row := range dot {
			// A comma-separated file almost always uses a decimal point, so 1.234 is not ambiguous there.
			if cell := c.cell(row); !value.Equal(dot[row], comma[row]) && (delimiter != ',' || strings.Contains(cell, ",")) && named(o.Wanted, c.name) != "" {
				problems.Add(document.Pos{File: c.file, Line: c.lines[row].number},
					`%s in the column %s may be %s or %s; give cases `+"`decimal: \".\"` or `decimal: \",\"`, or list the column under `text`", cell, c.name, dot[row], comma[row])
				break
			}
		}
	}
	switch {
	case dot != nil:
		return dot
	case comma != nil:
		return comma
	}
	if row := c.firstNonNumber(); row >= 0 && named(o.Wanted, c.name) != "" {
		problems.Add(document.Pos{File: c.file, Line: c.lines[row].number},
			"%q is no number, but most of the column %s is numbers; mend or empty the cell, or list the column under `text` in cases", c.cell(row), c.name)
	}
	return texts
}

// firstNonNumber returns the first row with a cell such as "n/a" in a column that is mostly
// numbers, or -1. That one cell would otherwise turn them all into text.
func (c column) firstNonNumber() int {
	first, lead := -1, 0
	for row := range c.lines {
		switch cell := c.cell(row); {
		case cell == "":
		case withDot.parse(cell) != nil || withComma.parse(cell) != nil:
			lead++
		case !notDigit.MatchString(cell):
			// Digits that are not a number have a leading zero, so the column holds codes.
			return -1
		default:
			lead--
			if first < 0 {
				first = row
			}
		}
	}
	if lead <= 0 {
		return -1
	}
	return first
}

func flag(cell string) any {
	if lower := strings.ToLower(cell); lower == "true" || lower == "false" {
		return lower == "true"
	}
	return nil
}

// A notation is one way to write a number.
type notation struct{ form *regexp.Regexp }

var (
	withDot   = newNotation(`\.`, `,'’\x{a0}\x{202f}`)
	withComma = newNotation(`,`, `.'’\x{a0}\x{202f}`)
	notDigit  = regexp.MustCompile(`\D`)
)

func newNotation(point, grouping string) notation {
	return notation{regexp.MustCompile(`^([-−]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[` + grouping + `]\d{3})+)(?:` + point + `(\d+))?([eE][-+]\d{1,3})?$`)}
}

func (n notation) parse(cell string) any {
	m := n.form.FindStringSubmatch(cell)
	if m == nil {
		return nil
	}
	text := notDigit.ReplaceAllString(m[2], "")
	if m[1] != "" {
		text = "-" + text
	}
	if m[3] != "" {
		text += "." + m[3]
	}
	return value.Number(text + m[4])
}
