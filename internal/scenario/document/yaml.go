package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/proctor/proctor/value"
)

// maxAliased bounds the values that aliases stand for, which a few lines could
// otherwise multiply into billions.
const maxAliased = 1_000_000

// A yamlWalker turns the library's nodes into ours. The library's own decoding
// would turn 007 into 7 and round long integers.
type yamlWalker struct {
	file     string
	problems *Problems
	source   *source
	anchors  map[*yaml.Node]anchored
	// size is that of the values so far, with aliases expanded.
	size, aliased size
	// deepest is the greatest depth within the value that is being walked.
	deepest int
	failed  bool
}

type size struct{ values, bytes int }

func (s size) plus(t size) size { return size{s.values + t.values, s.bytes + t.bytes} }

type anchored struct {
	node   *Node
	size   size
	height int
	// slip is the Slip that the node gets back once an alias uses its anchor.
	slip *Slip
}

// yaml12 fits a leading "%YAML 1.2", which the library refuses. The version only
// bears on what scalars mean, and we decide that ourselves.
var yaml12 = regexp.MustCompile(`^(?:[ \t]*(?:#.*)?\n)*%YAML[ \t]+1\.2\b`)

func parseYAML(file string, text []byte, problems *Problems) *Node {
	if !fitsYAML(file, text, problems) {
		return nil
	}
	if head := yaml12.Find(text); head != nil {
		text = bytes.Clone(text)
		text[len(head)-1] = '1'
	}
	w := &yamlWalker{file: file, problems: problems, source: newSource(text), anchors: map[*yaml.Node]anchored{}}
	root := &Node{Pos: Pos{file, 1}}
	for dec := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
			return root
		} else if err != nil {
			explainYAML(file, text, err, problems)
			return nil
		}
		for _, content := range doc.Content {
			n := w.walk(content, 0)
			switch {
			case w.failed:
				return nil
			case root.IsNull():
				root = n
			case !n.IsNull():
				problems.Add(n.Pos, "a second YAML document begins here; give it a file of its own")
			}
		}
	}
}

func (w *yamlWalker) fail(at Pos, format string, args ...any) *Node {
	if !w.failed {
		w.problems.Add(at, format, args...)
	}
	w.failed = true
	return &Node{Pos: at}
}

func (w *yamlWalker) walk(y *yaml.Node, depth int) *Node {
	n := &Node{Pos: Pos{w.file, y.Line}}
	if depth > maxDepth {
		return w.fail(n.Pos, "nested more than %d deep", maxDepth)
	}
	if y.Kind == yaml.AliasNode {
		return w.alias(y, n.Pos, depth)
	}
	start, outer := w.size, w.deepest
	w.size, w.deepest = start.plus(size{1, len(y.Value)}), depth
	written := w.source.at(y)
	switch y.Kind {
	case yaml.SequenceNode:
		n.Shape = List
		for _, item := range y.Content {
			n.Items = append(n.Items, w.walk(item, depth+1))
		}
	case yaml.MappingNode:
		n.Shape, n.Fields = Map, w.mapping(y, depth)
	default:
		n.Text, n.Value, n.bare = y.Value, w.scalar(y, n.Pos), y.Style == 0
	}
	n.Slip = slipOf(y, written)
	if y.Anchor != "" {
		w.anchors[y] = anchored{n, size{w.size.values - start.values, w.size.bytes - start.bytes}, w.deepest - depth, n.Slip}
		if n.Shape == Scalar {
			n.Slip = anchorSlip
		}
	}
	w.deepest = max(w.deepest, outer)
	return n
}

func (w *yamlWalker) alias(y *yaml.Node, at Pos, depth int) *Node {
	target, ok := w.anchors[y.Alias]
	if !ok {
		return w.fail(at, "the alias *%s is inside the value that it names", y.Value)
	}
	w.size, w.aliased, w.deepest = w.size.plus(target.size), w.aliased.plus(target.size), max(w.deepest, depth+target.height)
	switch {
	case w.aliased.values > maxAliased:
		return w.fail(at, "aliases expand to more than %d values", maxAliased)
	case w.aliased.bytes > MaxFile:
		return w.fail(at, "aliases expand to more than %d MiB of text", MaxFile>>20)
	case w.deepest > maxDepth:
		return w.fail(at, "nested more than %d deep, with what the alias stands for", maxDepth)
	}
	if target.node.Slip == anchorSlip {
		// An anchor that an alias uses was meant as one.
		target.node.Slip = target.slip
	}
	return target.node
}

func (w *yamlWalker) mapping(y *yaml.Node, depth int) []Field {
	var fs fields
	var merged []*Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		written := w.source.at(y.Content[i])
		key, item := w.walk(y.Content[i], depth+1), w.walk(y.Content[i+1], depth+1)
		if y.Style&yaml.FlowStyle != 0 && y.Content[i+1].Kind == yaml.ScalarNode && item.Text == "" && lacksColon(y.Content[i], written) {
			item.Slip = commaSlip
		}
		switch {
		case key.Shape != Scalar:
			w.problems.Add(key.Pos, "a key must be text; if this is a value that begins with { or [, put it in quotes")
		case y.Content[i].Style == 0 && noBreakSpace.MatchString(key.Text):
			w.problems.Add(key.Pos, "%s", noBreakSpaceAdvice)
		case y.Content[i].ShortTag() != "!!merge":
			fs.add(Field{Pos: Pos{w.file, y.Content[i].Line}, Key: key.Text, Node: item}, w.problems)
		case item.Shape == List:
			merged = append(merged, item.Items...)
		default:
			merged = append(merged, item)
		}
	}
	// A mapping's own keys win over merged ones, and earlier merges over later.
	for _, source := range merged {
		if source.Shape != Map {
			w.problems.Add(source.Pos, "only a mapping can be merged with <<")
		}
		for _, f := range source.Fields {
			if !fs.has(f.Key) {
				fs.add(f, w.problems)
			}
		}
	}
	return fs.list
}

var yamlNumber = regexp.MustCompile(`^(?:\+|(-))?(?:(0|[1-9]\d*)(?:(\.\d+)|\.)?|(\.\d+))([eE][-+]?\d+)?$`)

// telephone fits what would lose its "+" as a number.
var telephone = regexp.MustCompile(`^\+\d{7,}$`)

// scalar reads only null, true, false and decimal numbers as other than text.
// So yes, 007, 0x1F, +4930123456 and 2026-08-09 stay as they were typed.
func (w *yamlWalker) scalar(y *yaml.Node, at Pos) any {
	if y.Style&yaml.TaggedStyle != 0 {
		if !strings.HasPrefix(y.ShortTag(), "!!") {
			// The tag is not quoted: it may be a password that begins with a "!".
			w.problems.Add(at, `unknown YAML tag; put text that begins with "!" in quotes`)
		}
		if y.ShortTag() == "!!str" {
			return y.Value
		}
	} else if y.Style != 0 {
		return y.Value
	}
	switch y.Value {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if !strings.ContainsAny(y.Value[:1], "+-.0123456789") {
		return y.Value
	}
	m := yamlNumber.FindStringSubmatch(y.Value)
	if m == nil || telephone.MatchString(y.Value) {
		return y.Value
	}
	if m[4] != "" {
		m[4] = "0" + m[4]
	}
	return value.Number(strings.Join(m[1:], ""))
}

var (
	// noBreakSpace matches a no-break space, usually pasted from a web page, where YAML needs a plain space.
	noBreakSpace    = regexp.MustCompile(`^[ -]*\x{a0}|:\x{a0}`)
	tabIndent       = regexp.MustCompile(`^ *\t`)
	flowPlaceholder = regexp.MustCompile(`[{\[,][^"'{\[,]*\$\{|^[^"']*\$\{.*\},\s*$`)
)

const noBreakSpaceAdvice = "there is a no-break space (U+00A0) here, and YAML needs a plain one"

// explainYAML reports a syntax error, in the words of its usual cause where the
// lines show one. It never quotes them: a secret may stand there.
func explainYAML(file string, text []byte, err error, problems *Problems) {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		problems.Add(Pos{File: file}, "not valid YAML: %v", err)
		return
	}
	lines := strings.Split(string(text), "\n")
	at := Pos{file, min(max(load.Mark.Line, 1), len(lines))}
	advice := ""
	switch line := lines[at.Line-1]; {
	case strings.Contains(load.Message, "unknown anchor"):
		load.Message, advice = "an alias names no anchor", `; put text that begins with "*" in quotes`
	case tabIndent.MatchString(line):
		advice = "; this line is indented with a tab, and YAML needs spaces"
	case noBreakSpace.MatchString(line):
		advice = "; " + noBreakSpaceAdvice
	case at.Line > 1 && noBreakSpace.MatchString(lines[at.Line-2]):
		at.Line, advice = at.Line-1, "; "+noBreakSpaceAdvice
	case flowPlaceholder.MatchString(line):
		advice = `; inside {} or [], a value with ${...} needs quotes: "${...}"`
	case strings.Contains(load.Message, "mapping values are not allowed"):
		advice = `; check the indentation, and put text that holds ": " in quotes`
	case load.ContextMark.Line > 0 && load.ContextMark.Line < at.Line:
		advice = " (" + load.ContextMsg + " that begins at " + Pos{file, load.ContextMark.Line}.String() + ")"
	}
	problems.Add(at, "not valid YAML: %s%s", load.Message, advice)
}
