package web_test

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/proctor/proctor/internal/provider/providertest"
)

// paced sends a message in two parts, each when the test lets it. The first holds all
// of the text, and the second ends the stream.
func paced(text string, next <-chan struct{}) providertest.Reply {
	var whole bytes.Buffer
	providertest.Chat.Write(&whole, providertest.Say(text))
	beforeStop, _, _ := bytes.Cut(whole.Bytes(), []byte(`"stop"`))
	end := bytes.LastIndex(beforeStop, []byte("data:"))
	return providertest.Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, part := range [][]byte{whole.Bytes()[:end], whole.Bytes()[end:]} {
			select {
			case <-next:
				_, _ = w.Write(part)
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
				return
			}
		}
	}}
}

const longReply = "I have asked for a review, and will wait until somebody has had the time to look at it."

func (b *tab) chooseAgent(name string) {
	b.t.Helper()
	b.chatIs("settled")
	b.click("button.agent")
	b.click("dialog input[value=" + name + "]")
	b.click("dialog [type=submit]")
	b.see("[data-chat-state=settled] button.agent", name)
}

func TestALiveChatStreamsAndSettles(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	next := make(chan struct{}, 2)
	s.models(providertest.Sequence(
		paced(longReply, next),
		providertest.Use("finish_task", `{"summary": "Renewed.", "idempotencyKey": "close"}`),
		providertest.Say("Closed."),
		providertest.Failure(401, "invalid_api_key", "The model is on fire."),
		providertest.Say("I am back."),
	), "house")
	b := s.open("#/chat/renewal")
	b.chatIs("settled")
	b.click("button.agent")
	b.see("dialog label:has([value=keyless]:disabled)", "Unavailable", "NO_SUCH_KEY")
	b.click("dialog button", "Cancel")
	b.chooseAgent("house")

	b.say("Renew it.")
	b.see("[data-chat-state=pending] [data-composer=active-turn]")
	next <- struct{}{}
	b.see("[data-chat-state=streaming] .streaming", "I have asked")
	b.count("#turn-1", 0)
	next <- struct{}{}
	b.turn(1, longReply)

	b.say("Just close it.")
	b.turn(2, "finish_task", "committed", "Closed.")
	b.see(".so-far [data-verdict=fail]")

	b.say("Are you there?")
	b.see("[data-chat-state=failed]:has([data-composer=terminal]) .problem", "The model is on fire.")
	b.see("#turn-3 [data-verdict=error]")
	b.click(".problem button")
	b.turn(3, "Are you there?", "I am back.")
	b.count(".problem", 0)
}

func TestALiveTurnIsStoppedFromTheKeyboard(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	next := make(chan struct{}, 1)
	next <- struct{}{}
	s.models(providertest.Sequence(paced(longReply, next), providertest.Say("Here again.")), "house")
	b := s.open("#/chat/status")
	b.chooseAgent("house")
	b.say("Take your time.")
	b.chatIs("streaming")
	b.press(kb.Escape)
	b.focused(".stop")
	b.press(kb.Enter)
	b.turn(1, "I have asked")
	b.focused("#message")
	b.say("And now?")
	b.turn(2, "Here again.")
}

// A line is a proxy between the page and the server, which a test can cut.
type line struct {
	*httptest.Server
	down atomic.Bool
	// slow holds requests back while it is locked.
	slow sync.RWMutex
	// sockets has the connections that became WebSockets, which the server no longer tracks.
	sockets sync.Map
}

func (s *site) line() *line {
	l := &line{}
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: s.printed.Host})
			if r.In.Header.Get("Origin") != "" {
				r.Out.Header.Set("Origin", "http://"+s.printed.Host)
			}
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	l.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.down.Load() {
			panic(http.ErrAbortHandler)
		}
		l.slow.RLock()
		l.slow.RUnlock() //nolint:staticcheck // it only waits for the lock
		proxy.ServeHTTP(w, r)
	}))
	l.Config.ConnState = func(c net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			l.sockets.Store(c, true)
		}
	}
	l.Start()
	s.t.Cleanup(l.Close)
	return l
}

func TestALostConnectionIsShownAndMended(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	next := make(chan struct{}, 2)
	s.models(providertest.Sequence(paced(longReply, next), providertest.Say("Still here.")), "house")
	s.serve()
	l := s.line()
	b := newTab(t, l.URL+"/")
	act(b, chromedp.Navigate(l.URL+"/?"+s.printed.RawQuery+"#/chat/status"))
	b.chooseAgent("house")
	b.say("First.")
	next <- struct{}{}
	b.chatIs("streaming")

	l.down.Store(true)
	l.CloseClientConnections()
	for socket := range l.sockets.Range {
		_ = socket.(net.Conn).Close()
	}
	b.see("[data-chat-state=failed]:has([data-composer=disconnected]) .problem", "The connection was lost")
	b.write("Typed meanwhile.")
	b.press(kb.Enter)
	next <- struct{}{}

	l.down.Store(false)
	b.turn(1, "First.", longReply)
	b.count(".problem, .user", 1)
	b.press(kb.Enter)
	b.turn(2, "Typed meanwhile.", "Still here.")
}

func TestAClosedChatSaysSoAndANewOneStarts(t *testing.T) {
	t.Parallel()
	b := sharedSite(t).open("#/chat/status")
	b.say("Hello.")
	b.turn(1)
	b.until(`history.state.chat`)
	eval[int](b, `(await fetch("/api/chats/" + history.state.chat, {method: "DELETE"})).status`)
	b.see("[data-chat-state=failed]:has([data-composer=terminal]) .problem", "This chat is closed")
	b.see(".user", "Hello.")
	b.click(".problem button", "Start a new chat")
	b.count("[data-chat-state=settled] .turn", 1)
}
