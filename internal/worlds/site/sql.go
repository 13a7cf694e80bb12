package site

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/value"
)

// maxRowBytes bounds all the rows of one query.
const maxRowBytes = 64 << 20

var errRowsTooLarge = fmt.Errorf("its rows come to more than %d MiB; select fewer", maxRowBytes>>20)

// A database is SQLite or PostgreSQL.
type database interface {
	// execute runs statements that may write.
	execute(ctx context.Context, statements string) error
	// query runs a read-only statement, and returns the names of its columns. A cell is a value, or
	// the bytes of a blob.
	query(ctx context.Context, statement string, row func(columns []string, cells []any) error) ([]string, error)
	// foreignKeys returns a query that lists the single-column foreign keys. Each row has the
	// table, the column, the target table, and the target column or "" for the primary key.
	foreignKeys() string
	close()
}

func (s *Site) database(p Part) database {
	if isPostgres(p.Text("dsn")) {
		return &postgres{dsn: p.Text("dsn")}
	}
	return sqlite(s.path(p.Text("dsn")))
}

// A query is the observer that reads rows.
type query struct {
	Part
	site     *Site
	database database
	// columns are those of the last reading.
	columns []string
}

func (q *query) read(ctx context.Context) (_ value.Object, err error) {
	if err := q.site.checkDatabase(q.Part); err != nil {
		return value.Object{}, err
	}
	t, size := table{keys: q.keys()}, 0
	add := func(columns []string, cells []any) error {
		var row value.Builder
		for i, cell := range cells {
			if blob, ok := cell.([]byte); ok {
				size, cell = size+len(blob), blobValue(blob)
			}
			// A cell takes room even if it is empty.
			size += 16 + len(expr.TextOrEmpty(cell))
			if size > maxRowBytes {
				return errRowsTooLarge
			}
			if !row.Add(columns[i], cell) {
				return fmt.Errorf("two columns are named %q; rename one with AS", columns[i])
			}
		}
		return t.add(row.Object())
	}
	q.columns, err = q.database.query(ctx, q.Text("sql"), add)
	rows := t.rows.Object()
	if err == nil && t.count == 0 {
		// With no rows, check the columns on a dummy row. A mistake then shows now, and not only
		// once the agent has added a row.
		t = table{keys: t.keys}
		err = add(q.columns, slices.Repeat([]any{""}, len(q.columns)))
	}
	return rows, err
}

// blobValue keeps a short blob readable, since it is most often an id.
func blobValue(blob []byte) any {
	if len(blob) <= 32 {
		return hex.EncodeToString(blob)
	}
	return Summarize(blob)
}

// number returns text as a number, or as a string if JSON cannot represent it, such as NaN.
func number(text string) any {
	if json.Valid([]byte(text)) {
		return value.Number(text)
	}
	return text
}
