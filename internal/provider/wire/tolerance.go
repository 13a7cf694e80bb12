package wire

// A Tolerance is a server's departure from its protocol that Proctor worked around. It is recorded, so that a reader
// can tell the server's behaviour from the model's.
type Tolerance struct {
	Code, Text string
}

// These are the known tolerances. Anything that a protocol allows, such as a comment in a stream, needs none.
var (
	WrappedComment  = Tolerance{"wrapped_comment", "A keep-alive came as data, and was skipped."}
	RunTogether     = Tolerance{"events_run_together", "Events came with no blank line between them, and were read line by line."}
	NotStreamed     = Tolerance{"not_streamed", "The reply came as plain JSON, not as events."}
	NoDone          = Tolerance{"no_done", "The stream gave a finish reason but no [DONE]."}
	NoStopReason    = Tolerance{"no_stop_reason", "The stream ended with no stop reason, and was accepted because all its calls are whole."}
	StopWithCalls   = Tolerance{"stop_with_calls", "The stop reason did not mention the reply's calls, which were run."}
	NoIndex         = Tolerance{"no_index", "A fragment had no index, and was placed by its id or its order."}
	SharedIndex     = Tolerance{"shared_index", "Several calls came under one index, and were kept apart."}
	ChangingID      = Tolerance{"changing_id", "A call's id changed between fragments, and the first was kept."}
	RepeatedName    = Tolerance{"repeated_name", "A call's name was repeated, and was read once."}
	LateName        = Tolerance{"late_name", "A call's name came after its first fragment."}
	NoID            = Tolerance{"no_id", "A call had no id, and was given one."}
	SplitCall       = Tolerance{"split_call", "One call came under several indexes, and was run once."}
	ReusedID        = Tolerance{"reused_id", "A call had the id of another, and was given a suffix."}
	EmptyCall       = Tolerance{"empty_call", "A call with no name and no arguments was dropped."}
	BlankArguments  = Tolerance{"blank_arguments", "A call's arguments were blank or null, and were read as {}."}
	EarlyArguments  = Tolerance{"early_arguments", "A call's arguments came whole in its opening event."}
	ObjectArguments = Tolerance{"object_arguments", "A call's arguments came as JSON, not as a string."}
	Cumulative      = Tolerance{"cumulative_arguments", "The last fragment of a call's arguments repeated those before it, and was used alone."}
	Placeholder     = Tolerance{"placeholder_arguments", "A call's arguments began with an extra {}, which was dropped."}
	UnopenedBlock   = Tolerance{"unopened_block", "Text came for a block that had not been opened."}
	ShortSnapshot   = Tolerance{"short_snapshot", "The final event lacked items that the stream had delivered, which were kept."}
	UnfinishedItem  = Tolerance{"unfinished_item", "An item had no closing event, and was completed from the others."}
	LegacyCall      = Tolerance{"legacy_call", "A call came in the old function_call field, and was run."}
	InlineThinking  = Tolerance{"inline_thinking", "The text began with reasoning in <think> tags, which is not counted as a message."}
)
