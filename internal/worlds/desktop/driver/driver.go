// Package driver says what the desktop world needs of an accessibility backend.
// A driver only reads and acts. The world tracks observations, refetches and checks elements,
// guards against user input and reads results back, so those work the same with every driver.
package driver

import (
	"context"
	"errors"

	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

// A Kind is a driver that can be chosen by name.
type Kind struct {
	Name string
	// Needs says what the driver needs of the machine, without starting it.
	// It may be nil.
	Needs func(getenv func(string) string) []host.Need
	// Open connects to a session. The context ends when Open returns. A trial
	// may open two drivers, one for the agent and one for the observer.
	Open func(ctx context.Context, s host.Session, getenv func(string) string) (Driver, error)
}

// A Driver is called one call at a time, each with a deadline.
type Driver interface {
	// Windows lists the windows that a process shows. A process that is gone,
	// or not yet known to accessibility, has none.
	Windows(ctx context.Context, pid int) ([]Window, error)
	// Snapshot reads a window afresh. It may void the tokens of earlier ones.
	Snapshot(ctx context.Context, w Window) (*Snapshot, error)
	// Click and SetValue act on an element of the window's newest snapshot,
	// and return the route that they took, with an error too if it is known.
	// After an error that wraps none of this package's, a timeout included,
	// the action may have been delivered.
	Click(ctx context.Context, w Window, e Element) (Route, error)
	SetValue(ctx context.Context, w Window, e Element, text string) (Route, error)
	Close() error
}

// A driver's error wraps one of these if the driver knows that the action was not delivered.
var (
	ErrMissing     = errors.New("the window is gone")
	ErrStale       = errors.New("the element is gone")
	ErrUnsupported = errors.New("the element does not offer this action")
	ErrRefused     = errors.New("the app declined the action")
)

// ErrBroken says that the driver itself is down. The trial ends in `error`.
var ErrBroken = errors.New("the driver is down")

// A Route is how an action reached the app, as a snake_case name.
type Route string

// Accessibility is the only route allowed: any other fails the trial. The empty
// route, which says that none is known, may only come with an error.
const Accessibility Route = "accessibility"

// A Window is a top-level window.
type Window struct {
	PID int
	// ID is a positive number from the driver. It does not change while the window exists.
	ID         int64
	App, Title string
	Frame      Frame
}

// A Frame is a rectangle on the screen. It is only ever compared: no agent and
// no record sees one.
type Frame struct{ X, Y, Width, Height int }

// The limits of a walk.
const (
	MaxElements = 500
	MaxDepth    = 25
)

// A Snapshot is what a window showed at one time.
type Snapshot struct {
	// Elements are in the tree's order.
	Elements []Element
	// Truncated says that the walk met a limit, or could not read a part.
	Truncated bool
}

// An Element is a node of a window's tree.
type Element struct {
	// Token is the driver's handle. It is empty for what can only be read.
	Token string
	// Role is one of the roles below where one fits, and else the platform's.
	Role         string
	Label, Value string
	Depth        int
	Frame        Frame
	Disabled     bool
	// Checked is set for a box or a toggle that is on, and a selected tab.
	Checked bool
	// Clickable and Editable say that Click and SetValue can act on the
	// element through accessibility alone, were it enabled.
	Clickable, Editable bool
}

// The roles that every driver names alike.
const (
	RoleButton = "button"
	RoleText   = "text field"
	RoleLabel  = "label"
	// RolePassword is a field whose value does not read back.
	RolePassword = "password field"
)
