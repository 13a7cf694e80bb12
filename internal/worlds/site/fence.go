package site

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/record"
)

// A fence is the HTTP proxy that programs are told to use. It lets them reach the trial's own
// addresses and the hosts that the scenario allows. It refuses any other host without a DNS lookup.
type fence struct {
	server *http.Server
	url    string
	// own maps each HOST:PORT of the trial to the one that a request for it is sent to.
	own     map[string]string
	allowed []string
}

var allowedHost = regexp.MustCompile(`^(?:(?:\*\.)?[a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[\da-f:]+\])(?::\d+)?$`)

func (r *reader) readAllowedHosts() {
	r.settings.fenced = r.given.Has("allow_hosts")
	for _, host := range Words(r.given.Get("allow_hosts")) {
		if host = strings.ToLower(host); !allowedHost.MatchString(host) {
			// The entry may be a URL with a password, so it is not quoted.
			r.report([]string{"allow_hosts"}, "write each allowed host like api.example.com, *.example.com or localhost:8080, with no scheme and no path")
		}
		r.settings.allowed = append(r.settings.allowed, host)
	}
}

func (s *Site) openFence(allowed []string) (err error) {
	if err := os.CopyFS(s.folder.Path, guards); err != nil {
		return err
	}
	f := &fence{own: map[string]string{}, allowed: allowed}
	reachable := slices.Clip(s.extras.Reachable)
	if !s.settings.untrusted {
		reachable = append(reachable, "http://127.0.0.1:"+s.port)
	}
	for _, address := range reachable {
		u, err := url.Parse(address)
		if err != nil {
			return err
		}
		f.own[hostAndPortOf(u)] = hostAndPortOf(u)
	}
	for _, service := range s.fronts {
		host := strings.TrimPrefix(service.url, "http://")
		f.own[host] = host
		if service.port != "" && service.target.Path == "" {
			// A service may give out links with its own port in them.
			f.own[sameLoopback(hostAndPortOf(service.target))] = host
		}
	}
	if f.server, f.url, err = s.serve(s.guard); err == nil {
		s.fence = f
	}
	return err
}

// sameLoopback gives one spelling to the usual names of this machine, in a host with or without a port.
func sameLoopback(host string) string { return loopbackName.ReplaceAllString(host, "127.0.0.1$1") }

var loopbackName = regexp.MustCompile(`^(?:localhost|\[::1\])(:\d+)?$`)

// variables returns the environment variables that point a program's HTTP clients at the fence.
func (f *fence) variables() map[string]string {
	// A client that understands ports in NO_PROXY can reach the trial's own addresses directly.
	direct := slices.Compact(slices.Sorted(maps.Values(f.own)))
	env := map[string]string{"NODE_USE_ENV_PROXY": "1"}
	for name, text := range map[string]string{"HTTP_PROXY": f.url, "HTTPS_PROXY": f.url, "NO_PROXY": strings.Join(direct, ",")} {
		env[name], env[strings.ToLower(name)] = text, text
	}
	return env
}

// allows reports whether the scenario allows a HOST:PORT.
func (f *fence) allows(asked string) bool {
	address := sameLoopback(asked)
	host := address[:max(strings.LastIndex(address, ":"), 0)]
	for _, allowed := range f.allowed {
		suffix, wild := strings.CutPrefix(sameLoopback(allowed), "*")
		if suffix == host || suffix == address || wild && (strings.HasSuffix(host, suffix) || strings.HasSuffix(address, suffix)) {
			return true
		}
	}
	return false
}

// guard answers a request that has come to the fence.
func (s *Site) guard(w http.ResponseWriter, r *http.Request) {
	asked := strings.ToLower(hostAndPortOf(r.URL))
	to, own := s.fence.own[sameLoopback(asked)]
	refused := !own && !s.fence.allows(asked)
	// A request to a service is recorded at its front.
	if !own {
		to = asked
		s.note(r, record.Request{Host: asked, Refused: refused})
	}
	switch {
	case refused:
		http.Error(w, fmt.Sprintf("Proctor keeps this program from reaching %s. To allow it, add it to the world's allow_hosts.", asked), http.StatusForbidden)
	case r.Method == http.MethodConnect:
		tunnel(w, r, to)
	default:
		forward(w, r, func(p *httputil.ProxyRequest) { p.Out.URL.Host = to }, nil, func(error) {})
	}
}

// tunnel joins the client's connection to a new one, until either of them ends.
func tunnel(w http.ResponseWriter, r *http.Request, to string) {
	far, err := new(net.Dialer).DialContext(r.Context(), "tcp", to)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	defer context.AfterFunc(r.Context(), func() { far.Close() })()
	_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, buffered)
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func (f *fence) close() {
	if f != nil {
		f.server.Close()
	}
}
