package run

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestTwoWritesHaveTheSameEffect(t *testing.T) {
	parse := func(text string) value.Object {
		text = strings.NewReplacer("'", `"`, "T1", `"2026-01-01T10:00:01Z"`, "T2", `"2026-01-01T10:00:02Z"`, "T3", `"2026-01-01T10:00:03Z"`).Replace(text)
		v, err := value.Parse([]byte("{" + text + "}"))
		if err != nil {
			t.Fatal(err)
		}
		return v.(value.Object)
	}
	for name, c := range map[string]struct {
		// The first call leads from the seed to first, and the second from there to second.
		seed, first, second, firstArgs, secondArgs string
		same                                       bool
	}{
		"a row":                {"", "'1':{'id':1,'n':5,'at':T1,'k':'a'}", "'2':{'id':2,'n':5,'at':T2,'k':null}", "'n':5,'order':1,'key':'a'", "", true},
		"another amount":       {"", "'1':{'id':1,'n':5}", "'2':{'id':2,'n':6}", "", "", false},
		"another kind":         {"", "'1':{'kind':'paid'}", "'2':{'kind':'sent'}", "", "", false},
		"a time that is asked": {"", "'1':{'at':T1}", "'2':{'at':T2}", "'at':T1", "'at':T2", false},
		"another file":         {"", "'a':{'text':'x'}", "'b':{'text':'x'}", "'path':'/w/a'", "'path':'/w/b'", false},
		"a row and more":       {"'t':{'s':'open'}", "'1':{'text':'x'},'t':{'s':'done'}", "'2':{'text':'x'}", "", "", true},
		"a row beside others":  {"'t':{'a':0,'b':0}", "'1':{'on':'t'},'t':{'a':1}", "'2':{'on':'t'},'t':{'b':1}", "", "", false},
		"a debit":              {"'a':{'n':0.3,'at':T1}", "'a':{'n':0.2,'at':T2}", "'a':{'n':0.1,'at':T3}", "", "", true},
		"a debit undone":       {"'a':{'n':9}", "'a':{'n':4}", "'a':{'n':9}", "", "", false},
		"only a revision":      {"'a':{'v':1,'s':'x'}", "'a':{'v':2,'s':'y'}", "'a':{'v':3,'s':'z'}", "", "", false},
		"only a time":          {"'a':{'at':T1}", "'a':{'at':T2}", "'a':{'at':T3}", "", "", false},
		"a line":               {"'a':{'text':''}", `'a':{'text':'x'}`, `'a':{'text':'x\nx'}`, "", "", true},
		"another line":         {"'a':{'text':''}", `'a':{'text':'x'}`, `'a':{'text':'x\ny'}`, "", "", false},
		"an item":              {"'a':{'l':[]}", "'a':{'l':[{'at':T1}]}", "'a':{'l':[{'at':T1},{'at':T2}]}", "", "", true},
		"another item":         {"'a':{'l':[]}", "'a':{'l':[1]}", "'a':{'l':[1,2]}", "", "", false},
	} {
		state := value.NewObject("rows", parse(c.seed))
		made := func(changes, args string) write {
			before := state
			state = value.NewObject("rows", merged(state.Object("rows"), parse(changes)))
			return write{record.Call{Args: parse(args), Diff: world.Compare(before, state)}, "key"}
		}
		if a, b := made(c.first, c.firstArgs), made(c.second, c.secondArgs); sameEffect(a, b) != c.same {
			t.Errorf("%s: want %t for %v and %v", name, c.same, a.Diff, b.Diff)
		}
	}
}

func merged(rows, changes value.Object) value.Object {
	for id := range changes.All() {
		row := rows.Object(id)
		for field, v := range changes.Object(id).All() {
			row = row.With(field, v)
		}
		rows = rows.With(id, row)
	}
	return rows
}
