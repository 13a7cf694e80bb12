package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/worlds/site"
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
	discovery discovery
	err       error
	made      time.Time
}

// A discovery holds what can be learned only by starting a world's servers.
type discovery struct {
	// tools has a list for each server.
	tools        [][]value.Object
	instructions string
	tables       site.Tables
}

func (c *Catalog) lookUp(ctx context.Context, s *site.Settings) (discovery, error) {
	if err := s.CanInspect(ctx); err != nil {
		return discovery{}, err
	}
	key := s.Fingerprint()
	c.mu.Lock()
	e, known := c.entries[key]
	c.mu.Unlock()
	if known && (e.err == nil || time.Since(e.made) < retryTime) {
		return e.discovery, e.err
	}
	e.discovery, e.err = discover(ctx, s)
	if ctx.Err() == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.entries == nil {
			c.entries = map[[sha256.Size]byte]entry{}
		}
		e.made = time.Now()
		c.entries[key] = e
	}
	return e.discovery, e.err
}

func discover(ctx context.Context, s *site.Settings) (found discovery, err error) {
	err = s.Inspect(ctx, func(at *site.Site) error {
		servers, err := connect(ctx, at)
		defer servers.disconnect()
		if err != nil {
			return err
		}
		found.instructions = at.Abbreviate(servers.instructions()).(string)
		for _, server := range servers {
			tools, err := site.Within(ctx, server.Part, server.client.Tools)
			if err != nil {
				return fmt.Errorf("%s did not list its tools: %w", server.Label, err)
			}
			for i, tool := range tools {
				tools[i] = at.Abbreviate(tool).(value.Object)
			}
			found.tools = append(found.tools, tools)
		}
		found.tables = at.Tables(ctx)
		return nil
	})
	return found, err
}
