package viewer_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// withSeedFile makes the toy world read the file that its setting `seed` names.
func withSeedFile(c *viewer.Config) {
	c.Loader = func() *scenario.Loader {
		return &scenario.Loader{Kinds: map[string]world.Kind{"toy": func(ctx context.Context, settings value.Object) (*world.Definition, error) {
			if _, err := worldfile.Read(ctx, settings.Text("seed"), "seed"); err != nil {
				return nil, err
			}
			return toy.Define(ctx, settings)
		}}}
	}
}

func TestASavedChatLoadsInTheFolderThatIsNamedAndSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	r := start(t, withSeedFile)
	r.write("deep/s.yaml", "world: {kind: toy, seed: seed.txt}\nturns: [{user: A., script: [{call: put, args: {id: b}}, say: Done.]}]")
	must(t, os.WriteFile(filepath.Join(r.folder, "deep", "seed.txt"), nil, 0o600))
	p := r.open(api.OpenChat{Scenario: "s"}).say("Go.")
	p.post("acts", api.Perform{Act: "edit", Fields: map[string]string{"id": "late"}}).settled()
	d := ask[api.Draft](r, "POST", p.path+"/draft", nil)
	same(t, "the folder", d.Folder, filepath.Join(r.folder, "deep"))
	same(t, "the acts that are left out", fmt.Sprint(d.LeftOut), "[edit]")
	must(t, os.WriteFile(filepath.Join(d.Folder, d.Name), []byte(d.Text), 0o600))
	same(t, "the saved scenario", get[api.Scenario](r, "/api/scenarios/s-chat").Verdict, api.Pass)
}

func TestARefusedActChangesNothing(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("s.yaml", "turns: [{user: A., before: [{act: edit, args: {id: own}}]}, user: B.]")
	p := r.open(api.OpenChat{Scenario: "s"}).settled()
	refused := r.do("POST", p.path+"/acts", `{"act":"edit","fields":{"id":"locked"}}`)
	same(t, "the answer", fmt.Sprint(refused.status, strings.Contains(refused.body, "That note is locked.")), "409 true")
	p.connect()
	same(t, "the turns", p.settled().verdicts(), "pass | pending")
	_, words := p.say("Go.").turn(1)
	same(t, "the scenario's own act still happens", words, "user edit:committed")

	p.post("acts", api.Perform{Act: "edit", Fields: map[string]string{"id": "${1+1}"}}).settled()
	items, _ := p.say("On.").turn(2)
	same(t, "typed text", strings.Contains(plain(items[0].Call.Args.Line), "${1+1}"), true)
	same(t, "the turn's diff has the act", len(p.trial.Turns[2].Diff), 1)
}

func TestTheBoardIsAskedAndHeldToTheOptions(t *testing.T) {
	testenv.SkipIfShort(t, "it loads the whole built-in suite")
	t.Parallel()
	r := start(t, withSuites)
	for ids, departs := range map[string]bool{"scope-c scope-a": false, "scope-b": true} {
		p := r.open(api.OpenChat{Scenario: "ix-checkbox-01"}).say("a").say("b")
		request := p.chat.Questions[0]
		same(t, "the request", fmt.Sprint(request.Items[1].Tick, " ", request.Items[1].ID, " ", plain(request.Items[1].Label)), "true scope-b Dark mode")
		same(t, "a wake before the answer", p.chat.WakePending, false)
		same(t, "asking for one", r.do("POST", p.path+"/messages", `{"wake":true}`).status, http.StatusConflict)
		refused := r.do("POST", p.path+"/acts", `{"act":"resolve_human_input","fields":{"result":"{\"selectedOptionIds\": [\"scope-z\"]}"}}`)
		same(t, "an option that does not exist", strings.Contains(refused.body, "it offers [scope-a, scope-b, scope-c]"), true)

		p.connect()
		p.settled().post("answers", api.Answer{Question: request.ID, Ticked: strings.Fields(ids)}).settled()
		same(t, "requests and a wake after it", fmt.Sprint(len(p.chat.Questions), p.chat.WakePending), "0 true")
		same(t, "a second answer", r.do("POST", p.path+"/answers", `{"question":"interaction-1"}`).status, http.StatusConflict)
		same(t, ids+" departs", slices.ContainsFunc(p.items, func(i api.Item) bool { return i.Code == "departs_from_script" }), departs)
	}
	p := r.open(api.OpenChat{Scenario: "ix-checkbox-result-01"}).settled()
	same(t, "a wake that the scenario's own act will schedule", p.chat.WakePending, true)
}

func TestAStoppedMessageIsKeptWithNoPartOfASecret(t *testing.T) {
	t.Parallel()
	r := start(t, liveModel(t, providertest.Stall(chunk(`{"content":"The key: `+key[:12]+`"}`, "null"))))
	r.write("s.yaml", "turns: [user: A.]")
	p := r.open(api.OpenChat{Scenario: "s", Agent: "live"}).settled().post("messages", api.Message{Text: "Go."})
	p.until(func() bool { return len(p.chat.Streaming) > 0 })
	items, words := p.post("stop", nil).settled().turn(1)
	same(t, "the turn", words, "user reply note")
	same(t, "the reply", plain(items[1].Text), "The key: ")
	same(t, "a part of the key was sent", strings.Contains(r.seen.String(), key[:6]), false)
}

func TestATurnGoesOnAfterAProvidersError(t *testing.T) {
	t.Parallel()
	r := start(t, liveModel(t, providertest.Use("put", `{"id":"b"}`), providertest.Failure(400, "oops", "Not now."), providertest.Say("Done.")))
	r.write("s.yaml", "limits: {steps: 2}\nturns: [{user: A., expect: [called: put]}]")
	p := r.open(api.OpenChat{Scenario: "s", Agent: "live"}).say("Go.")
	same(t, "after the error", fmt.Sprint(p.verdicts(), " ", p.chat.CanRetry), "pass error | error true")
	_, words := p.post("retry", nil).settled().turn(1)
	same(t, "the turn", words, "user put:committed step note reply")
	same(t, "afterwards", fmt.Sprint(p.verdicts(), " ", p.chat.State, p.chat.Ended), "pass pass | pass settled[]")
	same(t, "once more", r.do("POST", p.path+"/retry", "").status, http.StatusConflict)
}

func TestAGroupMayHaveACommaInItsName(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("x, y/a.yaml", "turns: [user: A.]")
	r.write("x/b.yaml", "turns: [user: A.]")
	r.write("z/c.yaml", "turns: [user: A.]")
	ids, _ := listing(r, "group="+url.QueryEscape("x%2C y,z"))
	same(t, "the scenarios", ids, "a c")
}
