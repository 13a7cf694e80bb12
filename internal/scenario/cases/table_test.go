package cases_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/scenario/cases"
	"github.com/proctor/proctor/internal/scenario/document"
)

func read(text string, o cases.Options) (string, error) {
	var problems document.Problems
	var rows []string
	o.Wanted = []string{"order_id", "amount", "note"}
	for _, row := range cases.CSV("rows.csv", []byte(text), o, &problems) {
		rows = append(rows, row.Fields.String())
	}
	return strings.Join(rows, " "), problems.Err()
}

func TestAFileAsSpreadsheetsSaveItReadsLikeACleanOne(t *testing.T) {
	const want = `{"order_id":"007","amount":1234.5,"note":"a, b; c"} {"order_id":"12","amount":30,"note":""}`
	for name, text := range map[string]string{
		"clean":                  "order_id,amount,note\n007,1234.5,\"a, b; c\"\n12,30,\n",
		"a mark and CRLF":        "\ufefforder_id,amount,note\r\n007,1234.5,\"a, b; c\"\r\n12,30,",
		"semicolons":             "order_id;amount;note\n007;1.234,5;\"a, b; c\"\n12;30;\n",
		"tabs":                   "order_id\tamount\tnote\n007\t1,234.5\ta, b; c\n12\t30\n",
		"a sep line":             "sep=|\norder_id|amount|note\n007|1234.5|a, b; c\n12|30|\n",
		"a title and empty rows": "Refunds, March;;\nMade by;Finance;today\n;;\n\norder_id;amount;note\n007;1234,5;\"a, b; c\"\n;;\n12;30;\n;;\n",
		"headings for people":    " Order ID , Amount ,NOTE,,\n007, 1234.5, \"a, b; c\",,\n12,30,,,\n",
		"a Markdown fence":       "```csv\norder_id,amount,note\n007,1234.5,\"a, b; c\"\n12,30,\n```\n",
		"an empty first column":  ",order_id,amount,note\n,007,1234.5,\"a, b; c\"\n,order_id,amount,note\n,12,30,\n",
	} {
		if got, err := read(text, cases.Options{}); got != want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestColumnsAndMistakes(t *testing.T) {
	for _, c := range []struct {
		text      string
		options   cases.Options
		want, err string
	}{
		{text: "Refunds\namount\n12345678901234567890\n", want: `{"amount":12345678901234567890}`},
		{text: "amount,note\n,TRUE\n1.234,false\n", want: `{"amount":null,"note":true} {"amount":1.234,"note":false}`},
		{text: "amount,note\n5,a 5\" nail\n6,\"two\nlines\"\n", want: `{"amount":5,"note":"a 5\" nail"} {"amount":6,"note":"two\nlines"}`},
		{text: "amount\n12\n", options: cases.Options{Text: []string{"amount"}}, want: `{"amount":"12"}`},
		{text: "amount;note\n1,234;x\n", options: cases.Options{Decimal: ","}, want: `{"amount":1.234,"note":"x"}`},
		{text: "amount;note\n2;x\n1,234;x\n", err: "rows.csv:3: 1,234 in the column amount may be 1234 or 1.234"},
		{text: "amount\n1\n#DIV/0!\n2\n", err: `rows.csv:3: the cell in the column amount is a spreadsheet's error`},
		{text: "amount\n1\nn/a\n2\n", err: `rows.csv:3: "n/a" is no number`},
		{text: "note\n1\n2\n03\n", want: `{"note":"1"} {"note":"2"} {"note":"03"}`},
		{text: "note\n1\nsoon\n", want: `{"note":"1"} {"note":"soon"}`},
		{text: "id,note,amount\na,x,1\nTotal,,1\n", err: "rows.csv:3: this row looks like a total"},
		{text: "id,amount\npart,1\ntotal,2\n", want: `{"id":"part","amount":1} {"id":"total","amount":2}`},
		{text: "amount,note\n1,a, b\n", err: "rows.csv:2: this row has 3 cells"},
		{text: "amount,note\n1,\"open\n2,b\n", err: "rows.csv:2: a quote is not closed"},
		{text: "amount,Amount\n1,2\n", err: `rows.csv:1: two columns are named "amount"`},
		{text: "amount,note\n1,caf\xe9\n", err: "rows.csv:2: "},
	} {
		got, err := read(c.text, c.options)
		if c.err == "" && (err != nil || got != c.want) || c.err != "" && (err == nil || !strings.HasPrefix(err.Error(), c.err)) {
			t.Errorf("%q: got %s, %v", c.text, got, err)
		}
	}
}

func TestJSONLines(t *testing.T) {
	var problems document.Problems
	rows := cases.JSONLines("rows.jsonl", []byte("\ufeff{\"n\":1.50}\r\n\r\n[1]\n{\"n\":\n{\"n\":1,\"n\":2}\n"), &problems)
	if len(rows) == 0 || rows[0].Fields.String() != `{"n":1.50}` || len(problems) != 3 || problems[0].Line != 3 || problems[1].Line != 4 || problems[2].Line != 5 {
		t.Errorf("got %v and %v", rows, problems)
	}
}
