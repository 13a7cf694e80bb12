package cua

import (
	"context"
	"errors"
	"fmt"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/value"
)

func (c *cua) Click(ctx context.Context, w driver.Window, e driver.Element) (driver.Route, error) {
	if !e.Clickable {
		return "", driver.ErrUnsupported
	}
	return c.act(ctx, "click", w, value.NewObject("element_token", e.Token, "delivery_mode", "background"))
}

func (c *cua) SetValue(ctx context.Context, w driver.Window, e driver.Element, text string) (driver.Route, error) {
	if !e.Editable {
		return "", driver.ErrUnsupported
	}
	return c.act(ctx, "set_value", w, value.NewObject("element_token", e.Token, "value", text))
}

// undelivered has the codes which say that nothing reached the app.
var undelivered = map[string]error{
	"stale_element_token":       driver.ErrStale,
	"window_id_not_found":       driver.ErrMissing,
	"window_owner_pid_mismatch": driver.ErrMissing,
	"window_target_not_found":   driver.ErrMissing,
	"background_unavailable":    driver.ErrUnsupported,
	"set_value_unavailable":     driver.ErrUnsupported,
}

func (c *cua) act(ctx context.Context, tool string, w driver.Window, args value.Object) (driver.Route, error) {
	var reply struct {
		Route  driver.Route
		Effect string
	}
	err := c.call(ctx, tool, value.Merge(target(w), args), &reply)
	if refused, ok := errors.AsType[*refusal](err); ok && undelivered[refused.code] != nil {
		if c.gone(ctx, w, err) {
			return reply.Route, driver.ErrMissing
		}
		return reply.Route, undelivered[refused.code]
	}
	switch {
	case err != nil && ctx.Err() != nil:
		// If cua-driver kept running, it could fall back on synthetic input without our knowing.
		c.halt()
		return "", err
	case err != nil:
		return reply.Route, err
	case reply.Effect == "refused":
		return reply.Route, driver.ErrRefused
	case reply.Route == "":
		return "", fmt.Errorf("%w: %s's %s named no route", driver.ErrBroken, program, tool)
	}
	return reply.Route, nil
}
