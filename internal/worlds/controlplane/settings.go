package controlplane

import (
	"maps"
	"slices"
	"strconv"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var settingsField = closed(
	object("seed").orNull(),
	flag("checkout"),
	object("wake", wakeFields...),
	listOf(object("opening", text("act").must(), object("args").orNull())),
	policyField,
)

// readOpening returns the acts of turn 0.
func (c *checker) readOpening(settings value.Object) []world.Cue {
	if settings.Has("opening") {
		return c.readOwnOpening(settings)
	}
	wake := settings.Object("wake")
	if !wake.Has("taskId") && !wake.Has("commentId") && c.known.Object(string(tasks)).Has(firstTaskID) {
		wake = wake.With("taskId", firstTaskID)
	}
	opening := []world.Cue{{Act: routeWakeAct.name, Args: wake}}
	if wake.Text("taskId") == "" && !wake.Has("commentId") {
		opening = append(opening, world.Cue{Act: selectWorkAct.name})
	}
	if settings.Has("checkout") && !settings.Bool("checkout") {
		return append(opening, world.Cue{Act: openRunAct.name})
	}
	return append(opening, world.Cue{Act: checkoutAct.name})
}

func (c *checker) readOwnOpening(settings value.Object) []world.Cue {
	for _, key := range []string{"checkout", "wake"} {
		if settings.Has(key) {
			c.report(path{key}, "has no effect beside opening, which lists all of turn 0; remove one of the two")
		}
	}
	var opening []world.Cue
	// An act may name what an earlier one made, so ids are left to the acts.
	var args checker
	for i, cue := range walk.Objects(settings.List("opening")) {
		at, name := path{"opening", strconv.Itoa(i)}, cue.Text("act")
		if op, ok := catalog().acts[name]; ok {
			args.check(op.input(), cue.Object("args"), at.to("args"))
			opening = append(opening, world.Cue{Act: name, Args: cue.Object("args")})
		} else if name != "" {
			c.report(at.to("act"), "unknown act %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(catalog().acts))))
		}
	}
	c.problems = append(c.problems, args.problems...)
	return opening
}
