package bounded

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
)

func TestACallThatDoesNotReturnIsAnError(t *testing.T) {
	for want, f := range map[string]func() error{
		"panic: oh no":        func() error { panic("oh no") },
		"ended its goroutine": func() error { runtime.Goexit(); return nil },
	} {
		if err := Do(t.Context(), f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyACallThatWillNotStopIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if got, err := Call(ctx, func() (int, error) { return 7, nil }); got != 7 || err != nil {
			t.Errorf("a prompt call gave %d, %v", got, err)
		}
		release := make(chan struct{})
		defer close(release)
		if err := Do(ctx, func() error { <-release; return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("a hanging call gave %v", err)
		}
	})
}
