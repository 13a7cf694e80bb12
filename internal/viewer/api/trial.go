package api

import (
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A Trial is a record without its transcript. It may be a stored trial, a played script or a chat.
type Trial struct {
	// ID and Run are empty unless the trial is stored.
	ID       string `json:"id"`
	Run      string `json:"run"`
	Scenario string `json:"scenario"`
	Title    Text   `json:"title"`
	World    string `json:"world"`
	Agent    string `json:"agent"`
	Number   int    `json:"number"`
	// Context has the file, the limits, the grants, the time, the tokens and the like.
	Context []Fact `json:"context"`
	System  Text   `json:"system"`
	// Known is the scenario's reason why this agent is known to fail it.
	Known Text `json:"known,omitzero"`
	// Seed is the state when turn 0 had ended.
	Seed []Collection `json:"seed"`
	// Turns are those that began, turn 0 first.
	Turns []Turn `json:"turns"`
	// Whole describes the trial as a whole: its verdict, its own checks, the totals, and the diff
	// since turn 0 ended.
	Whole Activity `json:"whole"`
	// Failures are the broken checks of all the turns and of the whole.
	Failures []Check `json:"failures"`
	// Held says how many of all those checks passed.
	Held string `json:"held"`
	// Stop is set if the trial ended early.
	Stop *Stop `json:"stop,omitzero"`
	// Items is the length of the transcript, and PageSize that of a page of it.
	Items    int `json:"items"`
	PageSize int `json:"pageSize"`
	// Denials are the refused calls of a transcript of several pages, with only their decisions.
	Denials []Item   `json:"denials,omitzero"`
	Variant *Variant `json:"variant,omitzero"`
	Why     *Why     `json:"why,omitzero"`
	// Neighbours has one for each Show, and Others are trials of the same scenario in the same run.
	Neighbours []Neighbours `json:"neighbours,omitzero"`
	Others     []Mark       `json:"others,omitzero"`
}

// Neighbours are the failures or errors before and after a trial, in the rows of one Show.
type Neighbours struct {
	Show     Show   `json:"show"`
	Previous string `json:"previous,omitzero"`
	Next     string `json:"next,omitzero"`
	// Of counts them all. Place counts from 1, and is absent if the trial is not among them.
	Place int `json:"place,omitzero"`
	Of    int `json:"of"`
}

// A Collection is one part of a state.
type Collection struct {
	Name string `json:"name"`
	// Size counts its entities, of which Entries are the first.
	Size    int     `json:"size"`
	Entries []Entry `json:"entries"`
}

// A Stop is why a trial ended early.
type Stop struct {
	Code    string `json:"code"`
	Message Text   `json:"message"`
}

// A Turn is one message and all that followed. While its verdict is pending it
// has no diff and no checks.
type Turn struct {
	Activity
	// Number is 0 for the seed. A turn that the scenario left out leaves a gap.
	Number int `json:"number"`
	// Prompt is the start of the message or the wake that opened it.
	Prompt Text `json:"prompt"`
	// First is the index of its first item, and End is the index after its last item.
	First    int             `json:"first"`
	End      int             `json:"end"`
	Exposure record.Exposure `json:"exposure"`
}

// Activity is the result of a turn or of a whole trial.
type Activity struct {
	Verdict Verdict `json:"verdict"`
	// Reason says why the verdict is not pass.
	Reason Text     `json:"reason"`
	Counts Counts   `json:"counts"`
	Diff   []Domain `json:"diff"`
	// Unchanged names the other domains.
	Unchanged []string `json:"unchanged"`
	Wakes     []Entry  `json:"wakes"`
	Checks    []Check  `json:"checks"`
}

// Counts are the totals of an Activity.
type Counts struct {
	Calls int `json:"calls"`
	// Denied counts the calls that the gate refused.
	Denied     int `json:"denied"`
	Acts       int `json:"acts"`
	Wakes      int `json:"wakes"`
	Changes    int `json:"changes"`
	Redactions int `json:"redactions"`
	// Tools is the number exposed.
	Tools        int `json:"tools"`
	Checks       int `json:"checks"`
	ChecksPassed int `json:"checksPassed"`
}

// A Domain is the changes to one collection.
type Domain struct {
	Name    string   `json:"name"`
	Changes []Change `json:"changes"`
	// More is the number of changes left out of a very long list.
	More int `json:"more,omitzero"`
}

// A Change is one difference.
type Change struct {
	Op world.Op `json:"op"`
	// Path is within the domain, such as task-1.status.
	Path   Text   `json:"path"`
	Before *Value `json:"before,omitzero"`
	After  *Value `json:"after,omitzero"`
	// Lines take the place of Before and After for a text of several lines. They are those
	// of a unified diff, each with its sign.
	Lines []Text `json:"lines"`
}

// An Entry is something that was written to a ledger, such as an audit entry, a decision or a wake.
type Entry struct {
	Ledger string `json:"ledger"`
	ID     string `json:"id"`
	// Summary is a few words, such as "wake.scheduled".
	Summary Text  `json:"summary"`
	Value   Value `json:"value"`
}

// A Check is one expectation, judged.
type Check struct {
	// Place is FILE:LINE.
	Place   string  `json:"place"`
	Verdict Verdict `json:"verdict"`
	Why     Text    `json:"why"`
	Want    Text    `json:"want"`
	Got     Text    `json:"got"`
	// Evidence is what a broken check points at. It is empty if the fault is that
	// nothing happened.
	Evidence []Pointer `json:"evidence"`
}

// A Pointer leads to an item of the transcript.
type Pointer struct {
	Item int `json:"item"`
	// Label is such as "call 3, finish_task".
	Label Text `json:"label"`
}

// Items is a page of a stored trial's transcript.
type Items struct {
	Paging
	Items []Item `json:"items"`
}

// An Item is one entry of a transcript. A call is one item, with its
// authorization and its result.
type Item struct {
	// Index is its place in the transcript, from 0.
	Index int      `json:"index"`
	Turn  int      `json:"turn"`
	Kind  ItemKind `json:"kind"`
	// Text is that of a user's message, a wake, a reply or a note.
	Text Text `json:"text,omitzero"`
	// Code is set only for a note.
	Code string `json:"code,omitzero"`
	// Call is set for a call and for an act.
	Call *Call    `json:"call,omitzero"`
	Diff []Domain `json:"diff,omitzero"`
	// Entries are its audit and decision references, and its wakes.
	Entries []Entry `json:"entries,omitzero"`
	// Images are the data URLs of the pictures in a result, or in a program's request to its model.
	Images []string `json:"images,omitzero"`
	// Requests are those that the world's programs sent to services meanwhile.
	Requests []Entry `json:"requests,omitzero"`
	// Step is the request to a model whose reply begins with this item.
	Step *Step `json:"step,omitzero"`
	// Redactions names the secrets that were taken out of it.
	Redactions []string `json:"redactions,omitzero"`
	// Blamed says that a broken check points at it.
	Blamed bool `json:"blamed,omitzero"`
}

// A Step is one request to a model.
type Step struct {
	Number int `json:"number"`
	// Summary has the tokens, the time and the stop reason.
	Summary Text `json:"summary"`
	// Facts has the reasoning, and what became of a reply that could not be used.
	Facts []Fact `json:"facts"`
}

// An ItemKind says what an Item is.
type ItemKind string

// The kinds of item. A wake and an act are the world's own doing. A drift is a
// change that was seen only at the end of a turn, which a call may have caused. A step is an
// item of its own only if no reply or call came of it.
const (
	ItemUser  ItemKind = "user"
	ItemWake  ItemKind = "wake"
	ItemReply ItemKind = "reply"
	ItemCall  ItemKind = "call"
	ItemAct   ItemKind = "act"
	ItemDrift ItemKind = "drift"
	ItemNote  ItemKind = "note"
	ItemStep  ItemKind = "step"
)

// A Call is an agent's call or a world's act, with all that came of it.
type Call struct {
	// Number counts an agent's calls from 1. An act has none.
	Number      int         `json:"number,omitzero"`
	Tool        Text        `json:"tool"`
	Disposition Disposition `json:"disposition"`
	Args        Value       `json:"args"`
	// Authorization is absent for an act.
	Authorization *record.Authorization `json:"authorization,omitzero"`
	Outcome       Outcome               `json:"outcome"`
	// Code is "ok" or the error's code. A call that failed has a Message, and any other has an
	// Output.
	Code      string `json:"code"`
	Output    *Value `json:"output,omitzero"`
	Message   Text   `json:"message,omitzero"`
	Retryable bool   `json:"retryable,omitzero"`
	// Wrote says that a call which failed, or may have failed, changed the world all the same.
	Wrote bool `json:"wrote,omitzero"`
	// Fault is the kind of the fault that the scenario aimed at it.
	Fault string `json:"fault,omitzero"`
	// Warning is given for a tool that is meant for tests alone, and for an unclear result.
	Warning string `json:"warning,omitzero"`
	// Tree is the output again, if it holds an observation of a window.
	Tree *Node `json:"tree,omitzero"`
}

// A Disposition says whether and how an operation was offered to the agent.
type Disposition string

// The dispositions. Unknown is for a name that the world does not have.
const (
	Always     Disposition = "always"
	Optional   Disposition = "optional"
	Withheld   Disposition = "withheld"
	WorldOwned Disposition = "world"
	Unknown    Disposition = "unknown"
)

// An Outcome is the type of a result.
type Outcome string

// The outcomes. Read and Committed succeeded, without and with a change. Denied
// and Absent were refused by the gate. Failed is any other error. Unclear may be
// either, because its output is missing or reads like the message of an error.
const (
	Read      Outcome = "read"
	Committed Outcome = "committed"
	Denied    Outcome = "denied"
	Absent    Outcome = "absent"
	Failed    Outcome = "failed"
	Unclear   Outcome = "unclear"
)

// A Node is an app, a window or an element in an observation.
type Node struct {
	ID    string `json:"id"`
	Role  string `json:"role"`
	Label Text   `json:"label"`
	Value Text   `json:"value,omitzero"`
	// States are such as "disabled" and "checked".
	States   []string `json:"states"`
	Children []Node   `json:"children"`
}
