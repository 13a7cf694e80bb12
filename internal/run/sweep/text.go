package sweep

import (
	"slices"
	"strings"
)

// compareTexts finds what was added to a text. A text that did not grow was only replaced.
func (r *reader) compareTexts(path []string, was, now string) {
	if start, end := unchangedText(was, now); start+end == len(was) {
		r.addText(path, was, now[start:len(now)-end], now)
		return
	}
	before, after := linesOf(was), linesOf(now)
	removed, added := without(before, after), without(after, before)
	// Treat each removed line as edited into the added line that is most like it.
	for i := 0; i < len(removed) && len(added) > 0 && len(after) > len(before); i++ {
		likeness := func(line string) int {
			start, end := unchangedText(removed[i], line)
			return start + end
		}
		added = without(added, []string{slices.MaxFunc(added, func(a, b string) int { return likeness(a) - likeness(b) })})
	}
	// If the trial's own lines were reworded, a further line may be part of the new wording.
	var own []string
	for _, e := range where(r.effects, func(e effect) bool { return e.Shape == item && e.Place == r.place(path) }) {
		own = append(own, linesOf(e.Values[""])...)
	}
	kept := without(own, removed)
	if len(after) <= len(before) || len(own) > 0 && len(kept) == 0 {
		r.add(path, replaced, 1, now, "")
		return
	}
	first := len(r.effects)
	r.addText(path, was, strings.Join(added, "\n"), now)
	for i := first; i < len(r.effects); i++ {
		r.effects[i].Doubtful = len(kept) < len(own) && len(without(added, kept)) > 0
	}
}

// addText records added text as effects. Text that is observed late, or written through a service, is split into lines,
// because several calls or requests may have added to it.
func (r *reader) addText(path []string, was, added, whole string) {
	pieces := []string{added}
	if r.suspects.direct == nil || r.suspects.direct.Requests != nil {
		pieces = strings.Split(added, "\n")
	}
	for _, piece := range pieces {
		if piece = strings.TrimSpace(piece); piece != "" {
			// A call that gives the whole text, with new words but no new line, only sets it again.
			if e := r.add(path, item, 1, piece, ""); mentions(e.Request, whole) && len(linesOf(whole)) == len(linesOf(was)) && !mentions(was, piece) {
				e.Shape, e.Values[""] = replaced, whole
			}
		}
	}
}

func unchangedText(a, b string) (start, end int) {
	return unchangedEnds([]byte(a), []byte(b), func(x, y byte) bool { return x == y })
}

// linesOf returns the lines of a text that are not blank, without the spaces around them.
func linesOf(text string) (all []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all
}

// without removes one copy of a line for each time that it occurs among the others.
func without(lines, others []string) []string {
	counts := map[string]int{}
	for _, line := range others {
		counts[line]++
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		counts[line]--
		return counts[line] >= 0
	})
}
