package bounded

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func goroutine() (string, error) { return strings.Fields(string(debug.Stack()))[1], nil }

// synctest fails the test if a goroutine outlives it.
func TestAPoolReusesAGoroutineOnlyIfItsCallReturned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, release := WithPool(t.Context())
		defer release()
		first, _ := Call(ctx, goroutine)
		if second, _ := Call(ctx, goroutine); second != first {
			t.Errorf("two calls in a row ran on goroutines %s and %s", first, second)
		}
		hung := make(chan struct{})
		for name, f := range map[string]func() error{
			"panic": func() error { panic("oh no") },
			"exit":  func() error { runtime.Goexit(); return nil },
			"hang":  func() error { <-hung; return nil },
		} {
			brief, cancel := context.WithTimeout(ctx, time.Second)
			if err := Do(brief, f); err == nil {
				t.Errorf("a call that ends in a %s gave no error", name)
			}
			cancel()
			inner := errors.New("from the inner call")
			if err := Do(ctx, func() error { return Do(ctx, func() error { return inner }) }); !errors.Is(err, inner) {
				t.Errorf("after a %s, nested calls gave %v", name, err)
			}
		}
		release()
		close(hung)
		if _, err := Call(ctx, goroutine); err != nil {
			t.Errorf("a call after the release gave %v", err)
		}
	})
}
