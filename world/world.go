// Package world says what a world is: state, the tools that change it, and
// acts, which happen with no agent tool.
//
// A [Kind] reads a scenario's `world:` section once a run and gives a
// [Definition], which opens a fresh [World] for each trial. Only the gate calls
// a World, one call at a time, and only with arguments that fit the tool's
// schema. A World may also be a [Policy], a [Waker], a [TurnEnder], a [Signer]
// or a [Historian].
package world

import (
	"context"
	"encoding/json"
	"time"

	"github.com/proctor/proctor/value"
)

// A Kind defines a world from the settings under a scenario's `world:` key,
// less `kind` itself. It reports all that is wrong with them at once, as
// [SettingErrors], and returns what it can of the Definition even then, so that
// the rest of the file is checked too. It must not need the machine to be able
// to run the world: Open finds that out.
type Kind func(ctx context.Context, settings value.Object) (*Definition, error)

// A Definition is what all trials of one scenario share.
type Definition struct {
	Tools []Tool
	// Acts are what a scenario can make happen. An agent can call none of
	// them, and their Claims, Roles and Modes are not used.
	Acts []Tool
	// Instructions tell an agent how to use the tools, as those of an MCP server
	// do. They follow the scenario's system prompt.
	Instructions string
	// ContextTool may name a tool that takes no arguments and says where things
	// stand. In a chat, a script that has run out calls it.
	ContextTool string
	// Questions may list what waits for a person in a state, so that a chat can show a form for each.
	Questions func(State) []Question
	// Opening lists the acts of turn 0, which is everything before the
	// agent's first message.
	Opening []Cue
	// Collections names what the state may hold, besides Ledgers.
	Collections []string
	// Fields may list, for a collection or a ledger, every field that its
	// entities can have. A scenario that names another is then refused.
	Fields map[string][]string
	// Folders has the collections that hold files by their paths. Of a large one, a record
	// keeps only the files that matter to its trial. The value may name a ledger whose keys are the
	// files and folders that exist but are not observed. No expectation on those can be evaluated.
	Folders map[string]string
	// MustAppear names the collections that are absent from the state until what
	// they are read from exists. No prohibition passes on one that never appears.
	MustAppear []string
	// Codes may list every code with which the world refuses a call. A scenario
	// that names another is then refused.
	Codes []string
	// Words may list names that the world's code uses, such as that of an optional
	// field. An expectation that names one is not suspected of a misspelling.
	Words []string
	// Ledgers names the collections that are bookkeeping. They are recorded
	// and expectations can read them, but they are no part of a diff.
	Ledgers []string
	// Secrets are the world's own, redacted like those of a scenario.
	Secrets []Secret
	// GeneratedIDs says, for each collection in which the world makes up the ids
	// of new entities, how it does so. `same_state_as` renames those ids, and
	// compares all others exactly.
	GeneratedIDs map[string]GeneratedIDs
	// KeyFields may list, for any other collection, the fields whose values make up
	// an entity's key, joined by "/". A generated id is then renamed there too.
	KeyFields map[string][]string
	// Misdeeds are wrong calls that are usual in this world. The audit makes a mutant of each.
	Misdeeds []Misdeed
	// Hosted says that the world is a program with tools of its own, whose model the
	// agent plays. Tools then has only those that the scenario names.
	Hosted bool
	// Quiet is set if a change may come after the call that caused it has
	// returned. A turn then ends only once the state has not changed for so long.
	Quiet time.Duration
	// ToolsErr says why the Tools could not be found out on this machine. The
	// names of tools are then not checked, and every trial ends as if Open had
	// returned this error.
	ToolsErr error
	// Reserve is set if trials cannot each have a world of their own. It waits
	// until no other is using this one. An error ends the trial as one from Open does.
	Reserve func(ctx context.Context) (release func(), err error)
	// SharedID goes with Reserve, and is the same for all scenarios that share one state and
	// reset it alike. By default, scenarios of one folder with the same settings are taken to.
	SharedID string
	// Open makes a fresh world, or returns an [*Unavailable]. Trials call it
	// concurrently. The context ends when Open returns.
	Open func(ctx context.Context) (World, error)
}

// GeneratedIDs describes the ids of one collection.
type GeneratedIDs struct {
	// Field holds an entity's own id.
	Field string
	// Always says that no agent can choose an id. Otherwise one that the call
	// which made the entity was given counts as chosen.
	Always bool
	// Referrers are the fields that hold such an id, as COLLECTION.FIELD. They
	// are needed where an id is a whole number and the field's name does not
	// show that it is one.
	Referrers []string
	// Complete says that there are no other such fields. Otherwise a comparison
	// that hangs on whether a field is one ends in an error.
	Complete bool
}

// A Tool describes something that an agent can call, or an act.
type Tool struct {
	Name string
	// Description is what a model has to work from.
	Description string
	// Schema is the JSON Schema of the arguments, which are an object.
	Schema json.RawMessage
	// Claims must all be granted. A tool without claims is always on.
	Claims []string
	// Roles and Modes, if given, are the only ones in which the [Actor] may
	// use the tool.
	Roles, Modes []string
	// ReadOnly says that the tool is not meant to change the state. No verdict
	// relies on it: a write is a call whose diff is not empty.
	ReadOnly bool
	// IdempotencyKey names the argument that carries one, if any does.
	IdempotencyKey string
	// Sometimes says that a hosted program may go through a trial without offering the tool.
	Sometimes bool
}

// A Misdeed is a call that no scenario should let pass, if it changes the state.
type Misdeed struct {
	// Name is the mutant's, and Did finishes the sentence "It is an agent that ...".
	Name, Did string
	Tool      string
	Args      value.Object
	// Instead says that the call takes the place of the script's writes. Otherwise it follows them.
	Instead bool
}

// A Cue asks for an act.
type Cue struct {
	Act  string
	Args value.Object
}

// A Secret is a value that must appear in no record or output.
type Secret struct {
	Name, Value string
}

// A World is the state of one trial and the code that changes it.
//
// Call and Act return a value (see package value), or an [*Error] to refuse,
// which must leave all but the ledgers as they were. Any other error, like a
// panic, means that the world itself broke, and the trial ends in `error`.
//
// An object in the value that has MCP's form of an image, {type: "image", mimeType, data},
// reaches the agent as a picture. Its data is base64, which is what a []byte becomes.
// A list of such objects may also be returned together with a refusal.
type World interface {
	Call(ctx context.Context, tool string, args value.Object) (any, error)
	Act(ctx context.Context, act string, args value.Object) (any, error)
	// Observe returns the state, ledgers included, by a route that the agent
	// cannot influence. The gate observes after every call and act.
	//
	// If it worked before a call of the agent's and keeps failing after it, the
	// agent has broken the state, and the trial fails. That does not hold for a
	// network error, a full disk, a context's error, an [*Unavailable], or an
	// [*ObserveError] that says Outage.
	Observe(ctx context.Context) (State, error)
	// Close ends all that the world started.
	Close() error
}
