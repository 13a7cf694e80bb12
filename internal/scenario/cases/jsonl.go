package cases

import (
	"bytes"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
)

// JSONLines reads a file with one object on each line that is not empty, and adds
// each mistake to problems.
func JSONLines(file string, content []byte, problems *document.Problems) []Row {
	var rows []Row
	at := document.Pos{File: file}
	content = document.Decode(file, content, problems)
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("[")) {
		problems.Add(document.Pos{File: file, Line: 1}, "the file begins with a list, not with one object on each line; if that is a list of cases, rename the file so that it ends in .json")
		return nil
	}
	if !document.FitsJSON(file, content, problems) {
		return nil
	}
	filled := 0
	for text := range bytes.Lines(content) {
		at.Line++
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		filled++
		if filled > MaxRows {
			TooManyRows(at, problems)
			return nil
		}
		var found document.Problems
		n := document.ParseJSON(file, text, &found)
		for _, p := range found {
			problems.Add(at, "%s", p.Message)
		}
		if slip := n.FirstSlip(); slip != nil {
			problems.Add(at, "%s", slip.Advice)
		}
		if fields, ok := n.Data().(value.Object); ok {
			rows = append(rows, Row{Pos: at, Fields: fields})
		} else if found == nil {
			problems.Add(at, "each line must be one JSON object")
		}
	}
	return rows
}
