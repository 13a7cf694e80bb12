package starlark

import (
	"maps"
	"slices"

	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
)

// A vocabulary holds the names that appear literally in a world's source. It tells a misspelt name
// in a scenario from one that just did not occur in a trial.
type vocabulary struct {
	// words holds the string literals and keyword names, and codes the error codes that are passed to refuse.
	words, codes map[string]bool
	// flags are the fields that it uses as bools.
	flags map[string]bool
	// openCodes is true if some error code is computed at run time, so that codes is incomplete.
	openCodes bool
}

func newVocabulary() *vocabulary {
	return &vocabulary{words: map[string]bool{}, codes: map[string]bool{}, flags: map[string]bool{}}
}

// read adds the vocabulary of a file that has not been rewritten yet.
func (v *vocabulary) read(file *syntax.File) {
	maps.Copy(v.flags, flagsIn(file))
	literalCalls := map[syntax.Expr]bool{}
	for _, n := range starview.Nodes(file) {
		switch n := n.(type) {
		case *syntax.Literal:
			if text, ok := n.Value.(string); ok {
				v.words[text] = true
			}
		case *syntax.BinaryExpr:
			if name, ok := n.X.(*syntax.Ident); ok && n.Op == syntax.EQ {
				v.words[name.Name] = true
			}
		case *syntax.CallExpr:
			if code, ok := refusalCode(n); ok {
				v.codes[code], literalCalls[n.Fn] = true, true
			}
		case *syntax.Ident:
			v.openCodes = v.openCodes || n.Name == "refuse" && !literalCalls[n]
		}
	}
}

// refusalCode returns the code of a call of refuse, if it is written as a text.
func refusalCode(call *syntax.CallExpr) (string, bool) {
	if identName(call.Fn) != "refuse" {
		return "", false
	}
	for i, arg := range call.Args {
		if named, ok := arg.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ && identName(named.X) == "code" {
			arg = named.Y
		} else if i > 0 {
			continue
		}
		if literal, ok := arg.(*syntax.Literal); ok {
			code, isText := literal.Value.(string)
			return code, isText
		}
	}
	return "", false
}

func (v *vocabulary) add(other *vocabulary) {
	maps.Copy(v.words, other.words)
	maps.Copy(v.codes, other.codes)
	maps.Copy(v.flags, other.flags)
	v.openCodes = v.openCodes || other.openCodes
}

// lists returns the words, and the codes unless those are not all known.
func (v *vocabulary) lists() (words, codes []string) {
	if !v.openCodes {
		codes = append([]string{}, slices.Sorted(maps.Keys(v.codes))...)
	}
	return slices.Sorted(maps.Keys(v.words)), codes
}
