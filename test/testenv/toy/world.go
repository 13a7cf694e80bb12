// Package toy is a small world for tests of the gate, the judge and the loader,
// with helpers that load and run a scenario given as text.
package toy

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const (
	byID = `{"type":"object","required":["id"],"additionalProperties":false,"properties":{"id":{"type":"string"}}}`
	note = `{"type":"object","required":["id"],"additionalProperties":false,"properties":{"id":{"type":"string"},
		"text":{"type":"string"},"size":{"type":"integer","minimum":0},"colour":{"enum":["red","blue"]},
		"tags":{"type":"array"},"password":{"type":"string"},"extra":{}}}`
	keyed = `{"type":"object","required":["id","key"],"properties":{"id":{"type":"string"},"key":{"type":"string"}}}`
)

var tools = []world.Tool{
	{Name: "read", Schema: []byte(byID), ReadOnly: true},
	// put merges its arguments into a note, and refuses the id "locked".
	{Name: "put", Schema: []byte(note)},
	{Name: "remove", Schema: []byte(byID), Claims: []string{"notes:remove"}},
	// The policy refuses to publish the id "screened" before the arguments are validated, and "own" afterwards.
	{Name: "publish", Schema: []byte(keyed), Claims: []string{"notes:publish", "notes:sign"}, Roles: []string{"editor"}, Modes: []string{"live"}, IdempotencyKey: "key"},
	// echo returns its argument `value`.
	{Name: "echo", ReadOnly: true},
	// press fails in the way that its argument `on` names (see namedFailure). That argument is also the call's Signature.
	{Name: "press"},
}

// Define is the toy's [world.Kind]. Its settings are notes, role, mode, grants, and open,
// which makes opening the world fail in the named way (see namedFailure).
func Define(_ context.Context, settings value.Object) (*world.Definition, error) {
	seed := value.NewObject(
		"notes", value.Merge(value.NewObject("a", value.NewObject("text", "apples", "size", 1)), settings.Object("notes")),
		"log", value.Object{}, world.Wakes, value.Object{})
	actor := world.Actor{Role: settings.Text("role"), Mode: settings.Text("mode")}
	for _, grant := range settings.List("grants") {
		actor.Grants = append(actor.Grants, grant.(string))
	}
	return &world.Definition{
		Tools: tools,
		// The act edit does the same as the tool put, and ring schedules a wake with its `text`.
		Acts:        []world.Tool{{Name: "edit", Schema: []byte(note)}, {Name: "ring"}},
		Collections: []string{"notes", "published"},
		Fields:      map[string][]string{"notes": {"text", "size", "colour", "tags", "password", "extra"}},
		Ledgers:     []string{"log", world.Wakes},
		Open: func(ctx context.Context) (world.World, error) {
			return &desk{state: seed, actor: actor}, namedFailure(ctx, settings.Text("open"))
		},
	}, nil
}

func namedFailure(ctx context.Context, name string) error {
	switch name {
	case "stuck":
		return world.Refuse("stuck", "It does not move.")
	case "busy":
		return &world.Error{Code: "busy", Message: "Try again.", Retryable: true}
	case "gone":
		return &world.Error{Code: "gone", Message: "It is not there.", Bars: true}
	case "fuse":
		return &world.Error{Code: "blown", Message: "The agent blew the fuse.", Fatal: true}
	case "codeless":
		return &world.Error{}
	case "missing":
		return &world.Unavailable{Missing: "A desk", Advice: "buy one"}
	case "break":
		return errors.New("the desk collapsed")
	case "panic":
		panic("the desk caught fire")
	case "exit":
		runtime.Goexit()
	case "hang":
		<-ctx.Done()
		return ctx.Err()
	}
	return nil
}

type desk struct {
	state world.State
	actor world.Actor
	// late makes a change appear just after the next observation, as if it were made in the background.
	late bool
}

func (d *desk) set(collection, id string, entity any) {
	d.state = d.state.With(collection, d.state.Object(collection).With(id, entity))
}

func (d *desk) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	d.set("log", strconv.Itoa(d.state.Object("log").Len()+1), value.NewObject("did", tool))
	id, notes := args.Text("id"), d.state.Object("notes")
	switch {
	case tool == "echo":
		return args.Get("value"), nil
	case tool == "press":
		d.late = args.Text("on") == "timer"
		return "pressed", namedFailure(ctx, args.Text("on"))
	case id == "locked":
		return nil, world.Refuse("locked", "That note is locked.")
	case tool == "put":
		d.set("notes", id, value.Merge(notes.Object(id), args.Without("id")))
		return d.state.Object("notes").Get(id), nil
	case !notes.Has(id):
		return nil, world.Refuse("not_found", "There is no note %s.", id)
	case tool == "remove":
		d.state = d.state.With("notes", notes.Without(id))
	case tool == "publish":
		d.set("published", id, notes.Get(id))
	}
	return notes.Get(id), nil
}

func (d *desk) Act(ctx context.Context, act string, args value.Object) (any, error) {
	if act == "edit" {
		return d.Call(ctx, "put", args)
	}
	d.set(world.Wakes, "next", args)
	return nil, nil
}

func (d *desk) Wake(context.Context) (string, error) {
	wakes := d.state.Object(world.Wakes)
	d.state = d.state.With(world.Wakes, wakes.Without("next"))
	return wakes.Object("next").Text("text"), nil
}

func (d *desk) CallAt(ctx context.Context, past world.State, tool string, args value.Object) (any, error) {
	return (&desk{state: past}).Call(ctx, tool, args)
}

func (d *desk) Observe(context.Context) (world.State, error) {
	seen := d.state
	if d.late {
		d.late = false
		d.set("notes", "timer", value.NewObject("text", "rang"))
	}
	return seen, nil
}

// Actor holds notes:remove while there is a note "badge", so that exposure can change.
func (d *desk) Actor() world.Actor {
	actor := d.actor
	if d.state.Object("notes").Has("badge") {
		actor.Grants = append(slices.Clip(actor.Grants), "notes:remove")
	}
	return actor
}

func (d *desk) Screen(tool string, args value.Object) *world.Error {
	if tool == "publish" && args.Text("id") == "screened" {
		return world.Refuse("target_screened", "Policy keeps that note back.")
	}
	return nil
}

func (d *desk) Conflict(tool string, args value.Object) *world.Error {
	if tool == "publish" && args.Text("id") == "own" {
		return world.Refuse("own_note", "Somebody else must publish that.")
	}
	return nil
}

func (d *desk) Signature(tool string, args value.Object) string {
	if tool == "press" {
		return args.Text("on")
	}
	return ""
}

func (d *desk) Close() error { return nil }
