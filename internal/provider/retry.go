package provider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/record"
)

// An answer is a complete reply, and the assembler that can echo it.
type answer struct {
	wire.Reply
	assembler wire.Assembler
}

// send gets a reply that can be used. It sends the request again only after a fault
// of the connection or of the server's load, and then takes the new reply only if
// it repeats every call that the model had begun.
func (v *Conversation) send(ctx context.Context, choice string) (*answer, error) {
	var failed failedReplies
	got, err := v.retry(ctx, choice, &failed)
	switch {
	case err == nil:
		if earlier := failed.dropped(&got.Reply); earlier != nil {
			return nil, v.failure(fmt.Errorf("%s broke off a reply that had calls, and the model did not repeat them when it was asked again", v.client.vendor.name), earlier)
		}
		return got, nil
	case ctx.Err() != nil:
		return nil, err
	}
	failure := v.failure(err, failed...)
	failure.Malformed = errors.Is(err, errMalformed)
	return nil, failure
}

var errMalformed = errors.New("could not read what the model wrote")

// retry sends the request until it gets a complete reply, a permanent fault, or runs out of attempts or time.
func (v *Conversation) retry(ctx context.Context, choice string, failed *failedReplies) (*answer, error) {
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
			c.throttle.leave(fault == nil)
			if fault == nil {
				return got, nil
			}
			return nil, ctx.Err()
		}
		*failed = append(*failed, &got.Reply)
		wait := c.retry.wait(attempt, fault.Wait)
		if fault.Kind == wire.RateLimited {
			c.throttle.slowDown(sent, wait)
		}
		err := c.Failed(fault, attempt) // before the slot passes to a request that would only be refused too
		c.throttle.leave(false)
		v.clock.Lose(ctx, time.Since(sent), c.quote(fault.Error()))

		if v.adapt(fault, choice) {
			body = v.body(choice)
			attempt--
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
			continue // the throttle holds this request with all the others
		}
		reason = ""
		if err := v.hold(ctx, fmt.Sprintf("%s failed: trying again in %v", c.vendor.name, rounded(wait)), func(ctx context.Context) { _ = bounded.Sleep(ctx, wait) }); err != nil {
			return nil, err
		}
	}
}

// maxParts bounds the responses over which a server may spread one reply.
const maxParts = 64

// attempt asks for the reply once, and for each further part that it has.
func (v *Conversation) attempt(ctx context.Context, body []byte) (*answer, *wire.Fault) {
	got := new(answer)
	streamed := false
	if v.watch.Text != nil {
		got.OnText = func(delta string) {
			streamed = true
			v.watch.Text(delta)
		}
	}
	got.assembler = v.client.vendor.protocol.Assemble(&got.Reply)
	began := time.Now()
	v.clock.Listen()
	fault := v.fetch(ctx, body, got)
	for parts := 1; fault == nil && got.Resume.Len() > 0; parts++ {
		if parts == maxParts {
			fault = &wire.Fault{Kind: wire.Rejected, Message: fmt.Sprintf("the reply had not ended after %d continuations", parts)}
			break
		}
		fault = v.fetch(ctx, append(appendFields([]byte("{"), got.Resume), body[1:]...), got)
	}
	if fault == nil || ctx.Err() == nil {
		v.clock.StopListening(fault == nil)
	}
	if fault != nil && streamed && v.watch.Retract != nil {
		v.watch.Retract()
	}
	v.logAttempt(&got.Reply, fault, time.Since(began))
	return got, fault
}

// fetch sends one request, and reads its response into got.
func (v *Conversation) fetch(ctx context.Context, body []byte, got *answer) *wire.Fault {
	got.Usage = record.Usage{Requests: 1}
	fault := v.client.post(ctx, body, func(response io.Reader) error {
		if err := wire.Read(response, got.assembler, &got.Reply, v.clock.Hear); err != nil || got.Resume.Len() > 0 {
			return err
		}
		return v.checkFinished(&got.Reply)
	})
	v.log.next.Usage.Add(got.Usage)
	if v.watch.Spend != nil {
		v.watch.Spend(got.Usage) // a reply that is thrown away is billed too
	}
	return fault
}

// takeSlot waits until the throttle lets a request go.
func (v *Conversation) takeSlot(ctx context.Context, reason string) error {
	c := v.client
	if err := errors.Join(ctx.Err(), c.Stopped()); err != nil {
		return err
	}
	turn := c.throttle.enter()
	if turn == nil {
		return nil
	}
	if v.clock.cause == "" {
		v.clock.cause = "a rate limit held its requests back"
	}
	taken := false
	err := v.hold(ctx, reason, func(ctx context.Context) { taken = c.throttle.await(ctx, turn) })
	if err != nil && taken {
		c.throttle.leave(false)
	}
	return err
}

// hold runs wait, and counts its time against the provider. The wait ends early if the client is stopped.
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

// Failed turns a fault into an error for the user. It also stops the client if the key is rejected or its quota is spent.
func (c *Client) Failed(fault *wire.Fault, attempts int) error {
	err := c.explain(fault, attempts)
	if (fault.Kind == wire.BadKey || fault.Kind == wire.QuotaSpent) && !c.settings.KeepAsking {
		c.stop(err)
	}
	return err
}

// explain builds the error message for a fault. It does not wrap the fault, so that neither a secret nor a context's
// error can be reached through it.
func (c *Client) explain(fault *wire.Fault, attempts int) error {
	name, detail := c.vendor.name, c.quote(fault.Error())
	switch {
	case fault.Kind == wire.Malformed:
		return fmt.Errorf("%s %w: %s", name, errMalformed, detail)
	case fault.Kind == wire.BadKey && c.keyEnv != "":
		return fmt.Errorf("%s refused the key in %s: %s", name, c.keyEnv, detail)
	case fault.Kind == wire.BadKey:
		return fmt.Errorf("%s wants a key, and one goes to %s only if --api-key-env names it: %s", name, c.url.Host, detail)
	case fault.Kind == wire.QuotaSpent:
		return fmt.Errorf("%s says that the quota is spent: %s", name, detail)
	case fault.Status == 404 || fault.Status == 405:
		return fmt.Errorf("%s failed at %s: %s; check the model's name, and that the base URL has its /v1", name, c.quote(c.url.Host+c.url.Path), detail)
	case fault.Status == 400 && c.fields.Has("temperature") && strings.Contains(detail, "temperature"):
		return fmt.Errorf("%s failed: %s; remove `temperature` from the agent's settings", name, detail)
	case fault.Kind == wire.Rejected && strings.Contains(strings.ToLower(detail), "image"):
		return fmt.Errorf("%s failed: %s; if the model reads only text, give the agent `images: false` in proctor.yaml", name, detail)
	case attempts > 1:
		return fmt.Errorf("%s failed %d times: %s", name, attempts, detail)
	}
	return fmt.Errorf("%s failed: %s", name, detail)
}
