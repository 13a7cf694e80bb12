package site

import (
	"context"
	"encoding/hex"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/proctor/proctor/value"
)

var postgresDSN = regexp.MustCompile(`^postgres(?:ql)?://|(?:^|\s)(?:host|dbname|user)\s*=`)

func isPostgres(dsn string) bool { return postgresDSN.MatchString(dsn) }

// A postgres keeps an observer's connection for the whole trial.
type postgres struct {
	dsn        string
	connection *pgconn.PgConn
}

func (p *postgres) connect(ctx context.Context) error {
	if p.connection != nil && !p.connection.IsClosed() {
		return nil
	}
	config, err := pgconn.ParseConfig(p.dsn)
	if err != nil {
		// Its message quotes the DSN, and cannot tell the password in a malformed one.
		return errors.New("its dsn cannot be read; write it like postgres://USER:PASSWORD@HOST/DATABASE, with % escapes in the password")
	}
	config.RuntimeParams["client_encoding"], config.RuntimeParams["timezone"] = "UTF8", "UTC"
	if p.connection, err = pgconn.ConnectConfig(ctx, config); err == nil {
		p.connection.Frontend().SetMaxBodyLen(maxRowBytes)
	}
	return err
}

func (p *postgres) execute(ctx context.Context, statements string) error {
	if err := p.connect(ctx); err != nil {
		return err
	}
	defer p.close()
	return p.connection.Exec(ctx, statements).Close()
}

// begin starts a read-only transaction. The kept connection may have been closed, for example
// because its database was dropped, so it retries once with a new one, which also gives a useful
// error.
func (p *postgres) begin(ctx context.Context) (err error) {
	for range 2 {
		if err = p.connect(ctx); err != nil {
			return err
		}
		if err = p.connection.Exec(ctx, "BEGIN READ ONLY").Close(); err == nil {
			return nil
		}
		p.close()
	}
	return err
}

func (p *postgres) query(ctx context.Context, statement string, row func([]string, []any) error) (columns []string, err error) {
	if err := p.begin(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if _, overlong := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); overlong {
			err = errRowsTooLarge
		}
		if err != nil {
			// Closing the connection also discards any remaining rows.
			p.close()
		}
	}()
	result := p.connection.ExecParams(ctx, statement, nil, nil, nil, nil)
	fields := result.FieldDescriptions()
	for _, field := range fields {
		columns = append(columns, field.Name)
	}
	cells := make([]any, len(columns))
	for result.NextRow() {
		for i, text := range result.Values() {
			cells[i] = postgresCell(fields[i].DataTypeOID, text)
		}
		if err := row(columns, cells); err != nil {
			return nil, err
		}
	}
	if _, err := result.Close(); err != nil {
		return nil, err
	}
	return columns, p.connection.Exec(ctx, "ROLLBACK").Close()
}

// postgresCell reads a cell from its text, in which a number has all its digits.
func postgresCell(kind uint32, text []byte) any {
	if text == nil {
		return nil
	}
	switch kind {
	case pgtype.BoolOID:
		return string(text) == "t"
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID:
		return number(string(text))
	case pgtype.JSONOID, pgtype.JSONBOID:
		if v, err := value.Parse(text); err == nil {
			return v
		}
	case pgtype.ByteaOID:
		if blob, err := hex.DecodeString(strings.TrimPrefix(string(text), `\x`)); err == nil {
			return blob
		}
	}
	return string(text)
}

func (*postgres) foreignKeys() string {
	return `SELECT t.relname, c.attname, tt.relname, tc.attname FROM pg_constraint k
		JOIN pg_class t ON t.oid = k.conrelid JOIN pg_attribute c ON (c.attrelid, c.attnum) = (t.oid, k.conkey[1])
		JOIN pg_class tt ON tt.oid = k.confrelid JOIN pg_attribute tc ON (tc.attrelid, tc.attnum) = (tt.oid, k.confkey[1])
		WHERE k.contype = 'f' AND cardinality(k.conkey) = 1 AND pg_table_is_visible(t.oid) AND pg_table_is_visible(tt.oid)`
}

func (p *postgres) close() {
	if p.connection != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = p.connection.Close(ctx) // nothing was left unwritten
	}
}
