package cua

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
)

// A tree is a window as get_window_state gives it. Elements has only what can be
// acted on. Labels and disabled controls are in the Markdown alone.
type tree struct {
	Elements  []node
	Markdown  string `json:"tree_markdown"`
	Truncated bool
	Degraded  bool
	Reason    string `json:"degraded_reason"`
}

type node struct {
	Index                           int    `json:"element_index"`
	Token                           string `json:"element_token"`
	Role, Label, Value, Description string
	Depth                           int
	Enabled                         *bool
	Selected                        bool
	Actions                         []string
	Frame                           struct{ X, Y, W, H float64 }
}

// roles maps the role names of AT-SPI and macOS to the names that all drivers share.
var roles = map[string]string{
	"push button": driver.RoleButton, "AXButton": driver.RoleButton,
	"text": driver.RoleText, "entry": driver.RoleText, "AXTextField": driver.RoleText, "AXTextArea": driver.RoleText,
	"password text": driver.RolePassword, "AXSecureTextField": driver.RolePassword,
	"AXStaticText": driver.RoleLabel,
}

// pressable are the roles that cua-driver clicks through accessibility. For rows,
// sliders and fields it turns to the pointer, whatever actions they offer.
var pressable = []string{
	driver.RoleButton, "toggle button", "check box", "radio button", "link", "menu", "menu item", "check menu item", "radio menu item",
	"AXCheckBox", "AXRadioButton", "AXLink", "AXMenuItem", "AXMenuButton", "AXPopUpButton", "AXDisclosureTriangle",
}

func role(native string) string { return cmp.Or(roles[native], native) }

func (n *node) element(known names) driver.Element {
	e := driver.Element{
		Token: n.Token, Role: role(n.Role), Label: n.Label, Value: n.Value, Depth: n.Depth,
		Frame:    frame(n.Frame.X, n.Frame.Y, n.Frame.W, n.Frame.H),
		Disabled: n.Enabled != nil && !*n.Enabled,
		Checked:  n.Selected || n.Value == "1" && (n.Role == "AXCheckBox" || n.Role == "AXRadioButton"),
	}
	e.Clickable = len(n.Actions) > 0 && slices.Contains(pressable, e.Role)
	e.Editable = e.Role == driver.RoleText || e.Role == driver.RolePassword
	switch {
	case e.Role == driver.RoleLabel && e.Label == e.Value:
		e.Value = ""
	case e.Editable && e.Label != e.Value:
		known[e.Frame] = e.Label
	case e.Editable && known[e.Frame] != e.Label:
		// cua-driver labels an unnamed field with its value, so the field would look like a
		// different element after each change.
		e.Label = ""
	}
	if e.Role == driver.RolePassword {
		// Even the bullets would give away its length.
		e.Value = ""
	}
	return e
}

// names remembers the labels of a window's fields, so that a field whose value equals its label is
// not taken for an unnamed one.
type names map[driver.Frame]string

// A row with no index is `role = "name" (disabled)` on Linux, and
// `AXRole "title" = "value" (description)` on macOS. Nothing in it is escaped.
var (
	linuxRow = regexp.MustCompile(`(?s)\A( *)- ([a-z][a-z ]*) = "(.*?)"( \(disabled\))?\n`)
	macRow   = regexp.MustCompile(`(?s)\A( *)- (AX\w+)(?: "(.*?)")?(?: = "(.*?)")?(?: \((.*?)\))?\n`)
)

// passive reads a row that has no index from the start of text.
func passive(text string) (e driver.Element, length int) {
	if m := linuxRow.FindStringSubmatch(text); m != nil {
		return driver.Element{Depth: len(m[1]) / 2, Role: role(m[2]), Label: m[3], Disabled: m[4] != ""}, len(m[0])
	}
	m := macRow.FindStringSubmatch(text)
	if m == nil {
		return e, 0
	}
	e = driver.Element{Depth: len(m[1]) / 2, Role: role(m[2]), Label: cmp.Or(m[3], m[5]), Value: m[4]}
	if e.Role == driver.RoleLabel && e.Label == "" {
		e.Label, e.Value = e.Value, ""
	}
	return e, len(m[0])
}

// skip returns the text after the node's row. The row's line breaks are counted
// from the node, so that what was typed into a field cannot pass for more rows.
func (n *node) skip(text string) string {
	for _, part := range []string{n.Label, n.Value, n.Description} {
		line, _, _ := strings.Cut(text, "\n")
		if first, _, broken := strings.Cut(part, "\n"); broken && strings.HasSuffix(line, first) {
			text = strings.TrimPrefix(text[len(line)-len(first):], part)
		}
	}
	_, text, _ = strings.Cut(text, "\n")
	return text
}

// elements merges Elements and the Markdown rows, in tree order. Every element that can be acted on
// comes from Elements, whatever the Markdown says.
func (t *tree) elements(known names) []driver.Element {
	var all []driver.Element
	nodes := t.Elements
	for text := t.Markdown + "\n"; text != ""; {
		if len(nodes) > 0 && strings.HasPrefix(strings.TrimLeft(text, " "), fmt.Sprintf("- [%d] ", nodes[0].Index)) {
			all, text, nodes = append(all, nodes[0].element(known)), nodes[0].skip(text), nodes[1:]
		} else if e, length := passive(text); length > 0 {
			all, text = append(all, e), text[length:]
		} else {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	for i := range nodes {
		all = append(all, nodes[i].element(known))
	}
	return all
}

func (t *tree) snapshot(known names) *driver.Snapshot {
	s := &driver.Snapshot{Truncated: t.Truncated || len(t.Elements) >= walkLimit}
	inMenuBar, barDepth := false, 0
	for _, e := range t.elements(known) {
		// The macOS menu bar is left out. It is not part of the window, and it could be used to
		// shut the machine down.
		if !inMenuBar || e.Depth <= barDepth {
			inMenuBar, barDepth = e.Role == "AXMenuBar", e.Depth
		}
		switch {
		case inMenuBar || e.Depth == 0:
		case e.Depth > driver.MaxDepth || len(s.Elements) == driver.MaxElements:
			s.Truncated = true
		default:
			s.Elements = append(s.Elements, e)
		}
	}
	return s
}
