package provider

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/proctor/proctor/internal/provider/wire"
)

var errIdle = errors.New("idle")

// DrainTimeout is how long to wait for the end of a response after its last event. A connection can be reused only if the
// response was read to its end.
const DrainTimeout = 100 * time.Millisecond

// post sends one request and reads its response. It goes straight to the
// transport, which follows no redirect, so the key reaches one origin only.
func (c *Client) post(ctx context.Context, body []byte, read func(io.Reader) error) *wire.Fault {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(c.retry.Idle, func() { cancel(errIdle) })
	defer idle.Stop()

	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request := &http.Request{Method: http.MethodPost, URL: c.url, Header: c.header, ContentLength: int64(len(body)), GetBody: open}
	request.Body, _ = open()
	response, err := c.transport.RoundTrip(request.WithContext(ctx))
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return refusal(response)
		}
		if err = read(&watchedReader{response.Body, idle, c.retry.Idle}); err == nil {
			idle.Reset(DrainTimeout)
			_, _ = io.Copy(io.Discard, response.Body)
			return nil
		}
	}
	fault, isFault := errors.AsType[*wire.Fault](err)
	// A permanent fault, such as blocked content, is reported even if the server then goes idle.
	if errors.Is(context.Cause(ctx), errIdle) && (!isFault || fault.Kind == wire.Transient) {
		return wire.Broken("the server sent nothing for %v", c.retry.Idle)
	}
	if isFault {
		return fault
	}
	fault = wire.Broken("no answer from %s: %v", c.url.Host, err)
	if isWrongAddress(err) {
		fault.Kind = wire.Rejected
	}
	return fault
}

func refusal(response *http.Response) *wire.Fault {
	if response.StatusCode/100 == 3 {
		message := "a redirect, which is not followed, so that the key stays with one origin"
		if to, err := response.Location(); err == nil {
			message += "; it leads to " + to.Scheme + "://" + to.Host + to.EscapedPath()
		}
		return &wire.Fault{Kind: wire.Rejected, Status: response.StatusCode, Message: message}
	}
	// The status is worth reporting even if the body cannot be read.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	return wire.Classify(response.StatusCode, response.Header, body)
}

// isWrongAddress reports whether a failure to connect comes from a wrong address.
func isWrongAddress(err error) bool {
	lookup, _ := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return untrusted || notTLS || lookup != nil && lookup.IsNotFound
}

// A watchedReader resets the idle timer whenever bytes arrive.
type watchedReader struct {
	io.Reader
	timer *time.Timer
	idle  time.Duration
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.timer.Reset(r.idle)
	}
	return n, err
}
