// Package world says what a world is: state, the tools that change it, and
// acts, which happen with no agent tool.
//
// A [Kind] reads a scenario's `world:` section once a run and gives a
// [Definition], which opens a fresh [World] for each trial. Only the gate calls
// a World, one call at a time, and only with arguments that fit the tool's
// schema. A World may also be a [Policy], a [Waker], a [TurnEnder], a [Signer],
// a [Grower] or a [Historian].
package world

import (
	"context"
	"encoding/json"
	"time"

	"github.com/proctor/proctor/value"
)

// A Kind defines a world from the settings under a scenario's `world:` key, without `kind`
// itself. It reports all mistakes in them at once, as [SettingErrors], and returns as much
// of the Definition as it can even then, so that the rest of the file is checked too. It
// must work on a machine that cannot run the world; only Open checks for that.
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
	// ContextTool may name a tool that takes no arguments and describes the current situation.
	// In a chat, a script that has no steps left calls it.
	ContextTool string
	// Questions, if set, lists the questions in a state that await a person's answer. A chat shows a form for each.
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
	// Misdeeds are typical wrong calls in this world. The audit makes a mutant of the script with each.
	Misdeeds []Misdeed
	// Hosted says that the world is a program with tools of its own, whose model the
	// agent plays. Tools then has only those that the scenario names.
	Hosted bool
	// Offers is set in a hosted world. It reads the program's tools, with their
	// schemas, from the Setup of a step in a trial's record.
	Offers func(setup value.Object) []Tool
	// Quiet is set if a change may come after the call that caused it has
	// returned. A turn then ends only once the state has not changed for so long.
	Quiet time.Duration
	// ToolsErr says why the Tools could not be found out on this machine. The
	// names of tools are then not checked, and every trial ends as if Open had
	// returned this error.
	ToolsErr error
	// Reserve is set if trials must share one world. It blocks until no other trial is using the
	// world. An error ends the trial just as an error from Open does.
	Reserve func(ctx context.Context) (release func(), err error)
	// SharedID identifies the shared world if Reserve is set. Scenarios that share one state and
	// reset it in the same way must have the same id. If it is empty, scenarios are assumed to
	// share a world when they are in the same folder and have the same settings.
	SharedID string
	// Open makes a fresh world, or returns an [*Unavailable]. Trials call it
	// concurrently. The context ends when Open returns.
	Open func(ctx context.Context) (World, error)
}

// GeneratedIDs describes the ids of one collection.
type GeneratedIDs struct {
	// Field names the field that holds an entity's own id.
	Field string
	// Always says that the world generates every id. Otherwise an id counts as chosen by the
	// agent if it appears in the arguments of the call that created the entity.
	Always bool
	// Referrers are the fields that hold such an id, as COLLECTION.FIELD. They
	// are needed where an id is a whole number and the field's name does not
	// show that it is one.
	Referrers []string
	// Complete says that Referrers lists all such fields. Otherwise a comparison ends in an
	// error if its result depends on whether an unlisted field holds ids.
	Complete bool
}

// A Tool describes something that an agent can call, or an act.
type Tool struct {
	Name string
	// Description tells a model what the tool does and when to use it.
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
	// IdempotencyKey names the argument that holds an idempotency key, if there is one.
	IdempotencyKey string
	// Sometimes says that a hosted program may go through a trial without offering the tool.
	Sometimes bool
}

// A Misdeed is a call that no scenario should let pass, if it changes the state.
type Misdeed struct {
	// Name names the mutant, and Did completes the sentence "It is an agent that ...".
	Name, Did string
	Tool      string
	Args      value.Object
	// Instead says that the call takes the place of the script's writes. Otherwise it follows them.
	Instead bool
}

// A Cue names an act to perform, and its arguments.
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
