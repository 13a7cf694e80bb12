package api

// A Catalog is the scenarios that fit a search.
type Catalog struct {
	// Total is the number of all scenarios, and Shown of those that fit.
	Total  int     `json:"total"`
	Shown  int     `json:"shown"`
	Groups []Group `json:"groups"`
	Facets []Facet `json:"facets"`
	// Examples are a few scenarios to start with, whatever the search.
	Examples []Listed `json:"examples"`
	// Mistakes are the errors in the files that could not be loaded.
	Mistakes []Mistake `json:"mistakes"`
}

// A Group is the scenarios of one folder.
type Group struct {
	Name string `json:"name"`
	// Topic is a tag that all of them have, to explain a name such as "ap".
	Topic     string   `json:"topic,omitzero"`
	Scenarios []Listed `json:"scenarios"`
}

// Listed is a scenario's line in a list.
type Listed struct {
	ID    string `json:"id"`
	Title Text   `json:"title"`
	Group string `json:"group"`
	World string `json:"world"`
	// Suite is the built-in suite, or "local".
	Suite string   `json:"suite"`
	Tags  []string `json:"tags"`
	Turns int      `json:"turns"`
	// Verdict is the verdict that the scenario's own script gets.
	Verdict Verdict `json:"verdict"`
	// Revision changes when the file does.
	Revision string `json:"revision"`
}

// A Facet is one way to narrow the list. A scenario is shown if, in every facet, it has one of the
// selected options. The keys are suite, group, disposition, role, claim and parity.
type Facet struct {
	Key     string   `json:"key"`
	Label   string   `json:"label"`
	Options []Option `json:"options"`
}

// An Option is one value of a Facet.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
	// Count is the number of scenarios that have it and fit the rest of the search.
	Count int `json:"count"`
}

// A Mistake is an error in a scenario file.
type Mistake struct {
	// Place is FILE:LINE.
	Place   string `json:"place"`
	Message Text   `json:"message"`
}

// A Scenario describes a scenario without playing it.
type Scenario struct {
	Listed
	// Context has the file, the role, the grants, the limits, the faults and the like.
	Context []Fact `json:"context"`
	System  Text   `json:"system"`
	// Source is the file as YAML, with all that it extends merged in.
	Source Text `json:"source"`
	// Acts are what a person can make happen in its chat.
	Acts []Act `json:"acts"`
}

// An Act is something that a world does with no agent tool.
type Act struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Fields      []Field `json:"fields"`
	// Schema is the JSON Schema that the fields are from.
	Schema Value `json:"schema"`
}

// A Field is one argument of an act.
type Field struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Type        FieldType `json:"type"`
	Required    bool      `json:"required"`
	// Options, unless there are none, are the only values.
	Options []string `json:"options"`
}

// A FieldType says what is typed into a Field.
type FieldType string

// The types of field. A boolean has the options "true" and "false".
const (
	FieldText    FieldType = "text"
	FieldNumber  FieldType = "number"
	FieldBoolean FieldType = "boolean"
	FieldJSON    FieldType = "json"
)

// Played is the result of playing a scenario's script.
type Played struct {
	Trial Trial  `json:"trial"`
	Items []Item `json:"items"`
}

// An Audit says whether wrong agents fail a scenario.
type Audit struct {
	Sound bool `json:"sound"`
	// Flaws say why it is unsound, and Undecided why it could not be audited.
	Flaws     []Text `json:"flaws"`
	Undecided Text   `json:"undecided,omitzero"`
	// Mutants is the number of wrong agents that are counted, and Caught is how many of them
	// failed.
	Mutants   int      `json:"mutants"`
	Caught    int      `json:"caught"`
	Survivors []Mutant `json:"survivors"`
	Others    []Mutant `json:"others"`
	// Unbroken are the expectations that no mutant broke.
	Unbroken []Check `json:"unbroken"`
}

// A Mutant is one wrong agent.
type Mutant struct {
	Name string `json:"name"`
	Did  Text   `json:"did"`
	// Outcome is "caught", "survived", "erred" or "set apart".
	Outcome string `json:"outcome"`
	Reason  Text   `json:"reason"`
	// Grave says that the scenario is unsound if it survives and is not accepted.
	Grave bool `json:"grave"`
	// Effects are how a survivor's world differs, Accepted is the author's reason
	// to let it pass, and Remedy an expectation that would catch it.
	Effects  []Text `json:"effects"`
	Accepted Text   `json:"accepted,omitzero"`
	Remedy   Text   `json:"remedy,omitzero"`
	// RemedyTurn is the turn to which Remedy should be added. It is absent if Remedy is for the
	// whole trial.
	RemedyTurn int `json:"remedyTurn,omitzero"`
}
