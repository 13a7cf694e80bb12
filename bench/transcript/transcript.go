// Package transcript is the conversation that every contender must hold with the
// model. It is taken from a trial of Proctor's, whose world really runs the
// tools; the others look the results up.
package transcript

import "encoding/json"

// A Transcript is one trial, less what the model says.
type Transcript struct {
	System string `json:"system"`
	User   string `json:"user"`
	// Tools are as a request offers them.
	Tools []json.RawMessage `json:"tools"`
	// Results has what each tool returns, by its name.
	Results map[string]string `json:"results"`
	// Target is what the last reply must contain for the trial to pass.
	Target string `json:"target"`
}
