package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/proxy"
)

// This file finds the model servers that a program would ask, so that the proxy can stand in for them.

// A route leads from the proxy to one model server.
type route struct {
	client *provider.Client
	// path is the path of the server's base URL, and urlEnv is the variable from which a command reads that URL.
	path, urlEnv string
	// keyEnv names the variable that holds the API key, if any. The program gets a stand-in, and the real key stays in Proctor.
	keyEnv string
}

// findRoutes gives a command a route for each base URL that it is given. A key alone does not
// say where requests should go: the program may fall back on a server of its own when the
// variable is not set, and a route to the vendor would send its key and its prompts there instead.
func (a *Agent) findRoutes() error {
	for _, sdk := range proxy.SDKs {
		keyEnv := ""
		if at := slices.IndexFunc(sdk.KeyEnvs, func(name string) bool { return strings.TrimSpace(a.env[name]) != "" }); at >= 0 {
			keyEnv = sdk.KeyEnvs[at]
		}
		for _, name := range sdk.URLEnvs {
			base, err := provider.ParseURL(name, a.env[name])
			if err != nil {
				continue // An address that Proctor cannot use is the program's own affair.
			}
			r := route{path: strings.TrimSuffix(base.RequestURI(), "/"), urlEnv: name, keyEnv: keyEnv}
			if err := a.addRoute(r, provider.Settings{Provider: sdk.Provider, BaseURL: a.env[name], KeyEnv: keyEnv}, func(name string) string { return a.env[name] }); err != nil {
				return err
			}
		}
	}
	return nil
}

// routePreset gives a preset its one route. The provider's own rules say which key goes there.
func (a *Agent) routePreset(p *preset, getenv func(string) string) error {
	s, r := &a.settings, route{path: "/v1"}
	if s.BaseURL != "" {
		base, err := provider.ParseURL("the base URL", s.BaseURL)
		if err != nil {
			return err
		}
		if base.RawQuery != "" {
			return fmt.Errorf("the base URL has a query, which %s cannot send", s.Preset)
		}
		r.path = cmp.Or(strings.TrimRight(base.EscapedPath(), "/"), r.path)
	}
	if a.missing != nil {
		return nil
	}
	if err := a.addRoute(r, provider.Settings{Provider: p.provider, BaseURL: s.BaseURL, KeyEnv: s.KeyEnv, Headers: s.Headers}, getenv); err != nil {
		return err
	}
	a.secrets = slices.Concat(a.routes[0].client.Secrets(), a.secrets)
	return nil
}

func (a *Agent) addRoute(r route, s provider.Settings, getenv func(string) string) (err error) {
	s.Model, s.KeepAsking = "any", a.settings.KeepAsking
	r.client, err = provider.New(s, getenv)
	a.routes = append(a.routes, r)
	return err
}

// hasProvider reports whether a command has been given the address or the key of a model's provider.
func (a *Agent) hasProvider() bool {
	isKey := func(name string) bool { return strings.HasSuffix(name, "_API_KEY") }
	return len(a.routes) > 0 || a.settings.KeyEnv != "" || slices.ContainsFunc(slices.Collect(maps.Keys(a.env)), isKey)
}

// address returns the base URL that leads the program through the proxy to a route's server.
func (s *session) address(route int) string {
	return fmt.Sprintf("%s/%d%s", s.proxy.URL(), route, s.routes[route].path)
}
