package agents

import (
	"cmp"
	"errors"
	"slices"

	"github.com/proctor/proctor/internal/agents/cast"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/scenario"
)

// Cast sets up the grader and the simulated user. It leaves out one that no scenario
// needs, so that nobody is asked for a key that would not be used.
func (r *Roster) Cast(scenarios []*scenario.Scenario, tested []Agent) (c Cast, err error) {
	var graded, simulated bool
	for _, s := range scenarios {
		graded = graded || scenario.Uses(s.Expectations(), "rubric")
		simulated = simulated || slices.ContainsFunc(s.Turns, func(t scenario.Turn) bool { return t.Simulated != nil })
	}
	simulated = simulated && slices.ContainsFunc(tested, func(a Agent) bool { return a.Origin.Kind != "scripted" })
	if spec := cmp.Or(r.Grader, r.File.Grader()); spec != "" && graded {
		m, price, err := r.Member(spec, &c)
		if err != nil {
			return c, r.Locate("--grader", spec, err)
		}
		c.Grader, c.GraderPrice = m, price
		if namesOnlyAProtocol(spec) {
			r.Grader = spec
		}
	}
	if spec := cmp.Or(r.User, r.File.User()); spec != "" && simulated {
		m, price, err := r.Member(spec, &c)
		if err != nil {
			return c, r.Locate("--user", spec, err)
		}
		c.User, c.UserPrice = m, price
		if namesOnlyAProtocol(spec) {
			r.User = spec
		}
	}
	return c, nil
}

// Member returns a grader or a user, and adds its secrets to those of the cast.
func (r *Roster) Member(spec string, into *Cast) (cast.Model, *Price, error) {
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
	into.Secrets = slices.Concat(into.Secrets, client.Secrets(), s.Secrets)
	price := r.price(spec, s)
	if price == nil && r.NeedPrices {
		err = errNoPrice
	}
	return cast.Model{Spec: spec, Client: client}, price, err
}
