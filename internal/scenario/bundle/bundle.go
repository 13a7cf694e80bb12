// Package bundle keeps the files of a run in a form that is fit to store, with
// their secrets blanked out, and puts them together again.
package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Scenario holds every file that was read to load one scenario.
type Scenario struct {
	ID string `json:"id"`
	// Hash changes when what the scenario says does. It does not depend on how
	// its files are laid out, where they lie, or the values of their secrets.
	Hash string `json:"hash"`
	// Dir is the folder that the paths are relative to.
	Dir string `json:"dir"`
	// Files has the scenario's own file first.
	Files []File `json:"files"`
}

// A File is the stored copy of a file, with its secrets blanked out.
type File struct {
	// Path is within the built-in suites if Suite is set.
	Path  string `json:"path"`
	Suite string `json:"suite,omitzero"`
	// Text has an asterisk for each byte of its Gaps.
	Text []byte `json:"text,omitzero"`
	Gaps []Gap  `json:"gaps,omitzero"`
	// Withheld says that there is no Text, since a secret could not be cut out of it.
	Withheld bool `json:"withheld,omitzero"`
	// Hash is the hash of Text, or of the original content if the file is Withheld.
	Hash string `json:"hash"`
}

// A Gap is a range of bytes from which a secret was blanked out.
type Gap struct {
	At   int `json:"at"`
	Size int `json:"size"`
	// Variable is the environment variable that can fill it.
	Variable string `json:"variable"`
}

// Whole reports whether the file was stored complete, with nothing blanked out or withheld.
func (f File) Whole() bool { return len(f.Gaps) == 0 && !f.Withheld }

// ErrNoOriginal is wrapped by the error for a file that cannot be restored because its original is missing or changed.
var ErrNoOriginal = errors.New("the original is not here unchanged")

// Restore returns the content. For a file that is not Whole, that is the first
// of the originals which differs only in the gaps, or else the text with its gaps
// filled from the environment.
func (f File) Restore(getenv func(string) string, originals ...[]byte) ([]byte, error) {
	if f.Whole() {
		return f.Text, nil
	}
	if i := slices.IndexFunc(originals, f.Fits); i >= 0 {
		return originals[i], nil
	}
	if f.Withheld {
		return nil, fmt.Errorf("%s was not stored, since a secret could not be cut out of it, and %w; "+
			"put it back, or start a new run that takes the secret from {env: VARIABLE}", f.Path, ErrNoOriginal)
	}
	content := slices.Clone(f.Text)
	var missing []string
	for _, gap := range f.Gaps {
		switch secret := getenv(gap.Variable); {
		case !gap.within(content):
			return nil, fmt.Errorf("the stored copy of %s is damaged", f.Path)
		case secret == "":
			missing = append(missing, gap.Variable)
		case len(secret) != gap.Size:
			return nil, fmt.Errorf("%s is not the secret that stood in %s: it has another length", gap.Variable, f.Path)
		default:
			copy(content[gap.At:], secret)
		}
	}
	if missing != nil {
		slices.Sort(missing)
		return nil, fmt.Errorf("%s was stored without its secrets, and %w; bring it back, or set %s",
			f.Path, ErrNoOriginal, strings.Join(slices.Compact(missing), " and "))
	}
	return content, nil
}

func (g Gap) within(content []byte) bool {
	return g.At >= 0 && g.Size >= 0 && g.Size <= len(content)-g.At
}

// Fits reports whether original equals the stored file everywhere outside the gaps.
func (f File) Fits(original []byte) bool {
	blanked := slices.Clone(original)
	for _, gap := range f.Gaps {
		if !gap.within(blanked) {
			return false
		}
		gap.fill(blanked, '*')
	}
	return hash(string(blanked)) == f.Hash
}

func (g Gap) fill(content []byte, with byte) {
	copy(content[g.At:], bytes.Repeat([]byte{with}, g.Size))
}

// hash treats CRLF and LF alike, since a git checkout may change line endings.
func hash(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return hex.EncodeToString(sum[:])
}

// VariablePrefix begins the name of each variable that fills a gap.
const VariablePrefix = "PROCTOR_SECRET_"

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

func variable(secret string) string {
	return VariablePrefix + notInVariable.ReplaceAllString(strings.ToUpper(secret), "_")
}
