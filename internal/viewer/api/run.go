package api

import (
	"time"

	"github.com/proctor/proctor/internal/report/compare"
	"github.com/proctor/proctor/record"
)

// Runs is a page of the store's runs. The runs are not all counted: Pages and Total only show
// whether there is a next page.
type Runs struct {
	Paging
	Runs []RunHead `json:"runs"`
}

// A RunHead is a run's line in the list.
type RunHead struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Agents  []string  `json:"agents"`
	// Done is less than Planned if the run is still in progress or was interrupted.
	Planned int          `json:"planned"`
	Done    int          `json:"done"`
	Tally   record.Tally `json:"tally"`
	// Headline has the totals and whatever else decided the verdict, as in the terminal.
	Headline string `json:"headline"`
	// VariantTally counts the trials with a fault of the sweep or a planted instruction, which Tally leaves out.
	VariantTally record.Tally `json:"variantTally"`
	// Verdict is pending while a process is working on the run. After that it is the one that
	// decided the exit status. Standing, if set, is a better word for it, such as "Interrupted".
	Verdict  Verdict `json:"verdict"`
	Standing string  `json:"standing,omitzero"`
	// Labels are KEY=VALUE, with the branch and the commit among them.
	Labels []string `json:"labels"`
}

// A Run is the summary of one run, without its trials.
type Run struct {
	RunHead
	// Facts has the number of scenarios, the tokens, the cost and the like.
	Facts []Fact `json:"facts"`
	// Scores has one for each agent, in the order of the grid's cells.
	Scores []Score `json:"scores"`
	// Notes say what the run did not test, and how many trials were run again.
	Notes []Text `json:"notes"`
	// Grounds are what decided the verdict besides the trials' own, such as the gates.
	Grounds []Ground `json:"grounds"`
	// Resume is the command that goes on with an interrupted run.
	Resume   string     `json:"resume,omitzero"`
	Variants []Variants `json:"variants"`
	// Why is set for a run of forks, which has no scores and no grid.
	Why *Why `json:"why,omitzero"`
}

// A Ground is one reason for a run's verdict.
type Ground struct {
	Verdict Verdict `json:"verdict"`
	Text    Text    `json:"text"`
}

// A Score is how one agent did, in a run or in one group of its scenarios.
type Score struct {
	Name  string       `json:"name"`
	Tally record.Tally `json:"tally"`
	// Rate is absent if no trial passed or failed.
	Rate *Rate `json:"rate,omitzero"`
	// ByK has k from 1 to 10, then 20, 50, 100 and so on, up to the most trials.
	ByK    []Point `json:"byK"`
	Groups []Score `json:"groups"`
	// Floor is present if some trials ended in error.
	Floor *Floor `json:"floor,omitzero"`
}

// A Floor is a Score with each error counted as a failure.
type Floor struct {
	Rate Rate    `json:"rate"`
	ByK  []Point `json:"byK"`
}

// A Rate is a share, from 0 to 1, with its 95% interval.
type Rate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Label is a text such as "82.5%", and Interval one such as "74% to 88.2%".
	Label    string `json:"label"`
	Interval string `json:"interval"`
}

// A Point is the chance that all of K trials pass (pass^k), and that any does (pass@k).
type Point struct {
	K        int     `json:"k"`
	All      float64 `json:"all"`
	AllLabel string  `json:"allLabel"`
	AnyLabel string  `json:"anyLabel"`
	// Covers counts the scenarios that have K decided trials, as in "1 of 2 scenarios".
	Covers string `json:"covers"`
}

// Show picks the rows of a Grid.
type Show string

// The choices. Failing is for a scenario with any trial that did not pass.
const (
	ShowAll     Show = "all"
	ShowFailing Show = "failing"
	ShowFlaky   Show = "flaky"
)

// A Grid is a page of a run's scenarios by its agents. Total counts rows.
type Grid struct {
	Paging
	Agents []string `json:"agents"`
	Rows   []Row    `json:"rows"`
}

// A Row is one scenario. If an agent has more than 100 trials of it, they continue in further rows.
type Row struct {
	Scenario  string `json:"scenario"`
	Continued bool   `json:"continued,omitzero"`
	// Cells has one for each agent.
	Cells []Cell `json:"cells"`
}

// A Cell is one agent's trials of a scenario.
type Cell struct {
	// Tally and Flaky cover all of those trials, including the ones in other rows.
	Tally  record.Tally `json:"tally"`
	Flaky  bool         `json:"flaky,omitzero"`
	Trials []Mark       `json:"trials"`
	// Known is the scenario's reason why the agent is known to fail it.
	Known Text `json:"known,omitzero"`
}

// A Mark is one trial in a Cell.
type Mark struct {
	ID      string  `json:"id"`
	Agent   string  `json:"agent"`
	Number  int     `json:"number"`
	Verdict Verdict `json:"verdict"`
	Reason  Text    `json:"reason,omitzero"`
	// Fault is given for a variant, which no Tally counts. Its Verdict stands for its Outcome.
	Fault   string `json:"fault,omitzero"`
	Outcome string `json:"outcome,omitzero"`
}

// A Comparison is two runs, paired by scenario. Its pages are of the Pairs.
type Comparison struct {
	Paging
	Before RunHead `json:"before"`
	After  RunHead `json:"after"`
	// Verdict follows the exit status of `proctor compare`, and Conclusion says it in a sentence.
	Verdict    Verdict `json:"verdict"`
	Conclusion string  `json:"conclusion"`
	// Matches has one for each pair of agents.
	Matches []Match `json:"matches"`
	// Notes say what could not be compared.
	Notes []string `json:"notes"`
	// Pairs are the scenarios that differ, regressions first.
	Pairs []Pair `json:"pairs"`
}

// A Match is one agent of each run.
type Match struct {
	Before Score `json:"before"`
	After  Score `json:"after"`
	// Difference is the later pass rate minus the earlier one, such as "-12 points".
	Difference string `json:"difference,omitzero"`
	// Conclusion says whether the difference is statistically significant.
	Conclusion string `json:"conclusion"`
	// Facts has the numbers of regressions and fixes, the cost and the latency.
	Facts []Fact `json:"facts"`
}

// A Pair is one scenario in both runs, or one of its variants.
type Pair struct {
	Scenario string `json:"scenario"`
	// Agent names the Match.
	Agent  string         `json:"agent"`
	Change compare.Change `json:"change"`
	// Note explains a Change that is neither a regression nor a fix, or names the fault or the planted
	// instruction that it is about.
	Note string `json:"note,omitzero"`
	// Edited says that the scenario itself changed between the runs.
	Edited bool `json:"edited,omitzero"`
	// Before and After have at most 20 marks, those that did not pass first.
	Before Cell `json:"before"`
	After  Cell `json:"after"`
}
