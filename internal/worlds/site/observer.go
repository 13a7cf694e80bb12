package site

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/proctor/proctor/value"
)

// An observer gives one collection of the state.
type observer struct {
	Part
	source
	// took is the duration of the last successful reading, and failed says that the latest one failed.
	took   time.Duration
	failed bool
	// keyed is true once it has returned an entity, which proves that its `key` is spelt right.
	keyed bool
}

type source interface {
	read(context.Context) (value.Object, error)
}

// errAbsent means that the thing an observer names has never existed. The name may be misspelt, so
// this must not look like an empty collection that never changes.
var errAbsent = errors.New("it does not exist yet")

func newObserver(p Part, at *Site) *observer {
	o := &observer{Part: p}
	switch p.kind {
	case "folder":
		o.source = &folder{Part: p, site: at}
	case "sql":
		o.source = &query{Part: p, site: at, database: at.database(p)}
	case "command":
		o.source = &command{Part: p, site: at}
	default:
		o.source = &endpoint{p}
	}
	return o
}

// isCheap reports whether the observer can be polled. A command never is, since it may have side effects.
func (o *observer) isCheap() bool { return o.kind != "command" && o.took < time.Second }

// observe reads the collection. It marks a failure as an outage unless the state caused it.
func (o *observer) observe(ctx context.Context, serviceIsDown bool) (value.Object, error) {
	began := time.Now()
	collection, err := Within(ctx, o.Part, o.read)
	took := time.Since(began)
	if o.kind == "command" && serviceIsDown && err == nil && !o.givesEntities() && collection.Int("exit") != 0 {
		err = fmt.Errorf("it gave the exit status %d while a server was down", collection.Int("exit"))
	}
	if c, ok := o.source.(*command); ok && err == nil {
		err = c.confirm(ctx, collection)
	}
	if o.failed = err != nil && !errors.Is(err, errAbsent); !o.failed {
		o.took, o.keyed = took, o.keyed || collection.Len() > 0
		return collection, err
	}
	// The agent's code can make a command hang that was quick before. Any other timeout is put down
	// to a lock, a slow network or a busy machine.
	slow := took >= o.Timeout && (o.kind != "command" || o.took > o.Timeout/2)
	// A query's key is checked against its columns, but that of JSON only against an entity.
	keyMayBeMisspelt := is[missingKey](err) && !o.keyed && o.kind != "sql"
	lostItsService := serviceIsDown && (o.kind == "command" || o.kind == "url")
	if ctx.Err() != nil || slow || keyMayBeMisspelt || lostItsService {
		err = outage{err}
	}
	return collection, err
}
