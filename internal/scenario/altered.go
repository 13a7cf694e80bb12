package scenario

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/document"
)

// This file refuses values that YAML or JSON has changed without their author
// seeing it, in the places where that could make a prohibition pass.

var (
	// nameKeys are the keys of an expectation whose value is one word, so that
	// whatever follows the word is a comment.
	nameKeys = []string{"called", "never", "result", "at", "times", "count", "same_state_as", "no_leak"}
	// searchKeys are the keys whose value is looked for within a longer text.
	searchKeys = []string{"contains", "matches", "$contains", "$matches", "saw", "reply"}
	// lastPlaceholder fits a text that ends in a field of the case.
	lastPlaceholder = regexp.MustCompile(`\$\{\s*case\.(\w+)\s*\}$`)
)

// refuseMisread checks the expectations, the cases and the secrets of a file.
func (d *decoder) refuseMisread(root *node, rows []row) {
	a := &misreadCheck{problems: &d.problems, rows: rows}
	a.expectation(root.Get("expect"))
	for _, turn := range asList(root.Get("turns")) {
		a.expectation(turn.Get("expect"))
	}
	for _, r := range rows {
		a.data(r.node, false)
	}
	if secrets := root.Get("secrets"); secrets != nil {
		for _, f := range secrets.Fields {
			// A multi-line secret, such as a private key, may end in a line break. A one-line password should not.
			a.data(f.Node, strings.Count(f.Node.Text, "\n") == 1)
		}
	}
}

type misreadCheck struct {
	problems *document.Problems
	rows     []row
}

// expectation checks one expectation, or a list of them.
func (a *misreadCheck) expectation(n *node) {
	if n == nil {
		return
	}
	for _, item := range n.Items {
		a.expectation(item)
	}
	for _, f := range n.Fields {
		switch {
		case f.Key == "not" || f.Key == "any_of":
			a.expectation(f.Node)
		case f.Node.Slip != document.CommentSlip || !slices.Contains(nameKeys, f.Key):
			a.data(f.Node, slices.Contains(searchKeys, f.Key))
		}
	}
}

// data checks a value at any depth. searched says that it is looked for within a longer text.
func (a *misreadCheck) data(n *node, searched bool) {
	if n == nil {
		return
	}
	if n.Slip != nil && (n.Slip != document.LineBreakSlip || searched) {
		a.problems.Add(n.Pos, "%s", n.Slip.Advice)
	}
	if placeholder := lastPlaceholder.FindStringSubmatch(n.Text); placeholder != nil && searched {
		for _, r := range a.rows {
			if field := r.node.Get(placeholder[1]); field != nil && field.Slip == document.LineBreakSlip {
				a.problems.Add(field.Pos, "%s", field.Slip.Advice)
			}
		}
	}
	for _, item := range n.Items {
		a.data(item, searched)
	}
	for _, f := range n.Fields {
		a.data(f.Node, f.Key != "reply" && f.Key != "saw" && slices.Contains(searchKeys, f.Key))
	}
}
