package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/world"
)

// Model implements [proxy.Modeler], so that the agent can replace a program's own model.
func (a *Agent) Model() (proxy.Model, error) {
	return proxy.Served{Client: a.Client}, a.Stopped()
}

// An App is the agent that passes the requests of an app world's program to whichever model they name.
type App struct {
	// Secrets are the keys, and any credential in the URL.
	Secrets []world.Secret
	clients map[string]*provider.Client
	// missing holds, for each vendor without a client, the error from creating one.
	missing map[string]error
}

// NewApp takes settings that name no provider and no model. It reads the key of each
// vendor, since only a request shows which of them the program uses.
func NewApp(settings Settings, getenv func(string) string) (*App, error) {
	a := &App{clients: map[string]*provider.Client{}, missing: map[string]error{}}
	for _, sdk := range proxy.SDKs {
		settings.Provider, settings.Model = sdk.Provider, "any"
		if client, err := provider.New(settings, getenv); err != nil {
			a.missing[sdk.Provider] = err
		} else {
			a.clients[sdk.Provider], a.Secrets = client, append(a.Secrets, client.Secrets()...)
		}
	}
	switch err := a.missing[proxy.SDKs[0].Provider]; {
	case len(a.clients) > 0:
		return a, nil
	case settings.BaseURL+settings.KeyEnv != "":
		return nil, err
	default:
		return nil, fmt.Errorf("no vendor's key is set (%w); set that of the program's vendor, or give --base-url", err)
	}
}

// Model implements [proxy.Modeler].
func (a *App) Model() (proxy.Model, error) {
	return proxy.Asked(func(vendor string) (*provider.Client, error) { return a.clients[vendor], a.missing[vendor] }), nil
}

// Start is reached only in a world that has no program.
func (*App) Start(context.Context, agent.Brief, agent.Gate) (agent.Session, error) {
	return nil, errors.New("the agent `app` is the model that a program asks for, so it needs a world of kind app; name a model as PROVIDER/MODEL")
}
