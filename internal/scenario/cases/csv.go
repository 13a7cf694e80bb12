// Package cases reads rows of data from CSV as spreadsheets save it, and from
// JSON Lines.
package cases

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
)

// A Row is one case's fields, and where they stand.
type Row struct {
	document.Pos
	Fields value.Object
}

// Options resolve what is ambiguous in a CSV file.
type Options struct {
	// Wanted are the columns that will be read. They tell the header from a
	// title above it, and the delimiter from a character of the text.
	Wanted []string
	// Text are the columns that stay text, even if they look like numbers.
	Text []string
	// Decimal is "." or ",", or "" to tell from the numbers themselves.
	Decimal string
}

// A line is one record of a file, with the space around its cells removed. Space
// inside quotes is part of a cell.
type line struct {
	number int
	cells  []string
}

func (l line) filled() int {
	return len(slices.DeleteFunc(slices.Clone(l.cells), func(cell string) bool { return cell == "" }))
}

// A reading is the result of parsing a file with one candidate delimiter.
type reading struct {
	delimiter rune
	lines     []line
	// header is the index of the line that looks most like a header, and score is that line's score.
	header, score int
	// misquoted is the first line with a quoted cell that does not end as it should, or 0.
	misquoted int
}

var (
	sepLine = regexp.MustCompile(`^"?sep=(.)"?.*\n`)
	fence   = regexp.MustCompile("^```\\w*$")
	// footer fits the count of rows that a database's client prints below them.
	footer = regexp.MustCompile(`^\(\d+ rows?(?: affected)?\)$`)
	total  = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)
)

// CSV reads a file's rows, and adds each mistake to problems.
func CSV(file string, content []byte, o Options, problems *document.Problems) []Row {
	text := document.Decode(file, content, problems)
	if text == nil {
		return nil
	}
	delimiters := []rune{',', ';', '\t', '|'}
	if m := sepLine.FindSubmatch(text); m != nil {
		delimiters, text = []rune(string(m[1])), text[len(m[0])-1:]
	}
	if cellsIn(text, delimiters) > maxCells {
		tooManyCells(file, problems)
		return nil
	}
	var best reading
	for i, delimiter := range delimiters {
		if r := read(text, delimiter, o.Wanted); i == 0 || r.hasBetterHeader(best) {
			best = r
		}
	}
	if best.misquoted > 0 {
		problems.Add(document.Pos{File: file, Line: best.misquoted}, `a quote is not closed here at the end of its cell; put the whole cell in quotes, and write each " inside it as ""`)
		return nil
	}
	if len(best.lines) == 0 {
		return nil
	}
	return best.rows(file, o, problems)
}

func read(text []byte, delimiter rune, wanted []string) reading {
	r := reading{delimiter: delimiter}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	// A quote within a cell that does not begin with one, such as an inch mark, is text.
	reader.LazyQuotes = true
	// rest is the text from the start of line number on.
	rest, number := text, 1
	for {
		// With LazyQuotes, the only errors are the end of the text and a delimiter that cannot be one.
		cells, err := reader.Read()
		if err != nil {
			return r
		}
		for i, cell := range cells {
			at, column := reader.FieldPos(i)
			for ; number < at; number++ {
				_, rest, _ = bytes.Cut(rest, []byte("\n"))
			}
			switch written := rest[min(column-1, len(rest)):]; {
			case !bytes.HasPrefix(written, []byte(`"`)):
				cells[i] = strings.TrimSpace(cell)
			case r.misquoted == 0 && !bytes.HasPrefix(written, []byte(`"`+strings.ReplaceAll(cell, `"`, `""`)+`"`)):
				// The reader went on past a stray quote, and may have taken in the rows below.
				r.misquoted = at
			}
		}
		first, _ := reader.FieldPos(0)
		r.add(line{first, cells}, wanted)
	}
}

// hasBetterHeader reports whether r has the better header, or an equally good one further up.
func (r reading) hasBetterHeader(other reading) bool {
	if r.score != other.score || r.score == 0 {
		return r.score > other.score
	}
	return r.lines[r.header].number < other.lines[other.header].number
}

func (r *reading) add(l line, wanted []string) {
	score := 0
	for _, cell := range l.cells {
		if named(wanted, cell) != "" {
			score += 1000
		}
	}
	if l.filled() == 0 || l.filled() == 1 && fence.MatchString(l.cells[0]) {
		return
	}
	// Where no column is known by name, the first line of two cells will do.
	score += min(l.filled(), 2)
	if score > r.score {
		r.header, r.score = len(r.lines), score
	}
	r.lines = append(r.lines, l)
}

var separators = strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "")

// named returns the name that a heading such as "Order ID" stands for, or "".
func named(names []string, heading string) string {
	heading = strings.TrimSpace(heading)
	if slices.Contains(names, heading) {
		return heading
	}
	for _, name := range names {
		if strings.EqualFold(separators.Replace(name), separators.Replace(heading)) {
			return name
		}
	}
	return ""
}

func (r reading) rows(file string, o Options, problems *document.Problems) []Row {
	header := r.lines[r.header]
	lines := slices.DeleteFunc(r.lines[r.header+1:], func(l line) bool { return slices.Equal(l.cells, header.cells) })
	// A sheet may end in any number of columns that have no heading.
	switch columns := header.filled(); {
	case len(lines) > MaxRows:
		TooManyRows(document.Pos{File: file, Line: lines[MaxRows].number}, problems)
		return nil
	case columns > maxColumns:
		problems.Add(document.Pos{File: file, Line: header.number}, "there are more than %d columns", maxColumns)
		return nil
	case columns*len(lines) > maxCells:
		tooManyCells(file, problems)
		return nil
	}
	for _, l := range lines {
		if extra := (line{cells: l.cells[min(len(header.cells), len(l.cells)):]}); extra.filled() > 0 {
			problems.Add(document.Pos{File: file, Line: l.number}, "this row has %d cells, and the header on line %d has %d; put a cell that holds %q in quotes",
				len(l.cells), header.number, len(header.cells), string(r.delimiter))
		}
	}
	// A case may be called "total", but would fill its row as the others do.
	if last := len(lines) - 1; last > 0 && lines[last].filled() < lines[last-1].filled() && slices.ContainsFunc(lines[last].cells, total.MatchString) {
		problems.Add(document.Pos{File: file, Line: lines[last].number}, "this row looks like a total, and would run as a case; remove it")
	}
	if last := len(lines) - 1; last >= 0 && lines[last].filled() == 1 && footer.MatchString(lines[last].cells[0]) {
		problems.Add(document.Pos{File: file, Line: lines[last].number}, "this row only counts the others, and would run as a case; remove it")
	}
	builders := make([]value.Builder, len(lines))
	var names []string
	for i, name := range header.cells {
		name = cmp.Or(named(o.Wanted, name), strings.TrimSpace(name))
		if name == "" {
			continue
		}
		if slices.Contains(names, name) {
			problems.Add(document.Pos{File: file, Line: header.number}, "two columns are named %q", name)
		}
		names = append(names, name)
		c := column{file: file, name: name, lines: lines, index: i}
		if named(o.Wanted, name) != "" && c.refuseDamage(named(o.Text, name) != "", problems) {
			// It is read as text, so that the same cell is not reported as no number too.
			o.Text = append(slices.Clip(o.Text), name)
		}
		for row, v := range c.values(o, r.delimiter, problems) {
			builders[row].Add(name, v)
		}
	}
	rows := make([]Row, len(lines))
	for i, l := range lines {
		rows[i] = Row{Pos: document.Pos{File: file, Line: l.number}, Fields: builders[i].Object()}
	}
	return rows
}
