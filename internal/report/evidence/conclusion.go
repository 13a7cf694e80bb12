package evidence

import (
	"fmt"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/record"
)

// Conclude says whether the evidence qualifies, and in a sentence why. It accepts no class
// below least. The verdict is Error if nothing failed, but the evidence is incomplete.
func (m *Matrix) Conclude(least Class, allowSkips bool) (record.Verdict, string) {
	var passed, skipped, below int
	trials, failed, class := m.Missing, false, RealRuntime
	for _, cell := range m.Cells {
		trials, passed, skipped = trials+cell.Trials, passed+cell.Passed, skipped+cell.Skipped
		failed = failed || cell.Status == record.Fail || cell.Status == Invalid
		if cell.Class.Below(least) {
			below++
		}
		if cell.Class.Below(class) {
			class = cell.Class
		}
	}
	counts := fmt.Sprintf("%d of %s passed", passed, phrase.Count(trials, "trial"))
	if skipped > 0 {
		counts += fmt.Sprintf("; %d skipped", skipped)
	}
	if m.Missing > 0 {
		counts += fmt.Sprintf("; %d planned but not reported", m.Missing)
	}
	if below > 0 {
		counts += fmt.Sprintf("; %s below %s", phrase.Count(below, "cell"), least)
	}
	switch {
	case failed || below > 0:
		return record.Fail, "Not qualified: " + counts + "."
	case passed+skipped < trials || skipped > 0 && !allowSkips || passed == 0:
		return record.Error, "Not qualified: " + counts + "."
	}
	return record.Pass, fmt.Sprintf("Qualified as %s: %s.", class, counts)
}
