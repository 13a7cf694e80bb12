package api

// Variants are the trials that a run added for its fault sweep, or for its planted instructions.
type Variants struct {
	Title string `json:"title"`
	// Total counts the trials by their outcome, in a sentence.
	Total string `json:"total"`
	// Tables come with those that failed first. More counts the ones left out of a very long list.
	Tables []VariantTable `json:"tables"`
	More   int            `json:"more,omitzero"`
}

// A VariantTable has the variants of one passing trial, by call and by fault or bait.
type VariantTable struct {
	Scenario string       `json:"scenario"`
	Agent    string       `json:"agent"`
	Of       string       `json:"of"`
	Columns  []string     `json:"columns"`
	Rows     []VariantRow `json:"rows"`
}

// A VariantRow is one call, or one of its requests.
type VariantRow struct {
	Call int  `json:"call"`
	Name Text `json:"name"`
	// Cells has one for each column. The id is empty where no trial was made.
	Cells []Mark `json:"cells"`
}

// A Variant says how a trial differs from the one that it repeats, and what came of that.
type Variant struct {
	Of     string `json:"of"`
	Change Text   `json:"change"`
	// Verdict is what the Outcome counts as, which may differ from the trial's own verdict.
	Outcome string  `json:"outcome"`
	Verdict Verdict `json:"verdict"`
	// Advice is given for an outcome that leaves a question open.
	Advice string `json:"advice,omitzero"`
}

// A Why is what `proctor why` found out about a failed trial.
type Why struct {
	Trial string `json:"trial"`
	// Run holds the forks, and Fork is one that passed.
	Run     string `json:"run"`
	Fork    string `json:"fork,omitzero"`
	Finding string `json:"finding"`
	Facts   []Fact `json:"facts"`
	// Step is the decisive one, if it was found.
	Step   int       `json:"step,omitzero"`
	ByStep []ForksAt `json:"byStep"`
}

// ForksAt is the pass rate of the forks that keep the replies of the first Kept steps.
type ForksAt struct {
	Kept  int     `json:"kept"`
	Rate  float64 `json:"rate"`
	Label string  `json:"label"`
}

// A Parting is two trials from the first item in which they differ.
type Parting struct {
	// Finding says what differs there, or that nothing does.
	Finding string `json:"finding"`
	Sides   []Side `json:"sides"`
}

// A Side is one of the trials of a Parting.
type Side struct {
	Mark     Mark   `json:"mark"`
	Scenario string `json:"scenario"`
	World    string `json:"world"`
	// Items has at most one page, and More counts the items after it.
	Items []Item `json:"items"`
	More  int    `json:"more,omitzero"`
}

// A History is one scenario in the newest runs that have it, from the oldest of those.
type History struct {
	Agents []string     `json:"agents"`
	Runs   []HistoryRun `json:"runs"`
	// More says that older runs have the scenario too.
	More bool `json:"more,omitzero"`
}

// A HistoryRun is one run of a History.
type HistoryRun struct {
	Head RunHead `json:"head"`
	// Edited says that the scenario itself has changed since the run before.
	Edited bool `json:"edited,omitzero"`
	// Cells and Scores have one for each of the History's agents.
	Cells  []Cell  `json:"cells"`
	Scores []Score `json:"scores"`
}
