package view

import (
	"github.com/proctor/proctor/internal/analysis/audit"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/viewer/api"
)

// Audit converts an audit's report for the page. It redacts the report again, because this redactor
// may know more secrets than the audit did, such as a password in the scenario's file.
func Audit(report *audit.Report, redactor *redact.Redactor) api.Audit {
	text := func(s string) api.Text { return Text(redactor.Text(s)) }
	a := api.Audit{
		Sound: report.Sound, Flaws: each(report.Flaws, text), Undecided: text(report.Undecided), Mutants: report.Mutants, Caught: report.Caught,
	}
	for _, c := range report.Unbroken {
		c.Why, c.Want = redactor.Text(c.Why), redactor.Text(c.Want)
		a.Unbroken = append(a.Unbroken, check(c))
	}
	for _, r := range report.Results {
		m := api.Mutant{
			Name: redactor.Text(r.Name), Did: text(r.Did), Outcome: string(r.Outcome), Reason: text(r.Reason), Grave: r.Grave,
			Effects: each(r.Effects, text), Accepted: text(r.Accepted),
		}
		if r.Remedy != nil {
			m.Remedy, m.RemedyTurn = text(r.Remedy.Text), r.Remedy.Turn
		}
		if r.Outcome == audit.Survived {
			a.Survivors = append(a.Survivors, m)
		} else {
			a.Others = append(a.Others, m)
		}
	}
	return a
}
