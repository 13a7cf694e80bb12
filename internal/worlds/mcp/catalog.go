package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/proctor/proctor/value"
)

// retryTime is how long a failure is remembered. Without that, a server that
// hangs would cost its timeout once for each scenario that names it.
const retryTime = time.Minute

// A Catalog remembers what the servers of each world offer. The zero Catalog is
// empty, and safe for concurrent use.
type Catalog struct {
	mu      sync.Mutex
	entries map[[sha256.Size]byte]entry
}

type entry struct {
	offer offer
	err   error
	found time.Time
}

// An offer is what only a running world can tell.
type offer struct {
	// tools has a list for each server.
	tools [][]value.Object
	// columns are those of each SQL observer, and referrers the observed foreign
	// keys that point at its rows.
	columns, referrers map[string][]string
	instructions       string
}

// offer reserves the shared places, if there are any, while it has the world set up.
func (c *Catalog) offer(ctx context.Context, s *settings, shared []place) (offer, error) {
	key := s.fingerprint()
	c.mu.Lock()
	e, known := c.entries[key]
	c.mu.Unlock()
	if known && (e.err == nil || time.Since(e.found) < retryTime) {
		return e.offer, e.err
	}
	e.offer, e.err = discover(ctx, s, shared)
	if ctx.Err() == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.entries == nil {
			c.entries = map[[sha256.Size]byte]entry{}
		}
		e.found = time.Now()
		c.entries[key] = e
	}
	return e.offer, e.err
}

// fingerprint changes with the settings, and when a server's script is edited.
func (s *settings) fingerprint() [sha256.Size]byte {
	hash := sha256.New()
	for _, f := range s.files {
		fmt.Fprintf(hash, "%q %x\n", f.path, sha256.Sum256(f.content))
	}
	for _, p := range slices.Concat(s.setup, s.servers, s.observers) {
		fmt.Fprintln(hash, p.label, p.timeout, p.String())
		for n, name := range words(p.Get("command")) {
			if info, err := os.Stat(name); err == nil && filepath.IsAbs(name) && (n == 0 || isScript(name)) {
				fmt.Fprintln(hash, info.ModTime().UnixNano())
			}
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

func discover(ctx context.Context, s *settings, shared []place) (offer, error) {
	if shared != nil {
		release, err := reserve(ctx, shared)
		if err != nil {
			return offer{}, err
		}
		defer release()
	}
	w, err := start(ctx, s)
	if err != nil {
		return offer{}, err
	}
	// A tear-down that fails does so in each trial too, which notes it.
	defer w.Close()
	o := offer{columns: map[string][]string{}, instructions: w.instructions()}
	for _, server := range w.servers {
		tools, err := within(ctx, server.part, server.client.Tools)
		if err != nil {
			return offer{}, fmt.Errorf("%s did not list its tools: %w", server.label, w.site.conceal(err))
		}
		for i, tool := range tools {
			tools[i] = w.site.outward(tool).(value.Object)
		}
		o.tools = append(o.tools, tools)
	}
	var queries []*query
	for _, observer := range w.observers {
		if q, ok := observer.source.(*query); ok {
			// So does an observer.
			if _, err := within(ctx, observer.part, q.read); err == nil {
				o.columns[observer.name], queries = q.columns, append(queries, q)
			}
		}
	}
	o.referrers = referrers(ctx, queries)
	return o, nil
}
