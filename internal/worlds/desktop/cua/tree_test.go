package cua

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
)

func parse(t *testing.T, markdown, elements string) *driver.Snapshot {
	t.Helper()
	read := tree{Markdown: markdown}
	if err := json.Unmarshal([]byte("["+elements+"]"), &read.Elements); err != nil {
		t.Fatal(err)
	}
	return read.snapshot(names{})
}

func TestALinuxTree(t *testing.T) {
	// This is the form in which the pinned release gave a GTK 3 window.
	got := parse(t, `- frame = "T"
    - label = "Saved "0" times
- [1] push button "x" \ é"
    - push button = "Off" (disabled)
    - [0] password text "Pass" [actions=[activate]]
    - [1] text "a
b" value="a
b" [actions=[activate]]
    - [2] check box "Chk" (description "Two
    - label = "lines"") [actions=[click]]
    - [3] slider "Size" [actions=[activate]]
`, `{"element_index":0,"element_token":"s:0","depth":2,"role":"password text","label":"Pass","value":"●●●","enabled":true,"actions":["activate"]},
	{"element_index":1,"element_token":"s:1","depth":2,"role":"text","label":"a\nb","value":"a\nb","frame":{"x":1,"y":2,"w":3,"h":4}},
	{"element_index":2,"element_token":"s:2","depth":2,"role":"check box","label":"Chk","selected":true,"actions":["click"],"description":"Two\n    - label = \"lines\""},
	{"element_index":3,"element_token":"s:3","depth":2,"role":"slider","label":"Size","actions":["activate"]}`)
	want := &driver.Snapshot{Elements: []driver.Element{
		{Role: "label", Label: "Saved \"0\" times\n- [1] push button \"x\" \\ é", Depth: 2},
		{Role: "button", Label: "Off", Depth: 2, Disabled: true},
		{Token: "s:0", Role: "password field", Label: "Pass", Depth: 2, Editable: true},
		{Token: "s:1", Role: "text field", Value: "a\nb", Depth: 2, Editable: true, Frame: driver.Frame{X: 1, Y: 2, Width: 3, Height: 4}},
		{Token: "s:2", Role: "check box", Label: "Chk", Depth: 2, Checked: true, Clickable: true},
		{Token: "s:3", Role: "slider", Label: "Size", Depth: 2},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAMacTree(t *testing.T) {
	// This follows cua-driver's source. It was not taken from a Mac.
	got := parse(t, `- [0] AXWindow "Proctor Lab" [actions=[raise]]
  - [1] AXTextField = "hi" (Note) [actions=[showmenu,confirm]]
  - AXStaticText = "Saved 0 times"
  - AXStaticText = "42" (Display)
  - [2] AXCheckBox "Bold" = "1" [actions=[press]]
  - [3] AXButton "Save" [actions=[press]]
- [4] AXMenuBar [actions=[cancel]]
  - [5] AXMenuItem "Shut Down" [actions=[press]]
  - AXMenuItem "Restart"
`, `{"element_index":0,"element_token":"s:0","depth":0,"role":"AXWindow","label":"Proctor Lab","actions":["AXRaise"]},
	{"element_index":1,"element_token":"s:1","depth":1,"role":"AXTextField","label":"Note","value":"hi","actions":["AXConfirm"]},
	{"element_index":2,"element_token":"s:2","depth":1,"role":"AXCheckBox","label":"Bold","value":"1","actions":["AXPress"]},
	{"element_index":3,"element_token":"s:3","depth":1,"role":"AXButton","label":"Save","enabled":false,"actions":["AXPress"],"frame":{"x":91.5,"y":2.0,"w":3,"h":4}},
	{"element_index":4,"element_token":"s:4","depth":0,"role":"AXMenuBar"},
	{"element_index":5,"element_token":"s:5","depth":1,"role":"AXMenuItem","label":"Shut Down","actions":["AXPress"]}`)
	want := &driver.Snapshot{Elements: []driver.Element{
		{Token: "s:1", Role: "text field", Label: "Note", Value: "hi", Depth: 1, Editable: true},
		{Role: "label", Label: "Saved 0 times", Depth: 1},
		{Role: "label", Label: "Display", Value: "42", Depth: 1},
		{Token: "s:2", Role: "AXCheckBox", Label: "Bold", Value: "1", Depth: 1, Checked: true, Clickable: true},
		{Token: "s:3", Role: "button", Label: "Save", Depth: 1, Disabled: true, Clickable: true, Frame: driver.Frame{X: 92, Y: 2, Width: 3, Height: 4}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestATwinIsKeptWhateverTheMarkdownSays(t *testing.T) {
	const button = `{"element_index":%d,"element_token":"s:%[1]d","depth":1,"role":"push button","label":"Pay"}`
	got := parse(t, "  - label = \"never closed\n  - [0] push button \"Pay\"\n", fmt.Sprintf(button, 0)+","+fmt.Sprintf(button, 1))
	if n := strings.Count(fmt.Sprint(got), "button Pay"); n != 2 {
		t.Errorf("got %d buttons in %+v", n, got)
	}
}

func TestATreeThatIsCutSaysSo(t *testing.T) {
	row := func(depth int) string { return strings.Repeat("  ", depth) + "- label = \"x\"\n" }
	for _, c := range []struct {
		tree      tree
		elements  int
		truncated bool
	}{
		{tree{Markdown: strings.Repeat(row(1), driver.MaxElements)}, driver.MaxElements, false},
		{tree{Markdown: strings.Repeat(row(1), driver.MaxElements+1)}, driver.MaxElements, true},
		{tree{Markdown: row(driver.MaxDepth)}, 1, false},
		{tree{Markdown: row(driver.MaxDepth + 1)}, 0, true},
		{tree{Markdown: row(1), Truncated: true}, 1, true},
		{tree{Elements: make([]node, walkLimit)}, 0, true},
	} {
		if got := c.tree.snapshot(nil); len(got.Elements) != c.elements || got.Truncated != c.truncated {
			t.Errorf("got %d elements, truncated: %v; want %d, %v", len(got.Elements), got.Truncated, c.elements, c.truncated)
		}
	}
}
