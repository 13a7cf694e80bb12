// Package table reads rows of data from CSV as spreadsheets save it, and from
// JSON Lines.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/document"
	"github.com/proctor/proctor/value"
)

// A Row is one case's fields, and where they stand.
type Row struct {
	document.Pos
	Fields value.Object
}

// Options settle what a CSV file leaves open.
type Options struct {
	// Wanted are the columns that will be read. They tell the header from a
	// title above it, and the delimiter from a character of the text.
	Wanted []string
	// Text are the columns that stay text, even if they look like numbers.
	Text []string
	// Decimal is "." or ",", or "" to tell from the numbers themselves.
	Decimal string
}

// A line is one record of a file, with its cells trimmed.
type line struct {
	number int
	cells  []string
}

func (l line) filled() int {
	return len(slices.DeleteFunc(slices.Clone(l.cells), func(cell string) bool { return cell == "" }))
}

// A reading is a file as one delimiter splits it.
type reading struct {
	delimiter rune
	lines     []line
	// header is the index of the best line for one, and score how good it is.
	header, score int
	err           error
}

var (
	sepLine = regexp.MustCompile(`^"?sep=(.)"?.*\n`)
	fence   = regexp.MustCompile("^```\\w*$")
	total   = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)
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
		if r := read(text, delimiter, o.Wanted); i == 0 || r.score > best.score {
			best = r
		}
	}
	if parse, ok := errors.AsType[*csv.ParseError](best.err); ok {
		problems.Add(document.Pos{File: file, Line: parse.StartLine}, `a quote is not closed here; inside a quoted cell, write " as ""`)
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
	rows := bytes.Split(text, []byte("\n"))
	for {
		cells, err := reader.Read()
		var number int
		parse, broken := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return r
		case broken && errors.Is(err, csv.ErrBareQuote) && parse.StartLine == parse.Line:
			// An inch mark in a cell that is not quoted. Reading only this line
			// leniently keeps an unclosed quote from swallowing the rows below.
			lenient := csv.NewReader(bytes.NewReader(rows[parse.Line-1]))
			lenient.Comma, lenient.LazyQuotes = delimiter, true
			cells, _ = lenient.Read()
			number = parse.Line
		case err != nil:
			r.err = err
			if !broken {
				return r
			}
			continue
		default:
			number, _ = reader.FieldPos(0)
		}
		r.add(line{number, cells}, wanted)
	}
}

func (r *reading) add(l line, wanted []string) {
	score := 0
	for i, cell := range l.cells {
		l.cells[i] = strings.TrimSpace(cell)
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
	builders := make([]value.Builder, len(lines))
	var names []string
	for i, name := range header.cells {
		if wanted := named(o.Wanted, name); wanted != "" {
			name = wanted
		}
		if name == "" {
			continue
		}
		if slices.Contains(names, name) {
			problems.Add(document.Pos{File: file, Line: header.number}, "two columns are named %q", name)
		}
		names = append(names, name)
		c := column{file: file, name: name, lines: lines, index: i}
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
