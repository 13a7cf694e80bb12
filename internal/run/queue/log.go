package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// errorLog is a log handler that passes on at most one of River's errors every ten seconds. While the database is down,
// each of River's services logs errors continually.
type errorLog struct {
	note func(string)

	mu   sync.Mutex
	last time.Time
}

func (*errorLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }

func (c *errorLog) WithAttrs([]slog.Attr) slog.Handler { return c }

func (c *errorLog) WithGroup(string) slog.Handler { return c }

func (c *errorLog) Handle(_ context.Context, r slog.Record) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.Time.Sub(c.last) < 10*time.Second {
		return nil
	}
	c.last = r.Time
	text := r.Message
	r.Attrs(func(a slog.Attr) bool {
		if a.Key == "err" || a.Key == "error" || a.Key == "panic_val" {
			text += ": " + a.Value.String()
		}
		return true
	})
	c.note("The queue has trouble, and keeps trying. " + text)
	return nil
}
