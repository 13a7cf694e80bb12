package evidence

import (
	"slices"

	"github.com/proctor/proctor/internal/provider"
)

// A Class says how much of a trial was real.
type Class string

// The classes.
const (
	// Scripted had no model at all.
	Scripted Class = "scripted"
	// Hermetic spoke a protocol to a server that nobody vouches for.
	Hermetic Class = "hermetic-protocol"
	// FaultInjection had a real model, and a failure that was made up.
	FaultInjection Class = "fault-injection"
	// RealRuntime had a real model, and nothing made up.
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

// atVendor asks a client, which sends nothing, whose the origin is.
func (a Agent) atVendor() bool {
	client, err := provider.New(provider.Settings{Provider: a.Provider, Model: a.Model, BaseURL: a.Origin}, func(string) string { return "unused" })
	return a.Origin != "" && err == nil && client.AtVendor()
}
