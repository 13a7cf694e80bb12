package document

import "regexp"

// lookalikes match the unquoted words that we read as text, but that the widely used YAML 1.1 reads as other types.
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

// Lookalike returns the type that an unquoted string could be mistaken for, such as "a
// date". It returns "" if there is none, or if the node is not an unquoted string.
func (n *Node) Lookalike() string {
	if text, ok := n.Value.(string); ok && n.bare {
		return lookalike(text)
	}
	return ""
}
