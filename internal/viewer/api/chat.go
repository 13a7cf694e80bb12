package api

// OpenChat asks for a new chat.
type OpenChat struct {
	Reset
	Scenario string `json:"scenario"`
	// Agent is a name from the Session. The default is the scripted one.
	Agent string `json:"agent,omitzero"`
}

// Reset says how a chat begins. With neither field it stays at turn 0.
type Reset struct {
	// Replay sends each of the scenario's own messages. The chat settles only after the last turn.
	Replay bool `json:"replay,omitzero"`
	// Hold is like Replay, but the last turn keeps streaming until it is stopped. Both need the
	// scripted agent.
	Hold bool `json:"hold,omitzero"`
}

// A Message opens a turn. It has Text, or else Wake.
type Message struct {
	Text string `json:"text,omitzero"`
	// Wake delivers the world's pending wake in place of a message.
	Wake bool `json:"wake,omitzero"`
}

// Perform asks for one of the world's acts, between two turns. The act begins the
// next turn, which stays pending until a Message completes it. A refusal by the
// world is an item of the transcript, and no Failure.
type Perform struct {
	Act string `json:"act"`
	// Fields has what was typed, by the name of each Field. Empty ones are left out.
	Fields map[string]string `json:"fields"`
}

// A Chat is the state of a trial in which a person types the user's messages.
type Chat struct {
	ID       string `json:"id"`
	Scenario string `json:"scenario"`
	Agent    string `json:"agent"`
	// Version grows with each change.
	Version int       `json:"version"`
	State   ChatState `json:"state"`
	// Stopping says that a stop was asked for and the turn has not ended yet.
	Stopping bool `json:"stopping,omitzero"`
	// Streaming is the part of the agent's message that has come so far.
	Streaming Text `json:"streaming,omitzero"`
	// Ended says why the chat accepts nothing more until it is reset. The state is then failed,
	// unless the cause is that the agent exceeded a limit.
	Ended Text `json:"ended,omitzero"`
	// Closed says why the chat is gone, as when it has expired.
	Closed string `json:"closed,omitzero"`
	// Suggestion is the scenario's own next message, if it has one.
	Suggestion Text `json:"suggestion,omitzero"`
	// TurnsLeft is the number of the scenario's turns that are still to come.
	TurnsLeft int `json:"turnsLeft"`
	// CanWake says that the world can wake the agent, so that Message.wake is of use.
	CanWake bool `json:"canWake"`
	// Hints help to fill in the form of an act.
	Hints []Hint `json:"hints"`
}

// A Hint suggests ids from the world for one field of an act.
type Hint struct {
	Field string   `json:"field"`
	IDs   []string `json:"ids"`
}

// A ChatState is the page's data-chat-state.
type ChatState string

// The states. A chat is pending from a message until the agent's first output.
// It has failed if the world, the provider or Proctor broke, whatever the verdict.
const (
	ChatSeeding   ChatState = "seeding"
	ChatPending   ChatState = "pending"
	ChatStreaming ChatState = "streaming"
	ChatSettled   ChatState = "settled"
	ChatFailed    ChatState = "failed"
)

// An Update brings a page up to date with a chat.
type Update struct {
	Chat Chat `json:"chat"`
	// Trial is absent if it has not changed. While the chat is seeding it has no turns.
	Trial *Trial `json:"trial,omitzero"`
	// Items replace the transcript from the index From on.
	From  int    `json:"from"`
	Items []Item `json:"items"`
}

// A Draft is a chat as a scenario file, for the person to save.
type Draft struct {
	// Name is a name for the file.
	Name  string `json:"name"`
	Text  string `json:"text"`
	Audit Audit  `json:"audit"`
}
