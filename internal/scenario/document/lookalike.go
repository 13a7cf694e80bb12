package document

import "regexp"

// lookalikes fit the words that we read as text, and that YAML 1.1, which many
// programs and people go by, does not.
var lookalikes = []struct {
	kind string
	form *regexp.Regexp
}{
	{"true or false", regexp.MustCompile(`^(?:yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF)$`)},
	{"a number", regexp.MustCompile(`^[-+]?(?:\d[\d_]*(?::[0-5]?\d)*(?:\.[\d_]*)?|0x[\da-fA-F_]+|0o[0-7_]+|0b[01_]+)$`)},
	{"a date", regexp.MustCompile(`^\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:\d\d:\d\d(?:\.\d*)? ?(?:Z|[-+]\d\d?(?::\d\d)?)?)?$`)},
}

func lookalike(text string) string {
	for _, l := range lookalikes {
		if l.form.MatchString(text) {
			return l.kind
		}
	}
	return ""
}

// Lookalike returns what a text that has no quotes could be taken for, such as
// "a date", or "" if it is plainly text or is none.
func (n *Node) Lookalike() string {
	if text, ok := n.Value.(string); ok && n.bare {
		return lookalike(text)
	}
	return ""
}
