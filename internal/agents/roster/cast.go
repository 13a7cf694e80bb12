package roster

import (
	"cmp"
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/agents/cast"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
)

// Cast sets up the grader and the user, each only if a scenario needs it, so
// that its key is not asked for in vain.
func (r *Roster) Cast(into *run.Run) error {
	var graded, simulated bool
	for _, s := range into.Scenarios {
		graded = graded || scenario.Uses(s.Expectations(), "rubric")
		simulated = simulated || slices.ContainsFunc(s.Turns, func(t scenario.Turn) bool { return t.Simulated != nil })
	}
	simulated = simulated && slices.ContainsFunc(into.Agents, func(a run.Agent) bool { return a.Origin.Kind != "scripted" })
	if spec := cmp.Or(r.Grader, r.File.Grader()); spec != "" && graded {
		m, price, err := r.Member(spec, into)
		if err != nil {
			return r.Blame("--grader", spec, err)
		}
		into.Cast.Grader, into.Cast.GraderPrice = m, price
		if isBare(spec) {
			r.Grader = spec
		}
	}
	if spec := cmp.Or(r.User, r.File.User()); spec != "" && simulated {
		m, price, err := r.Member(spec, into)
		if err != nil {
			return r.Blame("--user", spec, err)
		}
		into.Cast.User, into.Cast.UserPrice = m, price
		if isBare(spec) {
			r.User = spec
		}
	}
	return nil
}

// Member returns a grader or a user, and adds its secrets to those of the run.
func (r *Roster) Member(spec string, into *run.Run) (cast.Model, *run.Price, error) {
	s, err := r.settings(spec, false)
	if err != nil {
		return cast.Model{}, nil, err
	}
	if s.Model == nil {
		return cast.Model{}, nil, errors.New("it must be a model, not a program")
	}
	client, err := provider.New(*s.Model, r.envOf(s.Model))
	if err != nil {
		return cast.Model{}, nil, err
	}
	into.Cast.Secrets = slices.Concat(into.Cast.Secrets, client.Secrets(), s.Secrets)
	price := r.price(spec, s)
	if price == nil && into.MaxCost > 0 {
		err = errNoPrice
	}
	return cast.Model{Spec: spec, Client: client}, price, err
}
