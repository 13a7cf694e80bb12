package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider"
)

// An endpoint is a user's server, which takes each turn as a POST.
type endpoint struct {
	*session
	client *http.Client
}

func newEndpoint(s *session) *endpoint {
	s.watch()
	return &endpoint{s, &http.Client{
		// If the server closed an idle connection between turns, that would look like a crash.
		Transport: &http.Transport{DisableKeepAlives: true},
		// The key and the token go to one origin only.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// quietTime is how long a server must make no request before its trial is taken to be
// over. Unlike a command, it does not show by exiting that it has finished.
const quietTime = 500 * time.Millisecond

func (e *endpoint) close() {
	deadline := time.Now().Add(exitTime)
	for seen := int64(0); seen != e.host.Requests() && time.Now().Before(deadline); {
		seen = e.host.Requests()
		time.Sleep(quietTime)
	}
}

func (e *endpoint) turn(ctx context.Context, message agent.Message) error {
	status, body, err := e.post(ctx, e.request(message))
	if err != nil {
		return unanswered(ctx, err)
	}
	answer := parseObject(body)
	if isAnswer(answer) && status/100 == 2 || answer.Get("provider_error") != nil {
		return e.settle(answer)
	}
	e.output.add(body)
	reason := fmt.Sprintf("the endpoint answered %d %s", status, http.StatusText(status))
	switch {
	case status/100 == 2:
		return &agent.Crash{Reason: reason + ` without an object {"reply": ...}`}
	case status == http.StatusInternalServerError:
		return &agent.Crash{Reason: reason}
	case status/100 == 3:
		return errors.New(reason + ", and Proctor follows no redirect")
	}
	// Any other status points to a wrong address or key, an overload or a gateway, so it is not the agent's failure.
	return errors.New(reason)
}

func (e *endpoint) post(ctx context.Context, text string) (int, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSpace(e.settings.URL), strings.NewReader(text))
	if err != nil {
		return 0, "", err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"proctor"}}
	if name := e.settings.KeyEnv; name != "" {
		request.Header.Set("Authorization", "Bearer "+e.env[name])
	}
	_ = provider.SetHeaders(request.Header, e.settings.Headers) // New has checked them.
	response, err := e.client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	if len(body) > maxAnswer {
		return 0, "", fmt.Errorf("it is larger than %d MiB", maxAnswer>>20)
	}
	return response.StatusCode, string(body), err
}

// unanswered reports a crash if the endpoint accepted the request and then dropped it. A failure to connect is not
// blamed on the agent, because another trial may have brought its server down.
func unanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return fmt.Errorf("the endpoint cannot be reached: %w", err)
	}
	return &agent.Crash{Reason: fmt.Sprintf("the endpoint gave no whole answer (%v)", err)}
}
