package builtin

import (
	"os"
	"testing"

	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/value"
)

func TestWhatEachWorldNeeds(t *testing.T) {
	app := value.NewObject("command", []string{"x"})
	for _, c := range []struct {
		kind     string
		settings value.Object
		want     machine.Needs
	}{
		{"starlark", value.NewObject("seed", app), machine.Needs{}},
		{"desktop", value.Object{}, machine.Needs{Desktop: true}},
		{"desktop", value.NewObject("app", app), machine.Needs{Desktop: true, Commands: true}},
		{"mcp", value.NewObject("servers", value.NewObject("a", app)), machine.Needs{Commands: true}},
		{"unknown", value.Object{}, machine.Everything},
	} {
		if got := Needs(c.kind, c.settings); got != c.want {
			t.Errorf("%s with %s: got %+v, want %+v", c.kind, c.settings, got, c.want)
		}
	}
	for kind := range Loader(os.Getenv).Kinds {
		if Needs(kind, value.Object{}) == machine.Everything {
			t.Errorf("the %s world declares no needs", kind)
		}
	}
}
