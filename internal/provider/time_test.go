package provider

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
)

// The tests here run on a false clock, which a real socket would stop, so their
// servers are functions.
type server func(ctx context.Context, respond func(status int, headers ...string) io.Writer)

func (s server) RoundTrip(r *http.Request) (*http.Response, error) {
	body, w := io.Pipe()
	responses := make(chan *http.Response, 1)
	go func() {
		s(r.Context(), func(status int, headers ...string) io.Writer {
			header := http.Header{}
			for i := 0; i < len(headers); i += 2 {
				header.Set(headers[i], headers[i+1])
			}
			responses <- &http.Response{StatusCode: status, Header: header, Body: body}
			return w
		})
		w.CloseWithError(r.Context().Err())
	}()
	select {
	case response := <-responses:
		return response, nil
	case <-r.Context().Done():
		body.Close()
		return nil, r.Context().Err()
	}
}

const (
	word   = `data: {"choices":[{"delta":{"content":"a"}}]}` + "\n\n"
	ending = `data: {"choices":[{"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
)

// speaks sends a piece after each pause, and then ends the reply.
func speaks(piece string, pause time.Duration, times int) server {
	return func(ctx context.Context, respond func(int, ...string) io.Writer) {
		w := respond(http.StatusOK)
		for range times {
			// On a false clock, Go 1.26's race detector crashes if two goroutines
			// each start a timer that is due at once.
			if pause > 0 {
				_ = bounded.Sleep(ctx, pause)
			}
			if ctx.Err() != nil {
				return
			}
			_, _ = io.WriteString(w, piece)
		}
		_, _ = io.WriteString(w, ending)
	}
}

func fails(status int, body string, headers ...string) server {
	return func(_ context.Context, respond func(int, ...string) io.Writer) {
		_, _ = io.WriteString(respond(status, headers...), body)
	}
}

// inTurn uses the servers in order, and the last from then on.
func inTurn(servers ...server) server {
	var n atomic.Int64
	return func(ctx context.Context, respond func(int, ...string) io.Writer) {
		servers[min(int(n.Add(1)), len(servers))-1](ctx, respond)
	}
}

func clientOf(t *testing.T, s server) *Client {
	t.Helper()
	c, err := New(Settings{Provider: "chat", Model: "m", BaseURL: "http://127.0.0.1/v1"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	c.transport = s
	return c
}

func TestWhoUsedUpTheTime(t *testing.T) {
	const s, forever = time.Second, 1000
	brisk := speaks(word, 3*s, 1)
	for name, c := range map[string]struct {
		server server
		excuse string
	}{
		"one endless reply":          {speaks(word, s, forever), ""},
		"endless thinking":           {speaks(strings.Replace(word, "content", "reasoning", 1), s, forever), ""},
		"endless steps":              {brisk, ""},
		"endless slow steps":         {speaks(word, 27*s, 1), ""},
		"one short retry, then that": {inTurn(fails(503, "", "Retry-After", "2"), brisk), "its faults took 2s"},
		"silence":                    {speaks(word, time.Hour, 1), "it stalled for 1m40s"},
		"keep-alives":                {speaks(": wait\n\n", s, forever), "it stalled for 1m40s"},
		"steps, then silence":        {inTurn(speaks(word, s, 80), speaks(word, time.Hour, 1)), "it stalled for 20s"},
		"a long silence, then steps": {inTurn(speaks(word, 70*s, 1), brisk), "it stalled for 1m10s"},
		"a long wait, then steps":    {inTurn(fails(429, "", "Retry-After", "30"), brisk), "its faults took 3"},
		"a broken reply, then steps": {inTurn(speaks(word, s, 0), speaks("data: {\n\n", 40*s, 1), brisk), "its faults took 40s"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 100*s)
				defer cancel()
				conversation := clientOf(t, c.server).Converse("", Watch{})
				var err error
				for err == nil {
					_, err = conversation.Next(ctx, "")
				}
				if modelsOwn := errors.Is(err, context.DeadlineExceeded); modelsOwn != (c.excuse == "") || !strings.Contains(err.Error(), c.excuse) {
					t.Errorf("got %q, want the excuse %q", err, c.excuse)
				}
			})
		})
	}
}

func TestLostTimeIsGivenBackUpToAsMuchAgain(t *testing.T) {
	const s = time.Second
	brisk, limited := speaks(word, 3*s, 1), fails(429, "", "Retry-After", "60")
	for name, c := range map[string]struct {
		server server
		took   time.Duration
		excuse string
	}{
		"no fault":               {brisk, 100 * s, ""},
		"one short retry":        {inTurn(fails(503, "", "Retry-After", "2"), brisk), 102 * s, ""},
		"a broken reply":         {inTurn(speaks("data: {\n\n", 40*s, 1), brisk), 140 * s, ""},
		"a wait across the end":  {inTurn(speaks(word, s, 98), limited, brisk), 160 * s, ""},
		"more than is allowed":   {inTurn(limited, limited, brisk), 200 * s, "its faults took 2m0s"},
		"a wait, then a silence": {inTurn(limited, speaks(word, 55*s, 1), brisk), 160 * s, "it stalled for 55s"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				ctx, stop := bounded.NewBudget(100 * s).Spend(t.Context())
				defer stop()
				conversation := clientOf(t, c.server).Converse("", Watch{})
				var err error
				for err == nil {
					_, err = conversation.Next(ctx, "")
				}
				took := time.Since(began).Truncate(s)
				if modelsOwn := errors.Is(err, context.DeadlineExceeded); took != c.took || modelsOwn != (c.excuse == "") || !strings.Contains(err.Error(), c.excuse) {
					t.Errorf("got %q after %v, want the excuse %q after %v", err, took, c.excuse, c.took)
				}
			})
		})
	}
}

func TestTimeLostInAnEarlierTurnStillCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := inTurn(fails(429, "", "Retry-After", "55"), speaks(word, time.Second, 1), speaks(word, time.Second, 100))
		conversation := clientOf(t, s).Converse("", Watch{})
		if _, err := conversation.Next(t.Context(), ""); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Hour) // between turns
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
		defer cancel()
		if _, err := conversation.Next(ctx, ""); err == nil || !strings.Contains(err.Error(), "its faults took 55s") {
			t.Errorf("got %v, want the provider blamed", err)
		}
	})
}

func TestTimeLostToAnotherTrialsRateLimitIsTheProviders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clientOf(t, inTurn(fails(429, "", "Retry-After", "3"), speaks(word, time.Second, 1)))
		go func() { _, _ = c.Question("", Watch{}).Next(t.Context(), "") }()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
		defer cancel()
		bystander := c.Converse("", Watch{})
		var err error
		for err == nil {
			_, err = bystander.Next(ctx, "")
		}
		if errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "a rate limit held its requests back") {
			t.Errorf("got %v, want the provider blamed", err)
		}
	})
}

func TestHowLongARetryWaits(t *testing.T) {
	const ms = time.Millisecond
	plain := fails(503, "")
	for name, c := range map[string]struct {
		failures    []server
		least, most time.Duration
	}{
		"backoff":        {[]server{plain}, 250 * ms, 500 * ms},
		"it doubles":     {[]server{plain, plain, plain, plain, plain}, 7750 * ms, 15500 * ms},
		"seconds":        {[]server{fails(429, "", "Retry-After", "7")}, 7000 * ms, 7500 * ms},
		"milliseconds":   {[]server{fails(429, "", "Retry-After", "7", "Retry-After-Ms", "20")}, 20 * ms, 22 * ms},
		"a date":         {[]server{fails(503, "", "Retry-After", "Sat, 01 Jan 2000 00:00:09 GMT")}, 9000 * ms, 9500 * ms},
		"the cap":        {[]server{fails(429, "", "Retry-After", "1e99")}, time.Minute, time.Minute},
		"nonsense":       {[]server{fails(429, "", "Retry-After", "NaN")}, 250 * ms, 500 * ms},
		"Gemini's delay": {[]server{fails(429, `{"error":{"details":[{"retryDelay":"12.5s"}]}}`)}, 12500 * ms, 13000 * ms},
		"an idle stream": {[]server{speaks(word, time.Hour, 1)}, 120250 * ms, 120500 * ms},
		"a slow stream":  {[]server{speaks(": wait\n\n", time.Minute, 5)}, 5 * time.Minute, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				_, err := clientOf(t, inTurn(append(c.failures, speaks(word, 0, 1))...)).Question("", Watch{}).Next(t.Context(), "")
				if took := time.Since(began); err != nil || took < c.least || took > c.most {
					t.Errorf("took %v with the error %v, want %v to %v", took, err, c.least, c.most)
				}
			})
		})
	}
}

func TestASilentStreamIsGivenUpAndTriedAgain(t *testing.T) {
	const call = `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"1","function":{"name":"put","arguments":"{}"}}]}}]}` + "\n\n"
	synctest.Test(t, func(t *testing.T) {
		c := clientOf(t, func(ctx context.Context, respond func(int, ...string) io.Writer) {
			_, _ = io.WriteString(respond(http.StatusOK), call)
			<-ctx.Done()
		})
		c.retry.Attempts = 2
		reply, err := c.Converse("", Watch{}).Next(t.Context(), "")
		if err == nil || errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "failed 2 times: the server sent nothing for 2m0s") {
			t.Errorf("got %v, want the provider blamed for its silence", err)
		}
		if reply != nil {
			t.Errorf("a reply that never ended was returned: %+v", reply)
		}
	})
}

func TestAThousandRequestsGetThroughATightLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const requests, allowed = 1000, 20
		var inFlight, refused, failed atomic.Int64
		c := clientOf(t, func(ctx context.Context, respond func(int, ...string) io.Writer) {
			if inFlight.Add(1) > allowed {
				inFlight.Add(-1)
				refused.Add(1)
				time.Sleep(50 * time.Millisecond)
				respond(http.StatusTooManyRequests, "Retry-After", "1")
				return
			}
			time.Sleep(time.Second)
			inFlight.Add(-1)
			speaks(word, 0, 1)(ctx, respond)
		})
		began := time.Now()
		var running sync.WaitGroup
		for range requests {
			running.Go(func() {
				if _, err := c.Question("", Watch{}).Next(t.Context(), ""); err != nil {
					failed.Add(1)
				}
			})
		}
		running.Wait()
		// With no throttle, each of six waves would get only 20 through.
		if failed.Load() > 0 || refused.Load() > 3*requests || time.Since(began) > 3*requests/allowed*time.Second {
			t.Errorf("%d failed after %d refusals and %v", failed.Load(), refused.Load(), time.Since(began))
		}
		if c.throttle.inFlight != 0 || len(c.throttle.queue) != 0 {
			t.Errorf("%d slots are still taken, and %d wait", c.throttle.inFlight, len(c.throttle.queue))
		}
	})
}
