package document

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// A Slip is a way in which valid YAML or JSON gives a value other than the one
// that its author most likely meant. The reader of the file decides where that
// matters. Advice never quotes the value, which may be a secret.
type Slip struct{ Advice string }

var (
	// CommentSlip marks text that was cut at a "#".
	CommentSlip = &Slip{`YAML cuts this value at its "#", and takes the rest for a comment; put the value in quotes, or if a comment is meant, put two spaces before the "#" and one after it`}
	// LineBreakSlip marks a block of text that has kept its last line break.
	LineBreakSlip = &Slip{`this block of text ends in a line break, which would have to be found too; begin it with "|-" or ">-", or with "|+" if the line break is meant`}

	tagSlip        = &Slip{`YAML takes the "!" at the start of this value for a tag, and drops it; put the value in quotes`}
	anchorSlip     = &Slip{`YAML takes the "&" at the start of this value for an anchor, and drops the first word; put the value in quotes, or remove the anchor, which no alias uses`}
	commaSlip      = &Slip{`inside {} or [], YAML splits this value at its comma; put the value in quotes, or if the parts are meant, give each key a ":" and each comma a space after it`}
	escapeSlip     = &Slip{`in double quotes, YAML turns an escape such as \b into a control character; use single quotes, or if the character is meant, write it by its number, as in \x08`}
	jsonEscapeSlip = &Slip{`JSON turns \b into a backspace; write \\b, or \u0008 if a backspace is meant`}
)

// FirstSlip returns the first slip at or below n, or nil.
func (n *Node) FirstSlip() *Slip {
	if n == nil {
		return nil
	}
	slip := n.Slip
	for _, item := range n.Items {
		slip = cmp.Or(slip, item.FirstSlip())
	}
	for _, f := range n.Fields {
		slip = cmp.Or(slip, f.Node.FirstSlip())
	}
	return slip
}

// A source finds the text that a node was read from. It must be asked for the
// nodes in the order of the file, so that it passes over the file only once.
type source struct {
	rest         []byte
	line, column int
}

func newSource(text []byte) *source { return &source{text, 1, 1} }

// at returns the file from the start of the node on.
func (s *source) at(y *yaml.Node) []byte {
	for len(s.rest) > 0 && (s.line < y.Line || s.line == y.Line && s.column < y.Column) {
		r, size := utf8.DecodeRune(s.rest)
		if isLineBreak(r) {
			if s.line == y.Line {
				break
			}
			s.line, s.column = s.line+1, 0
		}
		s.rest, s.column = s.rest[size:], s.column+1
	}
	return s.rest
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' }

var (
	// properties fits the anchor and the standard tag that may come before a value.
	properties = regexp.MustCompile(`^(?:(?:&\S+|!!(?:str|int|float|bool|null|map|seq|timestamp))\s+)*`)
	// cutText fits " #12" and " # 12", and cutNothing the "#general" of a value that is left empty.
	cutText    = regexp.MustCompile(`^ #(?:[^\s#]| \S*\d\S* *(?:\n|$))`)
	cutNothing = regexp.MustCompile(`^ *#[^\s#]`)
	cutNumber  = regexp.MustCompile(`^ #\d`)
	keptBreak  = regexp.MustCompile(`^[|>]\d?\+`)
	quoted     = regexp.MustCompile(`(?s)^"(?:[^"\\]|\\.)*"`)
	escape     = regexp.MustCompile(`(?s)\\.`)
	// drivePath fits "C:\temp", where the usual \t and \n are mistakes as well.
	drivePath = regexp.MustCompile(`\b[CD]:\\[tnr]\w`)
)

// slipOf returns the likely mistake in how a node was written, or nil. written is the file from the node's start on.
func slipOf(y *yaml.Node, written []byte) *Slip {
	if y.Anchor != "" || bytes.HasPrefix(written, []byte("!")) {
		written = written[len(properties.Find(written)):]
	}
	switch {
	case y.Kind == yaml.SequenceNode && y.Style&yaml.FlowStyle != 0 && splitsNumber(y.Content):
		return commaSlip
	case y.Kind != yaml.ScalarNode && y.Style&yaml.FlowStyle == 0:
	case bytes.HasPrefix(written, []byte("!")):
		return tagSlip
	case y.Kind != yaml.ScalarNode, y.Style&yaml.SingleQuotedStyle != 0:
	case y.Style&yaml.DoubleQuotedStyle != 0:
		if strings.ContainsFunc(y.Value, func(r rune) bool { return r < ' ' || r > '~' }) && hasControlEscape(quoted.Find(written)) {
			return escapeSlip
		}
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		if strings.HasSuffix(y.Value, "\n") && !keptBreak.Match(written) {
			return LineBreakSlip
		}
	case isCut(y, after(y.Value, written)):
		return CommentSlip
	}
	return nil
}

func isCut(y *yaml.Node, rest []byte) bool {
	switch tag := y.ShortTag(); {
	case y.Value == "":
		return cutNothing.Match(rest)
	case !bytes.HasPrefix(rest, []byte(" #")):
		return false
	case tag == "!!bool" || tag == "!!null" || len(y.Value) < 4 && tag == "!!int":
		// In "times: 1 #once" the value is plainly whole.
		return cutNumber.Match(rest)
	}
	return cutText.Match(rest)
}

// after returns what follows a value without quotes. The value may have been
// written over several lines, so it is followed word by word.
func after(value string, written []byte) []byte {
	for word := range strings.FieldsSeq(value) {
		written = bytes.TrimPrefix(bytes.TrimLeftFunc(written, unicode.IsSpace), []byte(word))
	}
	return written
}

func escapes(written []byte) []string { return escape.FindAllString(string(written), -1) }

func hasControlEscape(written []byte) bool {
	const controls = "0abefvLNP_"
	return drivePath.Match(written) || slices.ContainsFunc(escapes(written), func(e string) bool { return strings.Contains(controls, e[1:]) })
}

// lacksColon reports whether a key without quotes stands alone, as "world" does in {text: Hello, world}.
func lacksColon(key *yaml.Node, written []byte) bool {
	return key.Kind == yaml.ScalarNode && key.Style == 0 && !bytes.HasPrefix(bytes.TrimLeft(after(key.Value, written), " "), []byte(":"))
}

var (
	leadingGroup = regexp.MustCompile(`(?:^|[^\d.])\d{1,3}$`)
	laterGroup   = regexp.MustCompile(`^(?:\d{3}(?:\D|$)|0\d)`)
)

// splitsNumber reports whether two items of a list in [] seem to be one number.
// [1,2,3] is a list, but [1,000] is not, nor is [1,50, 2,75], where the other
// commas have a space after them.
func splitsNumber(items []*yaml.Node) bool {
	joined, spaced := false, false
	for i := 1; i < len(items); i++ {
		left, right := items[i-1], items[i]
		switch {
		case left.Kind != yaml.ScalarNode || right.Kind != yaml.ScalarNode || left.Style != 0 || right.Style != 0 || left.Line != right.Line:
		case right.Column > left.Column+utf8.RuneCountInString(left.Value)+1:
			spaced = true
		case !leadingGroup.MatchString(left.Value) || strings.IndexAny(right.Value, "0123456789") != 0:
		case laterGroup.MatchString(right.Value):
			return true
		default:
			// Digits around a comma within words, as in [costs 1,5 euros], are one number too.
			if strings.Contains(left.Value+right.Value, " ") {
				return true
			}
			joined = true
		}
	}
	return joined && spaced
}
