package bundle

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
)

// SecretsIn recovers the file's secrets from an original that has been edited, keyed by their variables.
// It finds a secret by its name, or else by the rest of its line, and leaves out any that is ambiguous.
func (f File) SecretsIn(edited []byte) map[string]string {
	// A credential that now belongs to another server must not be sent to the stored one.
	if slices.ContainsFunc(f.Gaps, func(g Gap) bool { return !g.within(f.Text) }) || !maps.Equal(hosts(f.Text), hosts(edited)) {
		return nil
	}
	now := Keep(f.Path, edited)
	values, owners := map[string]string{}, map[string]string{}
	for _, gap := range f.Gaps {
		var found []string
		for _, other := range now.Gaps {
			if other.Variable == gap.Variable && other.Size == gap.Size && !f.sharesName(gap) && !now.sharesName(other) {
				found = append(found, string(edited[other.At:][:other.Size]))
			}
		}
		if found == nil {
			found = f.onSameLine(gap, edited)
		}
		if found = slices.Compact(found); len(found) != 1 {
			continue
		}
		value := found[0]
		if owner := owners[value]; owner != "" && owner != gap.Variable || values[gap.Variable] != "" && values[gap.Variable] != value {
			return nil
		}
		values[gap.Variable], owners[value] = value, gap.Variable
	}
	return values
}

var (
	host      = regexp.MustCompile(`://(?:[^\s/@]*@)?([\w.:\[\]-]+)`)
	numbering = regexp.MustCompile(`_\d+$`)
)

func hosts(text []byte) map[string]bool {
	all := map[string]bool{}
	for _, match := range host.FindAllSubmatch(text, -1) {
		all[string(match[1])] = true
	}
	return all
}

// sharesName reports whether another secret has the gap's name. Such secrets are
// numbered in the order of the file, which an edit may change.
func (f File) sharesName(gap Gap) bool {
	return slices.ContainsFunc(f.Gaps, func(other Gap) bool {
		return other.Variable != gap.Variable && numbering.ReplaceAllString(other.Variable, "") == numbering.ReplaceAllString(gap.Variable, "")
	})
}

// onSameLine returns what stands in the gap's place on each line of the edited file
// that differs from the gap's line only in its secrets.
func (f File) onSameLine(gap Gap, edited []byte) (found []string) {
	start := bytes.LastIndexByte(f.Text[:gap.At], '\n') + 1
	text, _, _ := bytes.Cut(f.Text[start:], []byte("\n"))
	text = bytes.TrimRight(text, "\r")
	if len(bytes.Trim(text, "*-\"' \t")) == 0 {
		// A line with nothing but the secret would fit any line of its length.
		return nil
	}
	stored := File{Hash: hash(string(text))}
	for _, other := range f.Gaps {
		if other.At -= start; other.within(text) {
			stored.Gaps = append(stored.Gaps, other)
		}
	}
	gap.At -= start
	for line := range bytes.Lines(edited) {
		if line = bytes.TrimRight(line, "\r\n"); gap.within(line) && stored.Fits(line) {
			found = append(found, string(line[gap.At:][:gap.Size]))
		}
	}
	return found
}
