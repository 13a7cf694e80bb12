package judge

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/trial/gate"
	"github.com/proctor/proctor/record"
)

// checkOffered turns a pass into an error if the scenario names a tool that the program offered
// neither to this agent nor to the script, or arguments that the tool does not take. No such rule could have been broken.
func (j *judge) checkOffered() {
	if problem := j.scenario.Unmatchable(j.record); problem != "" {
		j.record.Verdict, j.record.Reason = record.Error, j.redactor.Text(problem)
		return
	}
	offered := j.record.Offered()
	for _, tool := range j.scenario.World.Tools {
		advice := "If it is offered only at times, as after a hand-off, give it `sometimes: true`."
		other := gate.MayBeMeant(j.scenario, tool.Name, j.record)
		if slices.Contains(offered, tool.Name) || tool.Sometimes && other == "" {
			continue
		} else if tool.Sometimes {
			advice = fmt.Sprintf("If %q is another tool, name both under `tools`.", other)
		}
		if j.record.Script == nil {
			j.wantsScript = len(slices.Concat(j.scenario.Script()...)) > 0
		} else if slices.Contains(j.record.Script.Offered, tool.Name) {
			continue
		}
		j.record.Verdict = record.Error
		j.record.Reason = j.redactor.Text(fmt.Sprintf("The scenario names the tool %q, which the program never offered its model (%s). %s",
			tool.Name, suggest.Hint(tool.Name, offered), advice))
		return
	}
}

// toolDoubts returns a doubt for each named tool that is marked `sometimes` and was offered neither to
// this agent nor to the script. The author may have meant an offered tool that the scenario does not name.
func (j *judge) toolDoubts(names []string, sp *span) (doubts []doubt) {
	for _, name := range names {
		if !sp.tool(name).Sometimes || slices.Contains(j.record.Offered(), name) || j.record.Script != nil && slices.Contains(j.record.Script.Offered, name) {
			continue
		}
		unnamed := slices.DeleteFunc(j.record.Offered(), func(other string) bool { return sp.tool(other).Name != "" })
		doubts = append(doubts, doubt{name: name, problem: "the program never offered the tool " + name, alternatives: unnamed, tool: true})
	}
	return doubts
}
