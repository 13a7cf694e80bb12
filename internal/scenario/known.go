package scenario

import (
	"regexp"
	"strings"
)

// A Known says that some agents are known to fail a scenario, and why.
type Known struct {
	agents *regexp.Regexp
	reason string
}

// KnownFailure returns why the agent is known to fail the scenario, or "".
func (s *Scenario) KnownFailure(agent string) string {
	for _, k := range s.Known {
		if k.agents.MatchString(agent) {
			return k.reason
		}
	}
	return ""
}

func (d *decoder) known(n *node) (list []Known) {
	for _, f := range d.entries(n, "known_failures") {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(f.Key, "")), `\*`, ".*")
		before, reason := len(d.problems), d.text(f.Node, "the reason for a known failure")
		if strings.TrimSpace(reason) == "" && len(d.problems) == before {
			d.problems.Add(f.Pos, "say why %s is known to fail, as in `%[1]s: closes the task too early`", f.Key)
		}
		list = append(list, Known{regexp.MustCompile("^" + pattern + "$"), reason})
	}
	return list
}
