package site

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/proctor/proctor/internal/sys/redirect"
	"github.com/proctor/proctor/value"
)

// An endpoint is the observer that fetches JSON from a URL.
type endpoint struct{ Part }

func (e *endpoint) read(ctx context.Context) (value.Object, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.Text("url"), nil)
	if err != nil {
		return value.Object{}, err
	}
	request.Header = e.Headers()
	if request.Header.Get("Accept") == "" {
		request.Header.Set("Accept", "application/json")
	}
	response, err := (&http.Client{CheckRedirect: redirect.SameOrigin}).Do(request)
	if err != nil {
		return value.Object{}, outage{err}
	}
	defer response.Body.Close()
	if err := fmt.Errorf("the answer was %s", response.Status); slices.Contains(busyStatuses, response.StatusCode) {
		return value.Object{}, outage{err}
	} else if response.StatusCode != http.StatusOK {
		return value.Object{}, err
	}
	body, err := readAll(response.Body)
	if err != nil {
		return value.Object{}, err
	}
	return entitiesIn(body, e.Part)
}
