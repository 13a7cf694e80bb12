package cases_test

import (
	"encoding/json"
	"testing"

	"github.com/proctor/proctor/internal/scenario/cases"
	"github.com/proctor/proctor/internal/scenario/document"
)

// Rows come in the file's order, each of them JSON.
func FuzzRows(f *testing.F) {
	for _, text := range []string{"Title;;\nOrder ID;amount\n007;1.234,5\n\"a\"\"b\";−3\nTotal;", "sep=|\na|b\n5\" nail|true\n", "{\"a\": 1}\n\n{\"a\": [2]}"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var problems document.Problems
		for _, rows := range [][]cases.Row{
			cases.CSV("f", content, cases.Options{Wanted: []string{"order_id", "amount"}}, &problems),
			cases.JSONLines("f", content, &problems),
		} {
			last := 0
			for _, row := range rows {
				if row.Line <= last || !json.Valid([]byte(row.Fields.String())) {
					t.Fatalf("%q gave %s on line %d, after line %d", content, row.Fields, row.Line, last)
				}
				last = row.Line
			}
		}
	})
}
