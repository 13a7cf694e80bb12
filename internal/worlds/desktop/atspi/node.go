package atspi

import (
	"slices"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
)

// The bits of AtspiStateType that matter here. GTK 4 sets `sensitive` but never
// `enabled`.
const (
	stateChecked    = 4
	stateEditable   = 7
	statePressed    = 20
	stateSelectable = 22
	stateSelected   = 23
	stateSensitive  = 24
	stateShowing    = 25
	stateVisible    = 30
)

// Roles go by number, since their names differ between toolkits.
const (
	roleLabel    = 29
	rolePassword = 40
	roleButton   = 43
	roleText     = 61
	roleToolTip  = 64
	roleEntry    = 79
)

var roleNames = map[uint32]string{
	roleLabel: driver.RoleLabel, rolePassword: driver.RolePassword, roleButton: driver.RoleButton,
	roleText: driver.RoleText, roleEntry: driver.RoleText,
	7: "check box", 11: "combo box", 33: "menu", 35: "menu item", 37: "page tab", 44: "radio button", 56: "table cell", 62: "toggle button",
}

// unknown is the childCount of a node whose children have not been counted.
const unknown = -1

// A node is an object in an app's tree.
type node struct {
	ref        ref
	role       uint32
	name       string
	states     []uint32
	interfaces []string
	childCount int32

	roleName, text string
	frame          driver.Frame
	// click is the index of the action that clicks, if there is one.
	click *int32

	parent   *node
	index    int32
	depth    int
	children []*node
}

func (n *node) is(state uint) bool { return len(n.states) > 0 && n.states[0]&(1<<state) != 0 }

func (n *node) has(iface string) bool { return slices.Contains(n.interfaces, prefix+iface) }

func (n *node) editable() bool { return n.has("EditableText") && n.is(stateEditable) }

// selectable reports whether a node is clicked by asking its parent to select it, as tabs and rows are.
func (n *node) selectable() bool {
	return n.is(stateSelectable) && n.parent != nil && n.parent.has("Selection")
}

// informative is false for a node that is only a layout container.
func (n *node) informative() bool {
	return n.name != "" || n.text != "" || n.click != nil || n.selectable() || n.has("EditableText")
}

// flatten lists what is below a window, and indexes it by token.
func flatten(root *node) (*driver.Snapshot, map[string]*node) {
	snapshot, targets := &driver.Snapshot{}, map[string]*node{}
	var visit func(*node)
	visit = func(n *node) {
		if n != root && n.informative() {
			if len(snapshot.Elements) == driver.MaxElements {
				snapshot.Truncated = true
				return
			}
			e := n.element()
			snapshot.Elements, targets[e.Token] = append(snapshot.Elements, e), n
		}
		for _, child := range n.children {
			visit(child)
		}
	}
	visit(root)
	return snapshot, targets
}

func (n *node) element() driver.Element {
	e := driver.Element{
		Token: n.ref.Bus + string(n.ref.Path), Role: n.roleName, Label: n.name, Value: n.text, Depth: n.depth, Frame: n.frame,
		Disabled:  !n.is(stateSensitive),
		Checked:   n.is(stateChecked) || n.is(statePressed) || n.is(stateSelected),
		Clickable: n.click != nil || n.selectable(), Editable: n.editable(),
	}
	if e.Value == e.Label && !n.has("EditableText") {
		e.Value = ""
	}
	return e
}
