package desktop

import (
	"context"
	"runtime"

	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The collections and the ledgers.
const (
	labState     = "lab"
	elements     = "elements"
	setup        = "desktop"
	processes    = "processes"
	windows      = "windows"
	observations = "observations"
	actions      = "actions"
	dispatches   = "dispatches"
)

var ledgers = []string{setup, processes, windows, observations, actions, dispatches}

var fields = map[string][]string{
	labState:     {"text", "clicks", "target_clicks", "twin_clicks", "twin"},
	elements:     {"count", "label", "value", "checked", "enabled"},
	setup:        {"driver", "host", "display", "app", "refetch", "budgets"},
	processes:    {"pid", "started"},
	windows:      {"process", "pid", "native_id"},
	observations: {"action", "window", "pid", "native_id", "elements", "truncated", "parent"},
	actions:      {"type", "code", "window", "source", "result", "dispatch"},
	dispatches:   {"action", "type", "window", "pid", "native_id", "route", "outcome"},
}

// Kind returns the kind of world "desktop". getenv reads Proctor's environment,
// which says where programs are and may choose a driver and a display.
func Kind(getenv func(string) string) world.Kind { return kindOn(platformOf(runtime.GOOS), getenv) }

// Needs says what a world with these settings needs from the machine. Without `app` it
// runs only Proctor's own lab, which is no command of the scenario's choosing.
func Needs(settings value.Object) machine.Needs {
	return machine.Needs{Desktop: true, Commands: settings.Has("app")}
}

func kindOn(p platform, getenv func(string) string) world.Kind {
	return func(_ context.Context, given value.Object) (*world.Definition, error) {
		s, err := readSettings(given, getenv)
		d := &world.Definition{
			Tools: []world.Tool{computer(s.budgets)}, Acts: actsOf(s),
			Collections: []string{labState}, Ledgers: ledgers, Fields: fields, Codes: codes, Quiet: s.quiet,
			Open: func(ctx context.Context) (world.World, error) { return open(ctx, p, s, getenv) },
		}
		if !s.isLab() {
			d.Collections = nil
		}
		if s.watch.Len() > 0 {
			d.Collections = append(d.Collections, elements)
		}
		return d, err
	}
}
