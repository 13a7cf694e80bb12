package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// complaints is a log handler that passes on River's errors, but few of them:
// while the server is away, each of its services has one again and again.
type complaints struct {
	note func(string)

	mu   sync.Mutex
	last time.Time
}

func (*complaints) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }

func (c *complaints) WithAttrs([]slog.Attr) slog.Handler { return c }

func (c *complaints) WithGroup(string) slog.Handler { return c }

func (c *complaints) Handle(_ context.Context, r slog.Record) error {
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
