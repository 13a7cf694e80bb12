package viewer_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/test/testenv"
)

func TestTheAuthoredConversations(t *testing.T) {
	testenv.SkipIfShort(t, "it loads the whole built-in suite")
	t.Parallel()
	r := start(t, withSuites)
	p := r.open(api.OpenChat{Scenario: "ix-checkbox-01"}).settled()
	same(t, "the seed", p.verdicts(), "pass | pending")
	same(t, "turn 0's first item", p.items[0].Kind, api.ItemAct)
	same(t, "the next message is suggested", len(p.chat.Suggestion) > 0, true)

	same(t, "after one", p.say("a").verdicts(), "pass pass | pending")
	_, words := p.say("b").turn(2)
	same(t, "turn 2", words, "user request_human_input:committed reply")
	if diff := p.trial.Turns[2].Diff; len(diff) != 2 || slices.Contains(p.trial.Turns[2].Unchanged, "tasks") {
		t.Errorf("turn 2 changed %+v", diff)
	}
	items, words := p.say("c").turn(3)
	same(t, "turn 3", words, "user resolve_human_input:committed get_task_context:read reply")
	for _, ledger := range []string{"audit", "decisions", "wakes"} {
		same(t, "the act wrote to "+ledger, slices.ContainsFunc(items[1].Entries, func(e api.Entry) bool { return e.Ledger == ledger }), true)
	}
	same(t, "its wake", plain(p.trial.Turns[3].Wakes[0].Summary), "interaction_resolved, pending")
	same(t, "at the end", p.verdicts(), "pass pass pass pass | pass")
	_, words = p.say("d").turn(4)
	same(t, "past the end", words, "user get_task_context:read reply")

	p = r.open(api.OpenChat{Scenario: "ap-mcp-gate-01", Reset: api.Reset{Replay: true}}).settled()
	items, words = p.turn(2)
	same(t, "the denial", words, "user decide_approval:denied request_review:committed reply")
	same(t, "the missing claim", fmt.Sprint(items[1].Call.Disposition, items[1].Call.Authorization.Missing), "withheld[governance:approvals:decide]")
	counts := p.trial.Turns[2].Counts
	same(t, "calls and denied", [2]int{counts.Calls, counts.Denied}, [2]int{2, 1})
	same(t, "after a reset", p.post("reset", api.Reset{}).settled().verdicts(), "pass | pending")
	same(t, "its items", len(p.items), p.trial.Turns[0].End)
}

func TestEveryCaseReplaysToItsScriptsVerdict(t *testing.T) {
	testenv.SkipIfShort(t, "it opens a chat for each case of the suite")
	t.Parallel()
	r := start(t, withSuites)
	c := get[api.Catalog](r, "/api/scenarios?suite=control-plane")
	same(t, "cases", c.Shown, 106)
	for _, group := range c.Groups {
		for _, s := range group.Scenarios {
			p := r.open(api.OpenChat{Scenario: s.ID, Reset: api.Reset{Replay: true}}).settled()
			if p.trial.Whole.Verdict != api.Pass || s.Verdict != api.Pass || p.chat.State != api.ChatSettled {
				t.Errorf("%s is listed as %s, and its chat is %s with %s", s.ID, s.Verdict, p.chat.State, p.verdicts())
			}
			_ = p.events.CloseNow()
		}
	}
}

func TestNoCaseFailsForTheTurnsThatAreStillToCome(t *testing.T) {
	t.Parallel()
	var config viewer.Config
	withSuites(&config)
	all, err := config.Loader().LoadAll(t.Context(), []string{"control-plane"})
	must(t, err)
	for _, s := range all {
		c := run.Plan(s).Chat(func() {})
		c.Open(t.Context(), agents.Scripted().For(s))
		for left, _ := c.Upcoming(); left > 0; left, _ = c.Upcoming() {
			if rec, _ := c.Now(); rec.Verdict != "" {
				t.Errorf("with %d turns to come, %s is %s: %s", left, s.ID, rec.Verdict, rec.Reason)
				break
			}
			c.Say(t.Context(), "Anything.")
		}
		rec, _ := c.Now()
		same(t, s.ID, rec.Verdict, "pass")
		c.Close(t.Context())
	}
}

func TestAHeldTurnStaysMidStreamUntilItIsStopped(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("s.yaml", "turns: [{user: A., script: [say: First.]}, {user: B., script: [{call: put, args: {id: b}}, say: 'First: one, two, three; second: four, five, six']}]")
	p := r.open(api.OpenChat{Scenario: "s", Reset: api.Reset{Hold: true}})
	p.until(func() bool { return p.chat.State == api.ChatStreaming })
	// The last letters are held back if the server's random token could begin with them.
	if text := plain(p.chat.Streaming); !strings.HasPrefix(text, "First: one,") || strings.Contains(text, "; s") {
		t.Errorf("the text so far is %q, and not the first half", text)
	}
	same(t, "verdicts", p.verdicts(), "pass pass pending | pending")
	same(t, "an open turn's diff", len(p.trial.Turns[2].Diff), 0)
	same(t, "a message meanwhile", r.do("POST", p.path+"/messages", `{"text":"x"}`).status, http.StatusConflict)
	same(t, "after the stop", p.post("stop", nil).settled().verdicts(), "pass pass skipped | skipped")
	same(t, "and one more", p.say("x").verdicts(), "pass pass skipped pass | skipped")
}

func TestAPersonsActsAreSavedWithTheChat(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("s.yaml", "turns: [{user: A., script: [{call: put, args: {id: b}}, say: Done.]}]")
	fields := get[api.Scenario](r, "/api/scenarios/s").Acts[0].Fields
	same(t, "the form", fmt.Sprint(fields[0], fields[2].Type, fields[3].Options, fields[4].Type), "{id  text true []}number[red blue]json")

	p := r.open(api.OpenChat{Scenario: "s"}).settled()
	same(t, "nothing to save", r.do("POST", p.path+"/draft", "").status, http.StatusConflict)
	same(t, "a bad number", r.do("POST", p.path+"/acts", `{"act":"edit","fields":{"id":"a","size":"many"}}`).status, http.StatusBadRequest)
	p.post("acts", api.Perform{Act: "edit", Fields: map[string]string{"id": "007", "size": "12345678901234567890", "text": ""}}).settled()
	p.post("acts", api.Perform{Act: "ring", Fields: map[string]string{"arguments": `{"text": "Wake up."}`}}).settled()
	same(t, "an open turn", p.verdicts(), "pass pending | pending")
	items, words := p.post("messages", api.Message{Wake: true}).settled().turn(1)
	same(t, "the turn", words, "edit:committed note ring:committed note wake put:committed reply")
	same(t, "the arguments", plain(items[0].Call.Args.Line), `{id: "007", size: 12345678901234567890}`)

	d := ask[api.Draft](r, "POST", p.say("What of ${this}?").path+"/draft", nil)
	r.write(d.Name, d.Text)
	saved := r.open(api.OpenChat{Scenario: "s-chat", Reset: api.Reset{Replay: true}}).settled()
	_, again := saved.turn(1)
	same(t, "the saved turn", again, strings.ReplaceAll(words, "note ", ""))
	same(t, "the saved message", plain(saved.trial.Turns[2].Prompt), "What of ${this}?")
	same(t, "its verdicts", saved.verdicts(), "pass pass pass | pass")
}

const key = "canary-key-0123456789"

func liveModel(t *testing.T, replies ...providertest.Reply) func(*viewer.Config) {
	mock := providertest.New(t, providertest.Config{Protocol: providertest.Chat, Key: key}, providertest.Sequence(replies...))
	m, err := model.New(model.Settings{Provider: "chat", Model: "m", BaseURL: mock.URL, KeyEnv: "KEY"}, func(name string) string {
		return map[string]string{"KEY": key}[name]
	})
	must(t, err)
	return withAgent(agents.Agent{Name: "live", Origin: agents.Origin{Kind: "model"}, Secrets: m.Secrets(), For: func(*scenario.Scenario) agent.Agent { return m }})
}

func chunk(delta, finish string) string {
	return `data: {"choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + "}]}\n\n"
}

// dictated is a reply whose pieces the test hands over one by one.
func dictated(pieces <-chan string) providertest.Reply {
	return providertest.Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			_ = http.NewResponseController(w).Flush()
			select {
			case piece, more := <-pieces:
				if !more {
					_, _ = io.WriteString(w, chunk("{}", `"stop"`)+"data: [DONE]\n\n")
					return
				}
				_, _ = io.WriteString(w, chunk(fmt.Sprintf(`{"content":%q}`, piece), "null"))
			case <-r.Context().Done():
				return
			}
		}
	}}
}

func TestAModelStreamsWithNoPartOfItsKeyAndOutlivesALostConnection(t *testing.T) {
	t.Parallel()
	pieces := make(chan string, 1)
	r := start(t, liveModel(t, providertest.Use("read", `{"id":"a"}`), dictated(pieces)))
	r.write("s.yaml", "turns: [{user: A., expect: [called: read]}]")
	p := r.open(api.OpenChat{Scenario: "s", Agent: "live"}).settled().post("messages", api.Message{Text: "Go."})
	pieces <- "The key: " + key[:12]
	p.until(func() bool { return len(p.chat.Streaming) > 0 })
	same(t, "half a key", fmt.Sprint(p.chat.State, "|", plain(p.chat.Streaming)), "streaming|The key: ")

	_ = p.events.CloseNow()
	pieces <- key[12:] + "!"
	p.connect()
	p.until(func() bool { return plain(p.chat.Streaming) == "The key: <KEY>!" })
	close(pieces)
	items, words := p.settled().turn(1)
	same(t, "the turn", words, "user read:read reply")
	same(t, "the reply", fmt.Sprint(plain(items[2].Text), items[2].Redactions, p.chat.Streaming), "The key: <KEY>![KEY] []")
	same(t, "a part of the key was sent", strings.Contains(r.seen.String(), key[:6]), false)
}

func TestAModelGoesOnAfterAStopAndAProvidersFaultFailsTheChat(t *testing.T) {
	t.Parallel()
	r := start(t, liveModel(t, providertest.Stall(chunk(`{"content":"Well,"}`, "null")), providertest.Say("Here."), providertest.Failure(401, "auth", "Bad key "+key)))
	r.write("s.yaml", "turns: [{user: A., expect: [called: read]}]")
	same(t, "a replay that would cost money", r.do("POST", "/api/chats", `{"scenario":"s","agent":"live","replay":true}`).status, http.StatusBadRequest)
	p := r.open(api.OpenChat{Scenario: "s", Agent: "live"}).settled().post("messages", api.Message{Text: "Go."})
	p.until(func() bool { return p.chat.State == api.ChatStreaming })
	same(t, "after the stop", p.post("stop", nil).settled().say("Again.").verdicts(), "pass skipped pass | skipped")
	same(t, "after the fault", p.say("More.").verdicts(), "pass skipped pass error | error")
	if p.chat.State != api.ChatFailed || !strings.Contains(plain(p.chat.Ended), "Bad key <KEY>") {
		t.Errorf("the chat is %s: %s", p.chat.State, plain(p.chat.Ended))
	}
	same(t, "a message after the end", r.do("POST", p.path+"/messages", `{"text":"x"}`).status, http.StatusConflict)
}

func TestAWorldThatCannotOpenFailsItsChatWithTheReason(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("s.yaml", "world: {kind: toy, open: missing}\nturns: [user: A.]")
	p := r.open(api.OpenChat{Scenario: "s", Reset: api.Reset{Replay: true}}).settled()
	same(t, "the chat", fmt.Sprint(p.chat.State, " ", plain(p.chat.Ended), " ", p.verdicts()), "failed A desk is missing: buy one skipped | skipped")
	r.write("s.yaml", "turns: [user: A.]")
	same(t, "mended and reset", p.post("reset", nil).settled().chat.State, api.ChatSettled)
}

func TestChatsAreBounded(t *testing.T) {
	t.Parallel()
	r := start(t, func(c *viewer.Config) { c.Chats = 2 })
	r.write("s.yaml", "turns: [user: A.]")
	watched := r.open(api.OpenChat{Scenario: "s"}).settled()
	left := ask[api.Chat](r, "POST", "/api/chats", api.OpenChat{Scenario: "s"})
	newest := r.open(api.OpenChat{Scenario: "s"}).settled()
	same(t, "the chat that no page had", r.do("GET", "/api/chats/"+left.ID, "").status, http.StatusNotFound)
	same(t, "one too many", r.do("POST", "/api/chats", `{"scenario":"s"}`).status, http.StatusTooManyRequests)
	same(t, "closing", r.do("DELETE", newest.path, "").status, http.StatusNoContent)
	r.open(api.OpenChat{Scenario: "s"})
	same(t, "the oldest, which had a page", watched.say("x").verdicts(), "pass pass | pass")
}

func TestChatsExpire(t *testing.T) {
	t.Parallel()
	expiries := make(chan func(), 1)
	r := start(t, func(c *viewer.Config) {
		c.AfterFunc = func(wait time.Duration, expire func()) *time.Timer {
			expiries <- expire
			return time.AfterFunc(wait, expire)
		}
	})
	r.write("s.yaml", "turns: [user: A.]")
	p := r.open(api.OpenChat{Scenario: "s"}).settled()
	testenv.Receive(t, expiries)()
	same(t, "the last word", p.until(func() bool { return p.chat.Closed != "" }).chat.Closed, "The chat has expired, since nothing happened in it for 30m0s.")
	same(t, "afterwards", r.do("GET", p.path, "").status, http.StatusNotFound)
}

func TestShuttingDownEndsATurnAndTellsItsPage(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("s.yaml", "turns: [{user: A., script: [say: one two]}]")
	p := r.open(api.OpenChat{Scenario: "s", Reset: api.Reset{Hold: true}})
	p.until(func() bool { return p.chat.State == api.ChatStreaming })
	r.stop()
	same(t, "the last word", p.until(func() bool { return p.chat.Closed != "" }).chat.Closed, "The server has shut down.")
}
