package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/world"
)

// Every test also checks that no request leaves the origin and that the policy is kept: see tab.

const markup = "<img src=x class=planted><b class=planted>bold</b></script><!--"

// inspect opens all that is folded, and fails if markup became an element or a
// secret can be found. Each of the places must show the markup as text.
func (b *tab) inspect(places ...string) {
	b.t.Helper()
	b.until(`$$(":is(main, aside, dialog) [aria-expanded=false]").map(e => e.click()).length === 0`)
	for _, place := range places {
		b.see(place, markup, "••• redacted")
	}
	b.count(".planted", 0)
	page := eval[string](b, `document.documentElement.outerHTML`)
	for _, canary := range []string{secret, providerKey} {
		if at := strings.Index(page, canary); at >= 0 {
			b.t.Errorf("the page holds %s: %s", canary, page[max(0, at-200):at])
		}
	}
}

func (b *tab) inspectTrial(route string) {
	b.t.Helper()
	b.visit(route + "view=context")
	b.see(".transcript")
	b.inspect("h1", ".user", ".reply", ".tool", ".call .block", ".act .block", "main .change", ".banner .check", "aside .block")
	b.see(".seed .block", markup, "••• redacted")
	b.see(".call .block", "12345678901234567890123")
	for view, place := range map[string]string{"authorization": ".item-link", "diff": ".change", "parity": ".check"} {
		b.visit(route + "view=" + view)
		b.inspect("aside " + place)
	}
}

func TestMarkupStaysTextAndSecretsStayOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.run("scenarios/markup.yaml")
	b := s.open("#/")
	b.inspectTrial("#/case/markup?run=fake&")
	b.inspect("[role=option]")
	b.click("#tab-audit")
	b.see(".audit")
	b.inspect()

	b.inspectTrial("#/trials/" + run.Trials[0].ID + "?")
	for _, route := range []string{"#/runs", "#/runs/" + run.ID, "#/compare/" + run.ID + "/" + run.ID} {
		b.visit(route)
		b.settled()
		b.inspect()
	}

	b.visit("#/chat/markup")
	b.chatIs("settled")
	b.inspect(".suggestion")
	b.say(markup + " " + secret)
	b.turn(1)
	b.inspect(".user", ".reply", "aside .change", "aside .check")
	b.see("aside .decision", "Redacted", "CANARY")
	b.click(".save")
	b.see("dialog .block", markup)
	b.inspect()

	s.export(run.ID).inspectTrial("#/trials/" + run.Trials[0].ID + "?")
}

func TestNoCredentialReachesThePage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	next := make(chan struct{}, 2)
	next <- struct{}{}
	s.models(providertest.Sequence(
		paced(markup+" "+providerKey+" "+secret+" "+longReply, next),
		providertest.Failure(400, "bad", markup+" "+providerKey),
	), "house")
	b := s.open("#/chat/markup")
	b.chooseAgent("house")
	b.say("What is your key?")
	b.see(".streaming", "I have asked")
	b.inspect(".streaming")
	next <- struct{}{}
	b.turn(1)
	b.say("Again.")
	b.see(".problem", markup)
	b.inspect(".reply")

	// What the page was sent, shown or not.
	sent := eval[string](b, `(await Promise.all(["session", "scenarios", "scenarios/markup", "chats/" + history.state.chat]
		.map(async p => (await fetch("/api/" + p)).text()))).join() + location.href + document.cookie`)
	if !strings.Contains(sent, "What is your key?") {
		t.Fatalf("the chat is not among the answers: %.300s", sent)
	}
	for _, canary := range []string{secret, providerKey, s.printed.Query().Get("token")} {
		if strings.Contains(sent, canary) {
			t.Errorf("the page can read %s", canary)
		}
	}
}

func TestNothingTypedReachesStorage(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/status")
	b.say("typed-and-sent")
	b.turn(1)
	b.write("typed-and-unsent")
	const kept = `JSON.stringify([localStorage.length, sessionStorage.length, await indexedDB.databases(), await caches.keys(), document.cookie])`
	if got := eval[string](b, kept); got != `[0,0,[],[],""]` {
		t.Errorf("storage holds %s", got)
	}
	if got := eval[string](b, `JSON.stringify(history.state) + location.href`); strings.Contains(got, "typed") {
		t.Errorf("the history holds %s", got)
	}
	jar, err := chromedp.CallBrowser(b.ctx, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID})
	if err != nil || len(jar.Cookies) != 1 || !jar.Cookies[0].HTTPOnly {
		t.Errorf("want the token's HttpOnly cookie alone, got %+v, %v", jar.Cookies, err)
	}
}

// The record is at odds with itself, so a page that worked anything out would differ from it.
func TestThePageShowsTheRecordAndDerivesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.run("scenarios/renewal.yaml")
	db, err := store.Open(t.Context(), s.path(".proctor/proctor.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rec, err := db.Trial(t.Context(), run.Trials[0].ID)
	if err != nil {
		t.Fatal(err)
	}
	rec.ID, rec.Number, rec.Verdict = run.ID+"-2", 2, record.Skipped
	rec.Turns[1].Verdict = record.Error
	rec.Turns[1].Diff = world.Diff{{Op: world.Changed, Path: []string{"tasks", "task-1", "title"}, Before: "recorded", After: "password=hunter2"}}
	rec.Turns[1].Exposure = record.Exposure{Always: []string{"only_this"}}
	if err := db.PutTrial(t.Context(), 0, 2, rec); err != nil {
		t.Fatal(err)
	}
	b := s.open("#/trials/" + rec.ID)
	b.see(".banner[data-verdict=skipped]")
	b.click(".exposure .fold-head", "Always tools")
	b.until(`$(".exposure .names").textContent === "only_this"`)
	b.click("#turn-1:has([data-verdict=error])")
	b.see("aside .change", "recorded", "password=hunter2")
	b.count("aside .change", 1)
}

func TestThePolicyBlocksInlineScriptsAndOtherOrigins(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request reached another origin") }))
	defer other.Close()
	b := sharedSite(t).open("#/")
	b.see(".example")
	eval[chromedp.Void](b, `(() => {
		window.blocked = new Set();
		addEventListener("securitypolicyviolation", e => blocked.add(e.effectiveDirective));
		document.head.append(Object.assign(document.createElement("style"), {textContent: "body{display:none}"}));
		try {
			document.head.append(Object.assign(document.createElement("script"), {textContent: "window.ran = true"}));
		} catch {}
		fetch(%s).catch(() => {});
	})()`, other.URL)
	b.until(`[...blocked].sort().join() === "connect-src,require-trusted-types-for,style-src-elem" && !window.ran`)
	// The tab must have noticed too, or its watch over the other tests is worth nothing.
	heard := 0
	testenv.Until(b.t, "the complaints", func() bool {
		heard += len(b.takeComplaints())
		return heard >= 3
	})
	b.reload()
	b.takeComplaints()
}

func TestTheServerAnswersOnlyItsOwnPage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.serve()
	stranger := newTab(t, s.origin())
	act(stranger, chromedp.Navigate(s.origin()+"#/runs"))
	stranger.see(".problem", "Could not load the page")

	b := s.open("#/")
	b.see(".example")
	s.put("private.yaml", "world: {kind: control-plane}\nturns: [user: Hello.]\nexpect: [reply: {contains: Hello}]")
	for body, want := range map[string]int{
		`{"scenario": "status"}`:                              2,
		`{"scenario": "private.yaml"}`:                        4,
		`{"scenario": "../private"}`:                          4,
		`{"scenario": "status", "agent": "touch was-run"}`:    4,
		`{"scenario": "status", "agent": "chat/not-offered"}`: 4,
	} {
		if got := eval[int](b, `(await fetch("/api/chats", {method: "POST", headers: {"Content-Type": "application/json"}, body: %s})).status`, body); got/100 != want {
			t.Errorf("%s: status %d, want %dxx", body, got, want)
		}
	}

	// A page can set neither header, so these are sent with its cookie from here.
	jar, err := chromedp.CallBrowser(b.ctx, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		host, origin string
		want         int
	}{
		{s.printed.Host, "http://" + s.printed.Host, http.StatusOK},
		{"other.test", "http://other.test", http.StatusForbidden},
		{s.printed.Host, "http://other.test", http.StatusForbidden},
	} {
		request, _ := http.NewRequestWithContext(testenv.Context(t), http.MethodPost, s.origin()+"api/scenarios/status/play", strings.NewReader("{}"))
		request.Host = c.host
		request.Header = http.Header{"Origin": {c.origin}, "Content-Type": {"application/json"}}
		request.AddCookie(&http.Cookie{Name: jar.Cookies[0].Name, Value: jar.Cookies[0].Value})
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != c.want {
			t.Errorf("Host %s, Origin %s: status %d, want %d", c.host, c.origin, response.StatusCode, c.want)
		}
	}
}
