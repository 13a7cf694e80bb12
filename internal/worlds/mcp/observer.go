package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/proctor/proctor/internal/child"
	"github.com/proctor/proctor/internal/mcpclient"
	"github.com/proctor/proctor/internal/suggest"
	"github.com/proctor/proctor/value"
)

// maxRows bounds a collection that is made of rows or of JSON.
const maxRows = 100_000

// An observer gives one collection of the state.
type observer struct {
	part
	source
}

type source interface {
	read(context.Context) (value.Object, error)
}

func newObserver(p part, at *site) *observer {
	switch p.kind {
	case "folder":
		return &observer{p, &folder{p, at}}
	case "sql":
		return &observer{p, &query{part: p, database: at.database(p)}}
	case "command":
		return &observer{p, &command{p, at}}
	}
	return &observer{p, &endpoint{p}}
}

type command struct {
	part
	site *site
}

func (c *command) read(ctx context.Context) (value.Object, error) {
	process, output, err := c.site.run(ctx, c.part)
	if err != nil {
		return value.Object{}, err
	}
	status := 0
	if exit, failed := errors.AsType[*child.ExitError](process.Wait()); failed {
		status = exit.ExitCode()
	}
	switch {
	case !c.givesEntities():
		return value.NewObject("exit", status, "stdout", strings.ToValidUTF8(string(output), "\uFFFD")), nil
	case status != 0:
		return value.Object{}, errors.New(process.Obituary())
	}
	return entitiesIn(output, c.part)
}

type endpoint struct{ part }

func (e *endpoint) read(ctx context.Context) (value.Object, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.Text("url"), nil)
	if err != nil {
		return value.Object{}, err
	}
	request.Header = headersOf(e.part)
	if request.Header.Get("Accept") == "" {
		request.Header.Set("Accept", "application/json")
	}
	response, err := (&http.Client{CheckRedirect: mcpclient.SameOrigin}).Do(request)
	if err != nil {
		return value.Object{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return value.Object{}, fmt.Errorf("the answer was %s", response.Status)
	}
	body, err := readAll(response.Body)
	if err != nil {
		return value.Object{}, err
	}
	return entitiesIn(body, e.part)
}

// entitiesIn reads an object of entities by id, or a list of entities with keys.
func entitiesIn(text []byte, p part) (value.Object, error) {
	v, err := value.Parse(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err != nil {
		return value.Object{}, fmt.Errorf("it gave no JSON: %w", err)
	}
	switch v := v.(type) {
	case value.Object:
		if v.Len() > maxRows {
			return value.Object{}, errTooManyRows
		}
		return v, nil
	case []any:
		t := table{keys: p.keys()}
		for _, item := range v {
			row, _ := item.(value.Object)
			if err := t.add(row); err != nil {
				return value.Object{}, err
			}
		}
		return t.rows.Object(), nil
	}
	return value.Object{}, errors.New("its JSON is neither an object nor a list")
}

var errTooManyRows = fmt.Errorf("it gave more than %d rows; select fewer", maxRows)

// A table makes a collection of rows.
type table struct {
	keys  []string
	rows  value.Builder
	count int
}

// add refuses two rows with one key, since a change to the first would go unseen.
func (t *table) add(row value.Object) error {
	t.count++
	if t.count > maxRows {
		return errTooManyRows
	}
	var parts []string
	for _, key := range t.keys {
		if !row.Has(key) {
			return fmt.Errorf("row %d has no %q to be its `key`; %s", t.count, key, suggest.Hint(key, row.Keys()))
		} else if row.Get(key) == nil {
			return fmt.Errorf("the key %q of row %d is null", key, t.count)
		}
		parts = append(parts, word(row.Get(key)))
	}
	if id := strings.Join(parts, "/"); !t.rows.Add(id, row) {
		return fmt.Errorf("two rows have the key %q; `key` must name fields that tell all rows apart", id)
	}
	return nil
}
