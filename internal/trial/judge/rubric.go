package judge

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// RubricID names a rubric in a [record.Grade]. A rubric that is edited gets
// another name, and so never takes a grade that was given for other words.
func RubricID(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func gradesOf(rec *record.Trial, turn int) []record.Grade {
	return slices.DeleteFunc(slices.Clone(rec.Grades), func(g record.Grade) bool { return g.Turn != turn })
}

func rubric(spec value.Object, sp *span) finding {
	text := spec.Text("rubric")
	grade := record.Grade{Verdict: record.Error, Reason: "the record holds no grade for it"}
	if i := slices.IndexFunc(sp.grades, func(g record.Grade) bool { return g.Rubric == RubricID(text) }); i >= 0 {
		grade = sp.grades[i]
	}
	f := finding{holds: grade.Verdict == record.Pass, want: text, got: func() string { return grade.Reason }}
	f.blame = func() string { return "The grader, " + grade.Grader + ", found a rubric not met." }
	if grade.Verdict == record.Error {
		f.raised, f.undecided = true, true
		f.blame = func() string { return "A rubric could not be graded: " + grade.Reason }
	}
	return f
}
