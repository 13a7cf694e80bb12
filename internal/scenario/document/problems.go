package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Pos is a line in a file. Line 0 stands for the whole file.
type Pos struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Problem is one mistake in a file.
type Problem struct {
	Pos
	Message string `json:"message"`
}

// Problems collects mistakes, so that one reading reports them all.
type Problems []Problem

// Add notes a mistake.
func (list *Problems) Add(at Pos, format string, args ...any) {
	*list = append(*list, Problem{Pos: at, Message: fmt.Sprintf(format, args...)})
}

// Err returns the problems sorted, or nil if there are none.
func (list Problems) Err() error {
	if len(list) == 0 {
		return nil
	}
	return list.Sorted()
}

// Sorted returns the problems in file order, each once.
func (list Problems) Sorted() Problems {
	sorted := slices.Clone(list)
	slices.SortFunc(sorted, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

func (list Problems) Error() string {
	const most = 1000
	var lines []string
	for _, p := range list[:min(len(list), most)] {
		lines = append(lines, p.String()+": "+p.Message)
	}
	if len(list) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(list)-most))
	}
	return strings.Join(lines, "\n")
}
