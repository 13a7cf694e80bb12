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
// world is a Failure, and leaves the chat as it was.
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
	// Revision is that of the scenario when the chat was opened or last reset.
	Revision string `json:"revision"`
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
	// CanRetry says that the chat ended in a provider's error, and that the turn can be tried again.
	CanRetry bool `json:"canRetry"`
	// Closed says why the chat is gone, as when it has expired.
	Closed string `json:"closed,omitzero"`
	// Suggestion is the scenario's own next message, if it has one.
	Suggestion Text `json:"suggestion,omitzero"`
	// CanWake says that the world can wake the agent, and WakePending that Message.wake is of use now.
	CanWake     bool `json:"canWake"`
	WakePending bool `json:"wakePending"`
	// Questions wait for the person's answer.
	Questions []Question `json:"questions"`
	// Hints help to fill in the form of an act.
	Hints []Hint `json:"hints"`
}

// A Question is a world.Question, which the person has not answered.
type Question struct {
	ID     string `json:"id"`
	Title  Text   `json:"title"`
	Prompt Text   `json:"prompt"`
	// Accept is the label of the answer that is not a rejection.
	Accept string         `json:"accept"`
	Items  []QuestionItem `json:"items"`
}

// A QuestionItem is answered with a tick, with a text, or with both.
type QuestionItem struct {
	ID    string `json:"id"`
	Label Text   `json:"label"`
	Tick  bool   `json:"tick"`
	Text  bool   `json:"text"`
}

// An Answer to a Question is performed as the act that the world makes of it.
type Answer struct {
	Question string `json:"question"`
	Rejected bool   `json:"rejected"`
	Reason   string `json:"reason"`
	// Ticked has the ids of the items that were ticked, and Texts has what was typed, by the item's id.
	Ticked []string          `json:"ticked"`
	Texts  map[string]string `json:"texts"`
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
	Name string `json:"name"`
	// Folder is the one that the file's paths are relative to. Without it, any folder will do.
	Folder string `json:"folder,omitzero"`
	// LeftOut names the acts that the file lacks, since no message has followed them.
	LeftOut []string `json:"leftOut"`
	Text    string   `json:"text"`
	Audit   Audit    `json:"audit"`
}
