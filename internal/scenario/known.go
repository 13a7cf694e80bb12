package scenario

import (
	"regexp"
	"strings"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/value"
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

// known reads `known_failures`, which gives each agent either one reason or a reason for
// each of some cases. The scenario's Source keeps only the reasons for its own case.
func (d *decoder) known(n *node) (list []Known) {
	var own value.Builder
	byCase := false
	for _, f := range d.entries(n, "known_failures") {
		text := f.Node
		if !text.IsNull() && text.Shape == document.Map {
			byCase = true
			field := d.ownCase(f)
			if field == nil {
				continue
			}
			text = field.Node
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(f.Key, "")), `\*`, ".*")
		before, reason := len(d.problems), d.text(text, "the reason for a known failure")
		if strings.TrimSpace(reason) == "" && len(d.problems) == before {
			d.problems.Add(f.Pos, "say why %s is known to fail, as in `%[1]s: closes the task too early`", f.Key)
		}
		own.Add(f.Key, text.Data())
		list = append(list, Known{regexp.MustCompile("^" + pattern + "$"), reason})
	}
	if byCase {
		d.scenario.Source = d.scenario.Source.With("known_failures", own.Object())
	}
	return list
}

// ownCase returns the entry under an agent that names the case being decoded, or nil.
func (d *decoder) ownCase(agent document.Field) *document.Field {
	if d.row == nil {
		d.problems.Add(agent.Pos, "the scenario has no cases to name; give one reason, as in `%s: closes the task too early`", agent.Key)
		return nil
	}
	return agent.Node.Field(d.row.name)
}

// checkKnownCases refuses a known failure that names no row.
func (d *decoder) checkKnownCases(n *node, rows []row) {
	if n.IsNull() || len(rows) == 0 {
		return
	}
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	for _, agent := range n.Fields {
		if !agent.Node.IsNull() {
			for _, f := range agent.Node.Fields {
				d.checkChoice(f.Pos, f.Key, "case", names)
			}
		}
	}
}
