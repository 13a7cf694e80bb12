package evidence

import (
	"slices"

	"github.com/proctor/proctor/internal/provider"
)

// A Class says how much of a trial was real.
type Class string

// The classes.
const (
	// Scripted means that no model took part.
	Scripted Class = "scripted"
	// Hermetic means that the agent used a server that is not known to run a real model.
	Hermetic Class = "hermetic-protocol"
	// FaultInjection means a real model and an injected fault.
	FaultInjection Class = "fault-injection"
	// RealRuntime means a real model and no injected fault.
	RealRuntime Class = "real-runtime"
)

// Classes lists them from the least real to the most.
func Classes() []Class { return []Class{Scripted, Hermetic, FaultInjection, RealRuntime} }

// Below reports whether c is less real than other.
func (c Class) Below(other Class) bool {
	return slices.Index(Classes(), c) < slices.Index(Classes(), other)
}

func classOf(a Agent, actions []Action) Class {
	switch {
	case a.Kind != "model" && a.Kind != "program":
		return Scripted
	case !a.Live && (!a.Vendor || !a.atVendor()):
		return Hermetic
	case slices.ContainsFunc(actions, func(action Action) bool { return action.Fault != "" }):
		return FaultInjection
	}
	return RealRuntime
}

// atVendor reports whether the agent's origin is the vendor's own server. The client that it makes
// to find out sends no request.
func (a Agent) atVendor() bool {
	client, err := provider.New(provider.Settings{Provider: a.Provider, Model: a.Model, BaseURL: a.Origin}, func(string) string { return "unused" })
	return a.Origin != "" && err == nil && client.AtVendor()
}
