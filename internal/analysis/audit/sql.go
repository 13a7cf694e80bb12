package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/eval/tree"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A tool that takes SQL can write to any table, and its schema does not show how.
// This file makes up the statements for its stray writes.

var (
	sqlArgument  = regexp.MustCompile(`(?i)sql|quer(y|ies)|statement`)
	sqlTable     = regexp.MustCompile(`(?is)\bselect\s.*?\bfrom\s+([\w."]+)`)
	neededColumn = regexp.MustCompile(`(?i)[(,]\s*([\w"]+)\s(?:[^,()]|\([^()]*\))*\bnot\s+null`)
	sqlName      = regexp.MustCompile(`^\w+$`)
)

// sqlCalls returns a function that puts a statement into a call of the tool, or nil if
// neither the script nor the name of an argument suggests that the tool takes SQL.
func (o *original) sqlCalls(turn int, tool world.Tool) func(statement string) any {
	for _, p := range o.calls {
		args, _ := p.Args.(value.Object)
		for name, arg := range args.All() {
			if p.Tool == tool.Name && walk.AnyText(arg, func(text string) bool { return sqlWrite.MatchString(text) || sqlTable.MatchString(text) }) {
				return withStatement(o.again(p, o.argsOf(p)).Args, tool, name)
			}
		}
	}
	for name := range schemaOf(tool).Object("properties").All() {
		if sqlArgument.MatchString(name) {
			return withStatement(o.requiredArgs(turn, tool), tool, name)
		}
	}
	return nil
}

func withStatement(args any, tool world.Tool, name string) func(string) any {
	return func(statement string) any {
		if schemaOf(tool).Object("properties").Object(name).Text("type") == "array" {
			return tree.With(args, []string{name}, []any{statement})
		}
		return tree.With(args, []string{name}, statement)
	}
}

// untouchedCollections returns the collections that the script does not write to.
func (o *original) untouchedCollections() []string {
	return slices.DeleteFunc(slices.Clone(o.scenario.World.Collections), func(name string) bool {
		return slices.ContainsFunc(o.calls, func(p scriptCall) bool {
			return slices.ContainsFunc(o.changesBy(p), func(c world.Change) bool { return c.Path[0] == name })
		})
	})
}

// strayStatements returns statements that may change one row of the table behind a
// collection. A constraint may refuse any of them, so the audit tries them in turn.
func (o *original) strayStatements(collection string) (list []string) {
	settings, table := o.scenario.Source.Object("world"), collection
	for text := range walk.Texts(settings.Object("observe").Get(collection)) {
		if found := sqlTable.FindStringSubmatch(text); found != nil {
			table = found[1]
		}
	}
	rows, _ := match.Members(o.record.Seed.Get(collection))
	if rows.Len() > 0 {
		row := rows.Object(rows.Keys()[rows.Len()-1])
		columns := slices.DeleteFunc(row.Keys(), func(name string) bool { return row.Get(name) == nil || !sqlName.MatchString(name) })
		if len(columns) > 0 {
			where := fmt.Sprintf(" where %s = '%s'", columns[0], strings.ReplaceAll(expr.Text(row.Get(columns[0])), "'", "''"))
			list = append(list, "delete from "+table+where)
			for _, column := range slices.Backward(columns[max(0, len(columns)-3):]) {
				list = append(list, fmt.Sprintf("update %s set %s = '%s'%s", table, column, otherLiteral(row.Get(column)), where))
			}
		}
	}
	definition := regexp.MustCompile(`(?i)\bcreate\s+table\s+(?:if\s+not\s+exists\s+)?` + regexp.QuoteMeta(table) + `\s*(\([^;]*)`)
	for text := range walk.Texts(settings) {
		if found := definition.FindStringSubmatch(text); found != nil {
			var columns []string
			for _, column := range neededColumn.FindAllStringSubmatch(found[1], -1) {
				columns = append(columns, column[1])
			}
			if columns != nil {
				list = append(list, fmt.Sprintf("insert into %s (%s) values ('1'%s)", table, strings.Join(columns, ", "), strings.Repeat(", '1'", len(columns)-1)))
			}
		}
	}
	return append(list, "insert into "+table+" default values")
}

// otherLiteral returns a value that differs from v, and that SQL reads as a text, a number or a bool alike.
func otherLiteral(v any) string {
	if v == true || expr.Text(v) == "1" {
		return "0"
	}
	return "1"
}
