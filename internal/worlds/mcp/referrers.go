package mcp

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// referrers returns, for each observer, the observed columns that a foreign key
// points at its rows. The judge is on its guard against any that this misses.
func referrers(ctx context.Context, queries []*query) map[string][]string {
	found := map[string][]string{}
	for _, from := range queries {
		keys, _ := within(ctx, from.part, from.foreignKeys)
		for _, key := range keys {
			for _, to := range queries {
				if to.Text("dsn") == from.Text("dsn") && to.reads(key.table) && (key.target == "" || strings.EqualFold(key.target, to.keys()[0])) {
					found[to.name] = append(found[to.name], from.name+"."+key.column)
				}
			}
		}
	}
	return found
}

// A foreignKey leads from a column to the target column of a table.
type foreignKey struct{ column, table, target string }

func (q *query) foreignKeys(ctx context.Context) (keys []foreignKey, err error) {
	_, err = q.database.query(ctx, q.database.foreignKeys(), func(_ []string, cells []any) error {
		if q.reads(word(cells[0])) && slices.Contains(q.columns, word(cells[1])) {
			keys = append(keys, foreignKey{word(cells[1]), word(cells[2]), word(cells[3])})
		}
		return nil
	})
	return keys, err
}

var sources = regexp.MustCompile(`(?i)\b(?:from|join)\s+(?:public\.|main\.)?"?([\w.]*)`)

// reads reports whether the query reads that table and no other.
func (q *query) reads(table string) bool {
	named := sources.FindAllStringSubmatch(q.Text("sql"), -1)
	return len(named) == 1 && strings.EqualFold(named[0][1], table)
}
