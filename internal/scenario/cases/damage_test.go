package cases_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/scenario/cases"
)

func TestQuotedCellsStayWhole(t *testing.T) {
	for text, want := range map[string]string{
		"\" note \",amount\n\"  x = 1 \", 2 \n":           `{"note":"  x = 1 ","amount":2}`,
		"note\tamount\n\"\ta\n\"\t2\n":                    `{"note":"\ta\n","amount":2}`,
		"note;order_id\n3\" pipe; \"one;\n\ntwo \"\"\"\n": `{"note":"3\" pipe","order_id":"one;\n\ntwo \""}`,
		"note,order_id\n\"a\nb\",  é\"\" \n\" \",c\n":     `{"note":"a\nb","order_id":"é\"\""} {"note":" ","order_id":"c"}`,
	} {
		if got, err := read(text, cases.Options{}); got != want || err != nil {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
	for _, row := range []string{`"Hi" she said,1`, `{"a":1,"b":2},1`, `"open,1`, `x,"open`, `x,"open""`, `x,"`} {
		for _, below := range []string{"", "\n", "\n\"y\",2\n"} {
			if got, err := read("note,order_id\nfine,0\n"+row+below, cases.Options{}); err == nil || !strings.HasPrefix(err.Error(), "rows.csv:3: a quote is not closed") {
				t.Errorf("%q: got %s, %v", row+below, got, err)
			}
		}
	}
}

func TestCellsThatASpreadsheetDamagedAreRefused(t *testing.T) {
	for _, cell := range []string{"4.01288E+15", "4,01288E+15", "1E+11", "#N/A", "#REF!", "#NV", "#NAME?", "########", "'0049", "'=1+1", `="0049"`, `"=""0049"""`, "WAHR", "FAUX", "TRUE"} {
		if _, err := read("note;unread\nA-1;x\n"+cell+";x\n", cases.Options{}); err == nil || !strings.HasPrefix(err.Error(), "rows.csv:3: ") || !strings.Contains(err.Error(), "spreadsheet") {
			t.Errorf("%s: got %v", cell, err)
		}
		if _, err := read("note;unread\nA-1;"+cell+"\n", cases.Options{}); err != nil {
			t.Errorf("%s in a column that is not read: %v", cell, err)
		}
	}
	if _, err := read("note\n4.01288E+15\n", cases.Options{Text: []string{"note"}}); err == nil {
		t.Error("a rounded number was taken as text")
	}
	for _, cell := range []string{"6.02e+23", "1.5E+03", "#12", "#URGENT!", "'quoted'", "'90s music", "=1+1", "N/A", "TRUE"} {
		if _, err := read("note\n"+cell+"\n", cases.Options{}); err != nil {
			t.Errorf("%s: %v", cell, err)
		}
	}
}
