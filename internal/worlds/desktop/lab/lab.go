// Package lab is what Proctor and its fixture app, proctor-lab, agree on.
//
// The app shows one window, without taking the focus. From the top it holds a
// text field, a button, a label that reads "Saved N times", and the target
// button. The twin, once inserted, is a second button with the target's label,
// placed so that neither the target nor the window moves or changes its size.
//
// The oracle is the app's standard input and output, which no tool reaches. Each
// request is a line with one word, and is answered by a line with the [State] as
// JSON. A request is served on the thread of the user interface, once the window
// is up and after all events that came before it. The app exits when its input
// ends, and with a complaint on a word that it does not know.
package lab

// The names that accessibility shows.
const (
	Program     = "proctor-lab"
	Title       = "Proctor Lab"
	FieldLabel  = "Note"
	ButtonLabel = "Save"
	TargetLabel = "Archive"
)

// The oracle's requests.
const (
	// AskState changes nothing.
	AskState = "state"
	// AskTwin inserts the twin, unless it is there.
	AskTwin = "twin"
)

// ExitUnavailable is the app's exit status where the machine lacks something.
// Its last line on standard error is then "WHAT is missing: ADVICE".
const ExitUnavailable = 69

// State is the app's own state, read directly and not through accessibility.
type State struct {
	// PID is that of the process which owns the window. It must be the one
	// that was started: a launcher has to exec, not fork.
	PID int `json:"pid"`
	// Text is read from the field at each request.
	Text         string `json:"text"`
	Clicks       int    `json:"clicks"`
	TargetClicks int    `json:"target_clicks"`
	TwinClicks   int    `json:"twin_clicks"`
	Twin         bool   `json:"twin"`
}
