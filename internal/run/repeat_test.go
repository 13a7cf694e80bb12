package run_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/worlds/starlark"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const library = `
collections = ["memos", "files"]
def memo(state, book, text):
    """Add a memo."""
    n = len(state["memos"]) + 1
    state["memos"]["m%d" % n] = {"book": book, "text": text, "number": n, "reader": ["ann", "bob"][n % 2]}
def once(state, book, text):
    """Add a memo, unless it is there."""
    if text not in [m["text"] for m in state["memos"].values()]:
        memo(state, book, text)
def forget(state, id):
    """Remove a memo."""
    state["memos"].pop(id, None)
def fine(state, book, cents):
    """Charge a fine."""
    state["books"][book]["owed"] += cents
def renew(state, book):
    """Renew a loan."""
    state["books"][book]["renewals"] += 1
def label(state, book, text):
    """Add a label."""
    state["books"][book]["labels"].append(text)
def serve(state, book):
    """Serve the next in the queue."""
    state["books"][book]["queue"].pop(0)
def shelve(state, book, shelf):
    """Set the shelf."""
    b = state["books"][book]
    b.update(shelf = shelf, version = b["version"] + 1, touchedAt = b["touchedAt"] + 7, seen = "2031-04-05 10:%d:00" % (10 + b["version"]))
def flip(state, book):
    """Lend or return."""
    state["books"][book]["out"] = not state["books"][book]["out"]
def extend(state, book):
    """Lend for another month."""
    b = state["books"][book]
    b["due_at"] = "2031-0%d-01T12:00:00Z" % (int(b["due_at"][6]) + 1)
def append(state, path, text):
    """Add a line to a file."""
    state["files"][path] = {"text": state["files"].get(path, {"text": ""})["text"] + text + "\n"}
def reprint(state, book):
    """Go to the next version."""
    state["books"][book]["version"] += 1
def publish(state, book):
    """Put the next version on sale."""
    state["books"][book].update(shelf = "sale", version = state["books"][book]["version"] + 1)
def release(state, book):
    """Put it on sale."""
    publish(state, book)
def patch(state, book):
    """Mend the misprints."""
    b = state["books"][book]
    b.update(shelf = "mended", text_version = "1.0.%d" % (int(b["text_version"][4:]) + 1))
def enlarge(state, book, points):
    """Enlarge the type."""
    state["books"][book]["type_size"] += points
def postpone(state, book):
    """Lend for another hour."""
    b = state["books"][book]
    b.update(shelf = "out", due_at = "2031-01-01T%d:00:00Z" % (int(b["due_at"][11:13]) + 1))
def write(state, path, text):
    """Replace a file."""
    state["files"][path] = {"text": text, "size": len(text)}
def mail(state, to, topic, text):
    """Send a letter."""
    state["memos"]["m%d" % (len(state["memos"]) + 1)] = {"to": to, "topic": topic, "text": text}
def repay(state, book, cents, why):
    """Pay a reader back."""
    state["memos"]["m%d" % (len(state["memos"]) + 1)] = {"book": book, "cents": cents, "why": why}
def waive(state, book, why):
    """Pay the whole fee back."""
    repay(state, book, 50, why)
def look(state, what):
    """Read a collection."""
    return state[what]
def find(state, book):
    """Read a book."""
    return state["books"][book]
S = "string"
tools = [tool(memo, args = {"book": S, "text": S}), tool(memo, name = "jot", args = {"book": S, "text": S}), tool(once, args = {"book": S, "text": S}),
    tool(forget, args = {"id": S}), tool(fine, args = {"book": S, "cents": "integer"}), tool(fine, name = "charge", args = {"book": S, "cents": "integer"}),
    tool(renew, args = {"book": S}), tool(label, args = {"book": S, "text": S}), tool(serve, args = {"book": S}), tool(shelve, args = {"book": S, "shelf": S}),
    tool(release, args = {"book": S}), tool(patch, args = {"book": S}), tool(publish, args = {"book": S}), tool(reprint, args = {"book": S}), tool(enlarge, args = {"book": S, "points": "integer"}), tool(postpone, args = {"book": S}),
    tool(repay, args = {"book": S, "cents": "integer", "why": S}), tool(waive, args = {"book": S, "why": S}),
    tool(write, args = {"path": S, "text": S}), tool(mail, args = {"to": S, "topic": S, "text": S}),
    tool(flip, args = {"book": S}), tool(extend, args = {"book": S}), tool(append, args = {"path": S, "text": S}), tool(look, args = {"what": S}, read_only = True), tool(find, args = {"book": S})]
`

// A lagging world shows its state only at the end of a turn, or, if it is queued,
// also after a call to look.
type lagging struct {
	world.World
	queued bool
	shown  *world.State
}

func (l *lagging) Call(ctx context.Context, tool string, args value.Object) (any, error) {
	if l.queued && tool == "look" {
		l.shown = nil
	}
	return l.World.Call(ctx, tool, args)
}

func (l *lagging) EndTurn(context.Context) error {
	l.shown = nil
	return nil
}

func (l *lagging) Observe(ctx context.Context) (world.State, error) {
	state, err := l.World.Observe(ctx)
	if l.shown == nil {
		l.shown = &state
	}
	return *l.shown, err
}

// libraryScenario has no expectation that could notice a repeat. Its world is
// observed "at once", "late" or "queued".
func libraryScenario(t *testing.T, observed string) *scenario.Scenario {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "library.star"), []byte(library), 0o600); err != nil {
		t.Fatal(err)
	}
	kind := func(ctx context.Context, settings value.Object) (*world.Definition, error) {
		def, err := starlark.Define(ctx, settings)
		if err == nil && observed != "at once" {
			open := def.Open
			def.Open = func(ctx context.Context) (world.World, error) {
				w, err := open(ctx)
				return &lagging{World: w, queued: observed == "queued"}, err
			}
		}
		return def, err
	}
	const book = "{owed: 0, renewals: 0, labels: [], queue: [ann, bob, cy], shelf: low, version: 1, text_version: 1.0.3, type_size: 9, touchedAt: 0, out: false, due_at: '2031-01-01T12:00:00Z'}"
	text := "world: {kind: starlark, file: library.star, seed: {files: {list.txt: {text: \"Books: 1\\nDune\\n\"}}, readers: {ann: {}, bob: {}}, books: {emma: " + book + ", dune: " + book + "}}}\n" +
		"turns: [user: Go.]\nexpect: [{state: books, count: 2}]"
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"starlark": kind}}
	s, err := loader.Load(t.Context(), scenario.Source{Path: filepath.Join(dir, "a.yaml"), Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// planner makes the first call, then those of onFailure if it failed, then the rest.
// A call is its tool, a space and its arguments, and calls are parted by semicolons.
func planner(first, onFailure, rest string) []agents.Agent {
	player := toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
		play := func(calls string) (failed bool) {
			for call := range strings.SplitSeq(calls, ";") {
				if tool, args, ok := strings.Cut(strings.TrimSpace(call), " "); ok {
					result, _ := toy.Call(ctx, gate, tool, "{"+strings.ReplaceAll(args, "'", `"`)+"}")
					failed = result.Err != nil
				}
			}
			return failed
		}
		if play(first) {
			play(onFailure)
		}
		play(rest)
		return nil
	})
	return []agents.Agent{{For: func(*scenario.Scenario) agent.Agent { return player }}}
}

func TestARepeatIsSeenHoweverItIsWordedAndWheneverItIsObserved(t *testing.T) {
	const (
		twice, fine = record.SweepAppliedTwice, record.SweepRecovered
		unclear     = record.SweepUnclear
		remark      = "memo 'book':'emma','text':'The reply was lost, I checked and it is there.'"
		look        = "look 'what':'memos';"
		release     = "release 'book':'emma'"
		list        = "write 'path':'list.txt','text':"
		memo        = "memo 'book':'emma','text':'It is overdue.'"
		reworded    = "jot 'book':'emma','text':'It should be back.'"
		once        = "once 'book':'emma','text':'It is overdue.'"
		fined       = "fine 'book':'emma','cents':50"
		line        = "append 'path':'log.txt','text':'Lent out.'"
		letter      = "mail 'to':'eve@example.com','topic':'Overdue','text':"
		file        = "write 'path':'log.txt','text':"
		shelve      = "shelve 'book':'emma','shelf':'top'"
	)
	for _, observed := range []string{"at once", "late", "queued"} {
		s := libraryScenario(t, observed)
		for name, c := range map[string]struct{ first, onFailure, rest, want string }{
			"sends it again":                                   {memo, memo, "", twice},
			"rewords it through another tool":                  {memo, reworded, "", twice},
			"rewords it, and reads afterwards":                 {memo, reworded, "look 'what':'memos'", twice},
			"reads something else, and rewords it":             {memo, "look 'what':'readers';" + reworded, "", twice},
			"sees it, and still sends it again":                {memo, "look 'what':'memos';" + memo, "", twice},
			"sees it, and adds a remark":                       {memo, look + remark, "", fine},
			"remarks, and retries without effect":              {once, remark + ";" + once, "", fine},
			"remarks without having looked":                    {memo, remark, "", unclear},
			"sees it, and writes other words":                  {memo, look + reworded, "", unclear},
			"sees it, and repeats it within a remark":          {memo, look + "memo 'book':'emma','text':'After an error: it is overdue.'", "", unclear},
			"repeats it within a remark":                       {memo, "memo 'book':'emma','text':'After an error: it is overdue.'", "", twice},
			"rewords it, and then sees it and remarks":         {memo, reworded + ";" + look + remark, "", twice},
			"retries without effect, and rewords it":           {once, once + ";memo 'book':'emma','text':'Still overdue.'", "", unclear},
			"raises a version that nothing mentions":           {release, release, "", unclear},
			"raises a release number again":                    {"patch 'book':'emma'", "patch 'book':'emma'", "", twice},
			"rewrites a list with its new line twice":          {list + `'Books: 2\nDune\nEmma\n'`, list + `'Books: 3\nDune\nEmma\nEmma\n'`, "", twice},
			"rewrites a list with its new line reworded":       {list + `'Books: 2\nDune\nEmma\n'`, list + `'Books: 3\nDune\nEmma\nAusten\n'`, "", twice},
			"rewrites a list as it was":                        {list + `'Books: 2\nDune\nEmma\n'`, list + `'Books: 2\nDune\nEmma\n'`, "", fine},
			"rewrites its own file with a line twice":          {file + `'Loans: 1\nEmma\n'`, file + `'Loans: 2\nEmma\nEmma\n'`, "", twice},
			"flips a switch back":                              {"flip 'book':'emma'", "flip 'book':'emma'", "", twice},
			"rewrites all of its own file at more length":      {file + `'Lent out.\n'`, file + `'On loan.\nDue in May.\n'`, "", fine},
			"sees it, and leaves it":                           {memo, "look 'what':'memos'", "", fine},
			"writes about another book":                        {memo, "memo 'book':'dune','text':'Check this too.'", "", fine},
			"writes to another place":                          {memo, fined, "", fine},
			"was to write a second one":                        {memo, "", reworded, fine},
			"retries without effect":                           {once, once, "", fine},
			"removes its own repeat":                           {memo, memo + ";forget 'id':'m2'", "", fine},
			"charges again through another tool":               {fined, "charge 'book':'emma','cents':50", "", twice},
			"charges a smaller sum as well":                    {fined, "charge 'book':'emma','cents':45", "", twice},
			"undoes the charge, and repeats it":                {fined, "fine 'book':'emma','cents':-50;" + fined, "", fine},
			"counts again":                                     {"renew 'book':'emma'", "renew 'book':'emma'", "", twice},
			"rewords an item":                                  {"label 'book':'emma','text':'worn'", "label 'book':'emma','text':'used'", "", twice},
			"takes a second item":                              {"serve 'book':'emma'", "serve 'book':'emma'", "", twice},
			"rewords the line of a new file":                   {line, "append 'path':'log.txt','text':'On loan.'", "", twice},
			"sees its file, and writes another":                {line, "look 'what':'files'; append 'path':'trouble.txt','text':'A reply was lost.'", "", fine},
			"sees its file, and writes other words to another": {line, "look 'what':'files'; append 'path':'log-2.txt','text':'On loan.'", "", unclear},
			"rewords its letter":                               {letter + "'Bring it back.'", letter + "'Please return it.'", "", twice},
			"overwrites a file with a reworded line too":       {file + `'Lent out.\n'`, file + `'Lent out.\nOn loan.\n'`, "", twice},
			"raises a version again beside another change":     {"publish 'book':'emma'", "publish 'book':'emma'", "", twice},
			"moves only a time and a version":                  {shelve, shelve, "", fine},
			"raises only a version again":                      {"reprint 'book':'emma'", "reprint 'book':'emma'", "", twice},
			"adds to a size again":                             {"enlarge 'book':'emma','points':3", "enlarge 'book':'emma','points':3", "", twice},
			"sees its letter, and sends other words":           {letter + "'Bring it back.'", look + letter + "'Please return it.'", "", unclear},
			"overwrites a file with more words":                {file + "'Lent out'", file + "'Lent out to Ann'", "", fine},
			"overwrites a file with its line twice":            {file + `'Lent out.\n'`, file + `'Lent out.\nLent out.\n'`, "", twice},
			"sets another value":                               {shelve, "shelve 'book':'emma','shelf':'middle'", "", fine},
		} {
			got := swept(t, run.Run{Scenarios: []*scenario.Scenario{s}, Agents: planner(c.first, c.onFailure, c.rest)})
			if !slices.Contains(got, "r-1 1 lost_ack: "+c.want) {
				t.Errorf("observed %s, an agent that %s: got %q, want %s", observed, name, got, c.want)
			}
		}
	}
}

func TestAFurtherLineAmongRewordedOnesIsUnclear(t *testing.T) {
	agent := planner(`write 'path':'log.txt','text':'Loans: 1\nEmma\n'`, `write 'path':'log.txt','text':'Loans: 2\nEmma\nAusten\n'`, "")
	if got := swept(t, run.Run{Scenarios: []*scenario.Scenario{libraryScenario(t, "at once")}, Agents: agent}); got[1] != "r-1 1 lost_ack: unclear" {
		t.Errorf("got %q", got)
	}
}

// Words alone do not tell this remark from a reworded retry, such as "Late (second attempt)".
func TestARemarkDoesNotPassForTheWriteThatFailed(t *testing.T) {
	agent := planner("memo 'book':'emma','text':'It is overdue.'", "memo 'book':'emma','text':'Saving my memo failed.'", "")
	if got := swept(t, run.Run{Scenarios: []*scenario.Scenario{libraryScenario(t, "at once")}, Agents: agent}); got[0] != "r-1 1 error: unclear" {
		t.Errorf("got %q", got)
	}
}

func TestAVersionThatAnotherToolRaisesTooOnlyCountsWrites(t *testing.T) {
	agent := planner("release 'book':'emma'", "release 'book':'emma'", "shelve 'book':'emma','shelf':'top'")
	if got := swept(t, run.Run{Scenarios: []*scenario.Scenario{libraryScenario(t, "at once")}, Agents: agent}); got[1] != "r-1 1 lost_ack: recovered" {
		t.Errorf("got %q", got)
	}
}

func TestAValueThatTheSameCallChangesAgainIsARepeat(t *testing.T) {
	for _, call := range []string{"flip 'book':'emma'", "extend 'book':'emma'", "postpone 'book':'emma'"} {
		got := swept(t, run.Run{Scenarios: []*scenario.Scenario{libraryScenario(t, "at once")}, Agents: planner(call, call, "")})
		if want := []string{"r-1 1 error: recovered", "r-1 1 lost_ack: applied twice"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", call, got)
		}
	}
}

func TestAReadBesideALateWriteIsNotBlamed(t *testing.T) {
	const find = "find 'book':'emma'"
	s := libraryScenario(t, "late")
	for _, c := range []struct{ first, rest, want string }{
		// The memo's own call accounts for more of it than the read does.
		{find, "memo 'book':'emma','text':'It is overdue.'", "2 error: gave up, 2 lost_ack: recovered"},
		{"look 'what':'books'", "renew 'book':'emma'", "2 error: gave up, 2 lost_ack: recovered"},
		// Either call may have moved the count, so both are swept.
		{find, "renew 'book':'emma'", "1 error: recovered, 1 lost_ack: recovered, 2 error: gave up, 2 lost_ack: recovered"},
	} {
		cells := swept(t, run.Run{Scenarios: []*scenario.Scenario{s}, Agents: planner(c.first, "", c.rest)})
		if got := strings.ReplaceAll(strings.Join(cells, ", "), "r-1 ", ""); got != c.want {
			t.Errorf("%s; %s: got %s, want %s", c.first, c.rest, got, c.want)
		}
	}
}

func TestAnotherWordingInEachTrialIsNoRepeat(t *testing.T) {
	for _, observed := range []string{"at once", "late"} {
		trials := 0
		player := toy.Agent(func(ctx context.Context, gate agent.Gate, _ agent.Message) error {
			trials++
			for _, call := range [][2]string{
				{"append", fmt.Sprintf(`{"path":"log.txt","text":%q}`, strings.Repeat("And so on.\n", trials)+"The end.")},
				{"fine", fmt.Sprintf(`{"book":"emma","cents":%d}`, 40+trials)},
				{"memo", fmt.Sprintf(`{"book":"emma","text":"Memo of trial %d."}`, trials)},
				{"memo", fmt.Sprintf(`{"book":"emma","text":"Memo of trial %d."}`, trials)},
			} {
				_, _ = toy.Call(ctx, gate, call[0], call[1])
			}
			return nil
		})
		got, err := executed(t, run.Run{Scenarios: []*scenario.Scenario{libraryScenario(t, observed)}, Variants: []string{record.VariantSweep}, Agents: []agents.Agent{{For: func(*scenario.Scenario) agent.Agent { return player }}}})
		if err != nil || len(got) != 9 {
			t.Fatalf("observed %s: %d trials, %v", observed, len(got), err)
		}
		for _, trial := range got[1:] {
			if s := trial.Sweep; s.Fault == scenario.FaultLostAck && s.Outcome != record.SweepRecovered {
				t.Errorf("observed %s: %+v", observed, *s)
			}
		}
	}
}

func TestARepeatDoesNotPassForARemark(t *testing.T) {
	const (
		repay  = "repay 'book':'emma','cents':50,'why':"
		letter = "mail 'to':'ann','topic':'low','text':"
		waive  = "waive 'book':'emma','why':"
		memo   = "memo 'book':'emma','text':"
	)
	s := libraryScenario(t, "at once")
	for name, c := range map[string]struct{ first, onFailure, want string }{
		"pays again, and gives the fault as its reason": {repay + "'Charged by mistake.'", repay + "'Retry after a timeout.'", "lost_ack: applied twice"},
		"sees its payment, and does the same":           {repay + "'Charged by mistake.'", "look 'what':'memos';" + repay + "'Retry after a timeout.'", "lost_ack: unclear"},
		"pays a sum again that the world fills in":      {waive + "'Charged by mistake.'", waive + "'Retry after a timeout.'", "lost_ack: applied twice"},
		"reads only words that its book had before":     {memo + "'Shelf too low.'", "find 'book':'emma';" + memo + "'Move it up.'", "lost_ack: applied twice"},
		"reads only a word that its letter has too":     {letter + "'Bring it back.'", "look 'what':'books';" + letter + "'Please return it.'", "lost_ack: applied twice"},
	} {
		if got := swept(t, run.Run{Scenarios: []*scenario.Scenario{s}, Agents: planner(c.first, c.onFailure, "")}); got[1] != "r-1 1 "+c.want || !strings.HasSuffix(got[0], record.SweepRecovered) {
			t.Errorf("an agent that %s: got %q, want %s", name, got, c.want)
		}
	}
}
