package provider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/proctor/proctor/internal/bounded"
	"github.com/proctor/proctor/internal/provider/wire"
)

// An answer is a complete reply, and the assembler that can echo it.
type answer struct {
	wire.Reply
	assembler wire.Assembler
}

// send sends the history until it gets a complete reply or cannot hope for one.
func (v *Conversation) send(ctx context.Context, choice string) (*answer, error) {
	c := v.client
	body := v.body(choice)
	reason := ""
	for attempt := 1; ; attempt++ {
		if err := v.takeSlot(ctx, reason); err != nil {
			return nil, err
		}
		sent := time.Now()
		got, fault := v.attempt(ctx, body)
		if fault == nil || ctx.Err() != nil {
			c.brake.leave(fault == nil)
			if fault == nil {
				return got, nil
			}
			return nil, ctx.Err()
		}
		wait := c.retry.wait(attempt, fault.Wait)
		if fault.Kind == wire.RateLimited {
			c.brake.pull(sent, wait)
		}
		err := c.explain(fault, attempt)
		if fault.Kind == wire.BadKey || fault.Kind == wire.QuotaSpent {
			c.stop(err) // before the slot passes to a request that would only be refused too
		}
		c.brake.leave(false)
		lost := time.Since(sent)
		v.clock.lose(lost, bounded.GiveBack(ctx, lost))
		v.clock.cause = c.quote(fault.Error())

		if fault.Kind == wire.Rejected && v.dropStaleThinking(fault) {
			body = v.body(choice)
			continue
		}
		if fault.Kind > wire.RateLimited || attempt >= c.retry.Attempts {
			return nil, err
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait {
			return nil, fmt.Errorf("%w; no time is left to try again", err)
		}
		v.note("retry", fmt.Sprintf("Attempt %d of %d failed: %s", attempt, c.retry.Attempts, c.quote(fault.Error())))
		if fault.Kind == wire.RateLimited {
			reason = fmt.Sprintf("%s is rate limited: waiting %v", c.vendor.name, rounded(wait))
			continue // the brake holds this request with all the others
		}
		reason = ""
		if err := v.hold(ctx, fmt.Sprintf("%s failed: trying again in %v", c.vendor.name, rounded(wait)), sleep(wait)); err != nil {
			return nil, err
		}
	}
}

// attempt sends the request once.
func (v *Conversation) attempt(ctx context.Context, body []byte) (*answer, *wire.Fault) {
	got := new(answer)
	got.Usage.Requests = 1
	streamed := false
	if v.watch.Text != nil {
		got.OnText = func(delta string) {
			streamed = true
			v.watch.Text(delta)
		}
	}
	got.assembler = v.client.vendor.protocol.Assemble(&got.Reply)
	v.clock.listen()
	fault := v.client.post(ctx, body, func(response io.Reader) error {
		if err := wire.Read(response, got.assembler, &got.Reply, v.clock.hear); err != nil {
			return err
		}
		return v.vet(&got.Reply)
	})
	if fault == nil || ctx.Err() == nil {
		v.clock.stopListening(fault == nil)
	}
	if v.watch.Spend != nil {
		v.watch.Spend(got.Usage) // a reply that is thrown away is billed too
	}
	if fault != nil && streamed && v.watch.Retract != nil {
		v.watch.Retract()
	}
	return got, fault
}

// takeSlot waits until the brake lets a request go.
func (v *Conversation) takeSlot(ctx context.Context, reason string) error {
	c := v.client
	if err := errors.Join(ctx.Err(), c.Stopped()); err != nil {
		return err
	}
	turn := c.brake.enter()
	if turn == nil {
		return nil
	}
	if v.clock.cause == "" {
		v.clock.cause = "a rate limit held its requests back"
	}
	taken := false
	err := v.hold(ctx, reason, func(ctx context.Context) { taken = c.brake.await(ctx, turn) })
	if err != nil && taken {
		c.brake.leave(false)
	}
	return err
}

// hold waits on the provider's account, and no longer than the client lasts.
func (v *Conversation) hold(ctx context.Context, reason string, wait func(context.Context)) error {
	c := v.client
	c.waiting.begin(reason, c.vendor.name+" is rate limited: sending fewer requests at once")
	defer c.waiting.end()
	either, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.stopped, cancel)()
	v.clock.lose(bounded.Excuse(ctx, func() { wait(either) }))
	return errors.Join(ctx.Err(), c.Stopped())
}

func sleep(d time.Duration) func(context.Context) {
	return func(ctx context.Context) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
}

// wait returns how long to wait after a failed attempt. Jitter keeps trials that
// failed together from trying again together.
func (r Retry) wait(attempt int, asked time.Duration) time.Duration {
	if asked > 0 {
		return min(asked+rand.N(min(asked/10, r.Backoff)+1), r.MaxWait)
	}
	backoff := min(r.Backoff, r.MaxWait)
	for range attempt - 1 {
		backoff = min(2*backoff, r.MaxWait)
	}
	return backoff/2 + rand.N(backoff/2+1)
}

func rounded(d time.Duration) time.Duration {
	if d < time.Second {
		return d.Round(10 * time.Millisecond)
	}
	return d.Round(time.Second)
}

// explain words a fault for the user. It wraps nothing, so that neither a secret
// nor a context's error can be reached through it.
func (c *Client) explain(fault *wire.Fault, attempts int) error {
	name, detail := c.vendor.name, c.quote(fault.Error())
	switch {
	case fault.Kind == wire.BadKey && c.keyEnv != "":
		return fmt.Errorf("%s refused the key in %s: %s", name, c.keyEnv, detail)
	case fault.Kind == wire.BadKey:
		return fmt.Errorf("%s wants a key, and one goes to %s only if --api-key-env names it: %s", name, c.url.Host, detail)
	case fault.Kind == wire.QuotaSpent:
		return fmt.Errorf("%s says that the quota is spent: %s", name, detail)
	case fault.Status == 404 || fault.Status == 405:
		return fmt.Errorf("%s failed at %s: %s; check the model's name, and that the base URL has its /v1", name, c.quote(c.url.Host+c.url.Path), detail)
	case attempts > 1:
		return fmt.Errorf("%s failed %d times: %s", name, attempts, detail)
	}
	return fmt.Errorf("%s failed: %s", name, detail)
}
