package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/worlds/mcpclient"
	"github.com/proctor/proctor/value"
)

// maxRows bounds a collection that is made of rows or of JSON.
const maxRows = 100_000

// An observer gives one collection of the state.
type observer struct {
	part
	source
	// took is how long the last reading that worked took, and failed says that the latest did not.
	took   time.Duration
	failed bool
	// keyed says that it has given an entity. Only that shows the `key` of JSON to be spelt right.
	keyed bool
}

type source interface {
	read(context.Context) (value.Object, error)
}

// errAbsent says that what an observer names has not existed so far. Its name may
// be misspelt, so it must not pass for an empty collection that never changes.
var errAbsent = errors.New("it does not exist yet")

func newObserver(p part, at *site) *observer {
	o := &observer{part: p}
	switch p.kind {
	case "folder":
		o.source = &folder{part: p, site: at}
	case "sql":
		o.source = &query{part: p, database: at.database(p)}
	case "command":
		o.source = &command{part: p, site: at}
	default:
		o.source = &endpoint{p}
	}
	return o
}

// isCheap reports whether it can be read over and over. A command may do more than read.
func (o *observer) isCheap() bool { return o.kind != "command" && o.took < time.Second }

// observe reads the collection in the observer's time, and marks a failure as an
// outage unless the state is its cause.
func (o *observer) observe(ctx context.Context, serviceIsDown bool) (value.Object, error) {
	began := time.Now()
	collection, err := within(ctx, o.part, o.read)
	took := time.Since(began)
	if o.kind == "command" && serviceIsDown && err == nil && !o.givesEntities() && collection.Int("exit") != 0 {
		err = fmt.Errorf("it gave the exit status %d while a server was down", collection.Int("exit"))
	}
	if o.failed = err != nil && !errors.Is(err, errAbsent); !o.failed {
		o.took, o.keyed = took, o.keyed || collection.Len() > 0
		return collection, err
	}
	_, keyless := errors.AsType[missingKey](err)
	// The agent's code can make a command hang that was quick before. Any other
	// observer that is late has met a lock, a slow network or a busy machine.
	slow := took >= o.timeout && (o.kind != "command" || o.took > o.timeout/2)
	if ctx.Err() != nil || slow || keyless && !o.keyed && o.kind != "sql" || serviceIsDown && (o.kind == "command" || o.kind == "url") {
		err = outage{err}
	}
	return collection, err
}

type command struct {
	part
	site *site
	// present says that it has found what it names. Until then, first is what it gave at the start.
	present bool
	first   value.Object
}

// notFound fits what shells and common programs say of a name that they cannot find.
var notFound = regexp.MustCompile(`(?im)no such (file or directory|table|column)|(: |command )not found$|no module named|cannot find module|not a git repository`)

func (c *command) read(ctx context.Context) (value.Object, error) {
	if _, err := os.Stat(c.site.scratch); err != nil {
		// To start the command would fail as if its program were not installed.
		return value.Object{}, err
	}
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
		result := value.NewObject("exit", status, "stdout", strings.ToValidUTF8(string(output), "\uFFFD"))
		return result, c.checkPresent(result, process.Tail())
	case status < 0 || status > 0 && noConnection.MatchString(process.Tail()):
		// A signal has ended it, as when memory runs out, or its service is away.
		return value.Object{}, outage{errors.New(process.Obituary())}
	case status != 0:
		return value.Object{}, errors.New(process.Obituary())
	}
	return entitiesIn(output, c.part)
}

// checkPresent returns errAbsent for as long as the command has done nothing but
// complain of a name, with one and the same result.
func (c *command) checkPresent(result value.Object, log string) error {
	if c.first.Len() == 0 {
		c.first = result
	}
	c.present = c.present || !value.Equal(result, c.first) || result.Int("exit") != 127 && !notFound.MatchString(log)
	if !c.present {
		return errAbsent
	}
	return nil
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
		return value.Object{}, outage{err}
	}
	defer response.Body.Close()
	if err := fmt.Errorf("the answer was %s", response.Status); slices.Contains(busyStatuses, response.StatusCode) {
		return value.Object{}, outage{err}
	} else if response.StatusCode != http.StatusOK {
		return value.Object{}, err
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
		// It is not wrapped, lest JSON that ends early be taken for a broken connection.
		return value.Object{}, fmt.Errorf("it gave no JSON: %v", err)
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

// A missingKey is the failure of a row that lacks a field of the key.
type missingKey struct{ error }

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
			return missingKey{fmt.Errorf("row %d has no %q to be its `key`; %s", t.count, key, suggest.Hint(key, row.Keys()))}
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
