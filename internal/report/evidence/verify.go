package evidence

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/record"
)

// flaws lists the ways in which a trial's facts do not support what the report claims about it.
type flaws []string

func (f *flaws) require(holds bool, format string, args ...any) bool {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
	return holds
}

// verify derives the trial's verdict and class again from its facts. Only a passing trial must also
// account for every action, since an unaccounted action may be the very reason why another trial
// did not pass.
func (r *Report) verify(t *Trial) (Class, flaws) {
	var f flaws
	a, known := r.agent(t.Agent)
	class, verdict := classOf(a, t.Actions), t.derive()
	f.require(known, "its agent %q is not among the report's", t.Agent)
	f.require(!a.Vendor || a.atVendor(), "%q is said to be the origin of %s, and is not", a.Origin, a.Provider)
	f.require(t.Class == class, "its class is given as %q, but its facts make it %s", t.Class, class)
	f.require(t.Verdict == verdict, "its verdict is given as %q, but its facts make it %s", t.Verdict, verdict)
	if verdict != record.Pass {
		return class, f
	}

	f.require(len(t.Checks) > 0, "it passed, but nothing was checked")
	f.require(a.Kind != "model" || t.Requests > 0, "it passed, but the model was never asked")
	for i, action := range t.Actions {
		f.require(action.Call == i+1, "call %d stands where call %d should", action.Call, i+1)
		f.require(action.Allowed || action.Code != record.OK && !action.Wrote && action.Desktop == nil, "call %d was denied and ran all the same", action.Call)
	}
	f.require(t.World != desktopWorld || t.Desktop != nil, "it has nothing on its desktop")
	if t.Desktop != nil {
		t.checkDesktop(&f)
	}
	return class, f
}

// derive returns the verdict that follows from the trial's checks and its stop. An unknown verdict
// counts as an error, never as a pass.
func (t *Trial) derive() record.Verdict {
	var verdicts []record.Verdict
	for _, check := range t.Checks {
		if check.Verdict != record.Pass {
			verdicts = append(verdicts, check.Verdict)
		}
	}
	switch {
	case slices.Contains(verdicts, record.Fail):
		return record.Fail
	case t.Stop != nil && (t.Stop.Verdict == record.Fail || t.Stop.Verdict == record.Skipped):
		return t.Stop.Verdict
	case t.Stop != nil || slices.ContainsFunc(verdicts, func(v record.Verdict) bool { return v != record.Skipped }):
		return record.Error
	case len(verdicts) > 0:
		return record.Skipped
	}
	return record.Pass
}
