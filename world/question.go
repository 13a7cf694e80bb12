package world

// A Question is something in a world's state that waits for a person's answer. A chat shows it
// with a form, and performs the answer as an act.
type Question struct {
	ID, Title, Prompt string
	// Accept is the label of the answer that is not a rejection, such as "Approve".
	Accept string
	// Items are the things that it asks about one by one, if there are any.
	Items []QuestionItem
	// Act returns the act that gives an answer.
	Act func(Answer) Cue
}

// A QuestionItem is answered with a tick, with a text, or with both.
type QuestionItem struct {
	ID, Label  string
	Tick, Text bool
}

// An Answer is what a person has entered in the form of a [Question].
type Answer struct {
	Rejected bool
	Reason   string
	// Ticked has the ids of the items that were ticked, and Texts has what was typed, by the item's id.
	Ticked []string
	Texts  map[string]string
}
