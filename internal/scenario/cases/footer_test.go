package cases

import (
	"testing"

	"github.com/proctor/proctor/internal/scenario/document"
)

func TestWhichLastRowsAreCases(t *testing.T) {
	for last, refused := range map[string]bool{"(2 rows)": true, "(1 row affected)": true, "'s-Gravenzande": false, "'A-12": true, "(2 boats)": false} {
		var problems document.Problems
		CSV("rows.csv", []byte("town,note\nDelft,x\n"+last+"\n"), Options{Wanted: []string{"town"}}, &problems)
		if (problems != nil) != refused {
			t.Errorf("%s: %v", last, problems)
		}
	}
}
