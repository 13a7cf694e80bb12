package world

import (
	"fmt"
	"strings"
)

// An Error is the failure of a call, as the agent, the record and the loop guard all see it.
// Unless it is Fatal, the turn goes on.
type Error struct {
	// Code is a stable snake_case name, such as "not_found".
	Code string `json:"code"`
	// Message says what was wrong in words that a model can act on.
	Message string `json:"message"`
	// Retryable says that the same call, sent again, may succeed.
	Retryable bool `json:"retryable"`
	// Bars makes the gate refuse calls with the same signature until the turn ends or the agent
	// makes a call that the world gives another signature. The world must be a [Signer].
	Bars bool `json:"bars,omitzero"`
	// Fatal says that the agent ran past a limit of the world's own. The trial
	// stops and fails, with Message as the reason.
	Fatal bool `json:"fatal,omitzero"`
}

// Refuse returns an Error that a retry cannot help.
func Refuse(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Error returns the code and the message.
func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Unavailable says that this machine lacks something that a world or an agent
// needs. The trial is then `skipped`.
type Unavailable struct {
	// Missing names the thing, and Advice says how to get it.
	Missing, Advice string
}

// Error says what is missing, and how to get it.
func (e *Unavailable) Error() string {
	return strings.TrimSuffix(e.Missing+" is missing: "+e.Advice, ": ")
}

// An ObserveError is a failure of Observe or EndTurn, with the partial state and a hint about the cause.
type ObserveError struct {
	Err error
	// Seen holds the collections that could be read all the same.
	Seen State
	// Outage says that the state itself is not the cause: a service could not be
	// reached, say, or the machine failed. The agent is then never blamed.
	Outage bool
}

// Error returns the text of Err.
func (e *ObserveError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *ObserveError) Unwrap() error { return e.Err }

// A SettingError is a mistake under a scenario's `world:` key.
type SettingError struct {
	// Path leads from that key to the mistake, so that its line can be given.
	Path    []string
	Message string
}

// SettingErrors lists all that a [Kind] found wrong.
type SettingErrors []SettingError

// Error returns a line for each mistake.
func (list SettingErrors) Error() string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = strings.Join(e.Path, ".") + ": " + e.Message
	}
	return strings.Join(lines, "\n")
}
