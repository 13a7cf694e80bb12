package site

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/proctor/proctor/value"
)

// sqlite is the path of a database. It is opened for each use, since a server
// may replace the file.
type sqlite string

var sqliteScheme = regexp.MustCompile(`^(?:sqlite:/{2,3}|sqlite:|file://|file:)`)

// sqlitePath reads a path, a file: URI, or a URL as SQLAlchemy writes it.
func sqlitePath(dsn string) string {
	scheme := sqliteScheme.FindString(dsn)
	if scheme == "" {
		return dsn
	}
	name, _, _ := strings.Cut(dsn[len(scheme):], "?")
	return name
}

func (s sqlite) open(mode string) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(string(s)), "/"), RawQuery: "_pragma=busy_timeout(10000)&mode=" + mode}
	return sql.Open("sqlite", address.String())
}

func (s sqlite) execute(ctx context.Context, statements string) error {
	db, err := s.open("rwc")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statements)
	return errors.Join(err, db.Close())
}

func (s sqlite) query(ctx context.Context, statement string, row func([]string, []any) error) ([]string, error) {
	if _, err := os.Stat(string(s)); err != nil {
		return nil, fmt.Errorf("there is no database at %s; `files` or `setup` must make it, or a server as it starts", s)
	}
	db, err := s.open("ro")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	statement = strings.TrimRight(statement, "; \t\r\n")
	columns, err := columnsOf(ctx, db, statement)
	if err != nil {
		return nil, err
	}
	// The driver would rewrite the text of a DATE or TIMESTAMP column. A unary
	// plus changes no value, and hides the column's type.
	cells, targets, names := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range columns {
		targets[i], names[i] = &cells[i], "c"+strconv.Itoa(i)
	}
	rows, err := db.QueryContext(ctx, fmt.Sprintf("WITH proctor_rows(%s) AS (%s\n) SELECT +%s FROM proctor_rows", strings.Join(names, ", "), statement, strings.Join(names, ", +")))
	if err != nil {
		return nil, fmt.Errorf("it must be one SELECT: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, cell := range cells {
			switch cell := cell.(type) {
			case int64:
				cells[i] = value.From(cell)
			case float64:
				cells[i] = number(strconv.FormatFloat(cell, 'f', -1, 64))
			case string:
				cells[i] = strings.ToValidUTF8(cell, "\uFFFD")
			}
		}
		if err := row(columns, cells); err != nil {
			return nil, err
		}
	}
	return columns, rows.Err()
}

func columnsOf(ctx context.Context, db *sql.DB, statement string) ([]string, error) {
	rows, err := db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	return columns, errors.Join(err, rows.Err())
}

func (sqlite) foreignKeys() string {
	return `SELECT t.name, k."from", k."table", coalesce(k."to", '') AS target FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
		WHERE t.type = 'table' GROUP BY t.name, k.id HAVING count(*) = 1`
}

func (sqlite) close() {}
