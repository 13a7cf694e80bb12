package viewer

import (
	"crypto/subtle"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/loopback"
	"github.com/proctor/proctor/internal/viewer/api"
)

// basePolicy is the part of the content security policy that the served page and the exported file
// share.
const basePolicy = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

var headers = map[string]string{
	"Content-Security-Policy":      basePolicy + "; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
}

// guard lets only the server's own page reach the API.
func (s *Server) guard(next http.Handler) http.Handler {
	// Browsers share cookies between ports, so each server needs its own cookie name.
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	cookie := &http.Cookie{Name: "proctor_" + port, Value: s.token, Path: "/api/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
	isToken := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) == 1 }

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		isAPI := strings.HasPrefix(path.Clean(r.URL.Path), "/api")
		switch {
		case !isLoopback(r.Host):
			s.fail(w, refuse(api.Forbidden, "This server answers only under a loopback address or the name localhost."))
		case isAPI && !fromOwnPage(r):
			s.fail(w, refuse(api.Forbidden, "This server answers only its own page."))
		case isAPI && !slices.ContainsFunc(r.CookiesNamed(cookie.Name), func(c *http.Cookie) bool { return isToken(c.Value) }):
			s.fail(w, refuse(api.Unauthorized, "Open the address that `proctor view` printed: it carries the token."))
		case r.URL.Path == "/" && r.URL.Query().Has("token"):
			if isToken(r.URL.Query().Get("token")) {
				http.SetCookie(w, cookie)
			}
			// The browser keeps the route, which follows the #.
			http.Redirect(w, r, "/", http.StatusSeeOther)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback checks the Host header, to block a site that has pointed its own name at this machine
// (DNS rebinding). Any port is allowed, since a forwarded port differs from the server's.
func isLoopback(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	return loopback.Is(strings.ToLower(host))
}

// fromOwnPage reports whether the request comes from this server's page. The cookie does not prove
// that, because browsers also send it for a page on another port of this machine.
func fromOwnPage(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	return (origin == "" || origin == "http://"+r.Host) && (site == "" || site == "same-origin" || site == "none")
}
