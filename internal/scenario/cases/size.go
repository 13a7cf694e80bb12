package cases

import (
	"bytes"

	"github.com/proctor/proctor/internal/scenario/document"
)

const (
	// MaxRows bounds a table. Each row becomes a scenario, and all are in memory at once.
	MaxRows    = 50_000
	maxColumns = 1000
	maxCells   = 2_000_000
)

// TooManyRows is the mistake of a table past MaxRows.
func TooManyRows(at document.Pos, problems *document.Problems) {
	problems.Add(at, "there are more than %d cases; split them over several scenarios", MaxRows)
}

func tooManyCells(file string, problems *document.Problems) {
	problems.Add(document.Pos{File: file}, "the file has more than %d cells, with the empty ones; delete the rows and columns that are not used", maxCells)
}

// cellsIn returns the most cells that text can have, without parsing it.
func cellsIn(text []byte, delimiters []rune) (most int) {
	for _, delimiter := range delimiters {
		most = max(most, bytes.Count(text, []byte(string(delimiter))))
	}
	return most + bytes.Count(text, []byte("\n"))
}
