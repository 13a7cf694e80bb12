// Package redirect decides which HTTP redirects Proctor follows.
package redirect

import (
	"errors"
	"fmt"
	"net/http"
)

// SameOrigin is a policy for redirects that keeps headers, which hold
// credentials, from reaching another server.
func SameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return fmt.Errorf("it redirects to another server, %s://%s; give that address itself", next.URL.Scheme, next.URL.Host)
	}
	if len(via) > 5 {
		return errors.New("it redirects without end")
	}
	return nil
}
