package scenario

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario/cases"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// A row is one of a file's `cases`. Each gives a scenario of its own.
type row struct {
	cases.Row
	name string
	// node is the row as it was written, unless that was in CSV or JSON Lines.
	node *node
	csv  bool
}

// cases reads the rows of a file that has the key.
func (d *decoder) cases(root *node) []row {
	n, before := root.Get("cases"), len(d.problems)
	var rows []row
	column := "id"
	switch file := n.Get("file"); {
	case n.Shape == document.Scalar:
		rows = d.rowsOfFile(root, cases.Options{}, column, "cases")
	case file != nil && file.Shape == document.Scalar:
		d.mapping(n, "cases", "file", "name", "text", "decimal")
		o := cases.Options{Text: d.texts(n.Get("text"), "a column"), Decimal: d.text(n.Get("decimal"), "decimal")}
		d.checkChoice(n.Locate("decimal"), o.Decimal, "decimal mark", []string{".", ","})
		column = cmp.Or(d.text(n.Get("name"), "name"), column)
		rows = d.rowsOfFile(root, o, column, "cases", "file")
		if len(rows) > 0 && n.Field("name") != nil && column != byNumber {
			d.checkChoice(n.Locate("name"), column, "column", rows[0].Fields.Keys())
		}
	case n.Shape == document.Map:
		for _, f := range n.Fields {
			rows = append(rows, row{Row: cases.Row{Pos: f.Pos, Fields: d.object(f.Node, "a case")}, name: f.Key, node: f.Node})
		}
	default:
		rows = d.inlineRows(n)
	}
	if len(rows) > cases.MaxRows {
		cases.TooManyRows(rows[cases.MaxRows].Pos, &d.problems)
		return nil
	}
	if len(rows) == 0 && len(d.problems) == before {
		d.problems.Add(root.Locate("cases"), "there are no cases, so nothing would run")
	}
	d.nameRows(rows, column)
	return rows
}

func (d *decoder) inlineRows(n *node) (rows []row) {
	for _, item := range d.list(n, "cases") {
		rows = append(rows, row{Row: cases.Row{Pos: item.Pos, Fields: d.object(item, "a case")}, node: item})
	}
	return rows
}

// rowsOfFile reads the file that is named under the keys.
func (d *decoder) rowsOfFile(root *node, o cases.Options, column string, keys ...string) (rows []row) {
	n, _, _ := root.Descend(keys...)
	file, err := d.loader.reader(root)(d.text(n, "a file's name"), keys...)
	if err != nil {
		d.problems.Add(n.Pos, "%v", err)
		return nil
	}
	var found []cases.Row
	csv := false
	ending := strings.ToLower(path.Ext(file.Name()))
	if !slices.Contains([]string{".json", ".jsonl", ".ndjson"}, ending) && jsonLines.Match(file.Content()) {
		d.problems.Add(n.Pos, "%s holds JSON Lines; rename it so that it ends in .jsonl", file.Name())
		return nil
	}
	switch ending {
	case ".csv", ".tsv", ".txt":
		o.Wanted = append(fieldsRead(root), column)
		found, csv = cases.CSV(file.Name(), file.Content(), o, &d.problems), true
	case ".jsonl", ".ndjson":
		found = cases.JSONLines(file.Name(), file.Content(), &d.problems)
	case ".json", ".yaml", ".yml":
		list := document.Parse(file.Name(), file.Content(), &d.problems)
		if ending == ".json" && list != nil && list.Shape == document.Map {
			d.problems.Add(list.Pos, "cases must be a list, not one object; if this is one case, put it in [], or rename the file so that it ends in .jsonl")
			return nil
		}
		return d.inlineRows(list)
	default:
		d.problems.Add(n.Pos, "cases must be in a .csv, .tsv, .jsonl, .json or .yaml file; from a spreadsheet, save as CSV UTF-8")
	}
	for _, r := range found {
		rows = append(rows, row{Row: r, csv: csv})
	}
	return rows
}

// jsonLines fits a file whose first two lines are JSON objects.
var jsonLines = regexp.MustCompile(`^\x{feff}?\s*\{\s*".*\}\s*\n\s*\{`)

var caseField = regexp.MustCompile(`\bcase(?:\.get\(\s*["']([^"']+)|\.(\w+)|\[\s*["']([^"']+))`)

// fieldsRead lists the fields of a case that the file seems to read.
func fieldsRead(root *node) (names []string) {
	walk.AnyText(root.Without("cases").Data(), func(text string) bool {
		for _, m := range caseField.FindAllStringSubmatch(text, -1) {
			names = append(names, cmp.Or(m[1:]...))
		}
		return false
	})
	return names
}

// byNumber, in place of a column, names rows by their number.
const byNumber = "#"

func (d *decoder) nameRows(rows []row, column string) {
	lines := map[string]int{}
	for i := range rows {
		r := &rows[i]
		if name := r.Fields.Get(column); r.name == "" && name != nil && column != byNumber {
			r.name = expr.Text(name)
		}
		r.name = cmp.Or(r.name, strconv.Itoa(i+1))
		if first, taken := lines[r.name]; taken {
			d.problems.Add(r.Pos, "the case on line %d is named %q too; give each its own %s, or for a file write `cases: {file: FILE, name: \"#\"}` to number them", first, r.name, column)
		}
		lines[r.name] = r.Line
	}
}

// withCasePositions adds the case's position to each mistake that only some of the cases have.
func withCasePositions(rows []row, found []document.Problems) document.Problems {
	counts := map[document.Problem]int{}
	for _, problems := range found {
		seen := map[document.Problem]bool{}
		for _, p := range problems {
			if !seen[p] {
				seen[p] = true
				counts[p]++
			}
		}
	}
	var all document.Problems
	for i, problems := range found {
		for _, p := range problems {
			if counts[p] < len(rows) {
				p.Message += " (in the case at " + rows[i].String() + ")"
			}
			all = append(all, p)
		}
	}
	return all
}

// constantNames returns what placeholders can read as soon as the file is loaded. The
// placeholders, ${scratch} and the addresses of services evaluate to their own text, which
// the world fills in later.
func (d *decoder) constantNames(secrets value.Object, placeholders ...string) *expr.Scope {
	names := value.NewObject("secrets", secrets)
	placeholders = append(slices.Clip(placeholders), worldfile.Scratch)
	for _, name := range d.services {
		placeholders = append(placeholders, worldfile.ServiceURL(name))
	}
	for _, text := range placeholders {
		var nested any = text
		for _, key := range slices.Backward(strings.Split(strings.Trim(text, "${}"), ".")) {
			nested = value.NewObject(key, nested)
		}
		names = value.Merge(names, nested.(value.Object))
	}
	if d.row != nil {
		names = names.With("case", d.row.Fields)
	}
	return expr.NewScope(names)
}
