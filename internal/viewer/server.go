// Package viewer is the web server behind `proctor view`. It serves the page and the API that
// package api describes. The page can choose only among the scenarios and agents that the server
// was started with.
package viewer

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/loopback"
	"github.com/proctor/proctor/internal/trial"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/internal/viewer/chat"
	"github.com/proctor/proctor/internal/viewer/view"
	"github.com/proctor/proctor/world"
)

// A Config is what a server serves.
type Config struct {
	// Page holds dist/index.html, dist/app.js and dist/app.css.
	Page fs.FS
	// Loader returns a new loader. The page lists the loader's built-in suites, and the scenarios
	// in those files and folders of Local that exist.
	Loader func() *scenario.Loader
	Local  []string
	// FullLoader is needed if Loader leaves a world's tools unknown to avoid starting its server.
	// Such a scenario is loaded again with FullLoader when it is played.
	FullLoader func() *scenario.Loader
	// Instant names the kinds of world that open at once and start no process. Their scripts are
	// played as soon as they are listed. Other scripts are played only when the user asks.
	Instant []string
	// Agents are the agents that a chat can use. The page selects the first by default.
	Agents []Agent
	Grader trial.Grader
	// Secrets are redacted from all that is shown, as are those of the Agents.
	Secrets []world.Secret
	// Store opens the store, or returns nil while there is none. The server calls it for each
	// request, and closes the store. StoreFlags name the store in the commands that the page shows.
	Store      func(context.Context) (*store.Store, error)
	StoreFlags []string
	// Chats is the most chats that may be open. Zero selects the default.
	Chats int
	// AfterFunc starts the timer that closes an unused chat. Nil selects [time.AfterFunc].
	AfterFunc func(time.Duration, func()) *time.Timer
}

const defaultChats = 16

// An Agent is an agent that a chat can use. If it cannot be used, Unavailable gives the reason.
type Agent struct {
	agents.Agent
	Unavailable string
}

// A Server listens on loopback.
type Server struct {
	config   Config
	listener net.Listener
	token    string
	redactor *redact.Redactor
	catalog  *catalog
	chats    *chat.Pool
	runs     *runs
	// worldSlots limits how many worlds are open at once for plays, audits and drafts.
	worldSlots chan struct{}
}

// Listen binds an address, which must be on loopback. Serve must follow.
func Listen(address string, config Config) (*Server, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%q is not HOST:PORT, as 127.0.0.1:7878 is", address)
	}
	// No name is looked up, since it could stand for any address.
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !loopback.Is(host) {
		return nil, fmt.Errorf("%s is not a loopback address, and the page is served on no other; to see it from another machine, forward the port with ssh -L", host)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, token: rand.Text(), runs: newRuns(config), worldSlots: make(chan struct{}, 2)}
	config.Secrets = append(slices.Clip(config.Secrets), world.Secret{Name: "view_token", Value: s.token})
	for _, a := range config.Agents {
		config.Secrets = append(config.Secrets, a.Secrets...)
	}
	s.config, s.redactor = config, redact.New(config.Secrets...)
	s.catalog = newCatalog(&s.config, s.redactor)
	if config.AfterFunc == nil {
		config.AfterFunc = time.AfterFunc
	}
	s.chats = chat.NewPool(cmp.Or(config.Chats, defaultChats), config.AfterFunc)
	return s, nil
}

// URL returns the address that opens the page, with the token in it.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/?token=" + s.token }

// closeTime is how long requests have to end once the server is told to.
const closeTime = 10 * time.Second

// Serve answers until ctx ends, and returns once every chat's agent and world has ended.
func (s *Server) Serve(ctx context.Context) error {
	requests, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	server := &http.Server{
		Handler: s.guard(s.routes()), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return requests },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	// The chats are closed first, so that their pages still receive the reason.
	s.chats.Close()
	cancel()
	waiting, stop := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
	defer stop()
	// Once every slot has been taken here, the worlds that used them have closed.
	for range cap(s.worldSlots) {
		select {
		case s.worldSlots <- struct{}{}:
		case <-waiting.Done():
		}
	}
	// A browser keeps connections open that have sent nothing, which Shutdown
	// would wait for.
	last, stop := context.WithTimeout(waiting, 250*time.Millisecond)
	defer stop()
	if server.Shutdown(last) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, name := range map[string]string{"/{$}": "index.html", "/app.js": "app.js", "/app.css": "app.css"} {
		mux.HandleFunc("GET "+pattern, s.asset(name))
	}
	for pattern, h := range map[string]handler{
		"GET /api/session":                    s.session,
		"GET /api/scenarios":                  s.listScenarios,
		"GET /api/scenarios/{id}":             s.getScenario,
		"POST /api/scenarios/{id}/play":       s.playScenario,
		"POST /api/scenarios/{id}/audit":      s.auditScenario,
		"POST /api/chats":                     s.openChat,
		"GET /api/chats/{id}":                 s.withChat(getChat),
		"DELETE /api/chats/{id}":              s.withChat(closeChat),
		"POST /api/chats/{id}/messages":       s.withChat(sendMessage),
		"POST /api/chats/{id}/acts":           s.withChat(performAct),
		"POST /api/chats/{id}/answers":        s.withChat(answerQuestion),
		"POST /api/chats/{id}/stop":           s.withChat(stopTurn),
		"POST /api/chats/{id}/retry":          s.withChat(retryTurn),
		"POST /api/chats/{id}/reset":          s.withChat(s.resetChat),
		"POST /api/chats/{id}/draft":          s.withChat(s.draftChat),
		"GET /api/runs":                       s.runs.reading(api.Runs{Paging: api.Paging{Pages: 1}}, s.runs.list),
		"GET /api/runs/{id}":                  s.runs.reading(nil, s.runs.summary),
		"GET /api/runs/{id}/grid":             s.runs.reading(nil, s.runs.grid),
		"GET /api/runs/{id}/compare/{other}":  s.runs.reading(nil, s.runs.compare),
		"GET /api/trials/{id}":                s.runs.reading(nil, s.runs.trial),
		"GET /api/trials/{id}/items":          s.runs.reading(nil, s.runs.items),
		"GET /api/trials/{id}/beside/{other}": s.runs.reading(nil, parting),
		"GET /api/history/{id}":               s.runs.reading(api.History{}, s.runs.history),
		"/": func(r *http.Request) (any, error) {
			return nil, refuse(api.NotFound, "There is no route %s %s.", r.Method, r.URL.Path)
		},
	} {
		mux.HandleFunc(pattern, s.answer(h))
	}
	mux.HandleFunc("GET /api/chats/{id}/events", s.streamChat)
	return mux
}

// assetTypes is fixed here because the system's table of MIME types may say that a script is plain
// text, as happens on Windows.
var assetTypes = map[string]string{"index.html": "text/html", "app.js": "text/javascript", "app.css": "text/css"}

func (s *Server) asset(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		content, err := fs.ReadFile(s.config.Page, "dist/"+name)
		if err != nil {
			s.fail(w, err)
			return
		}
		w.Header().Set("Content-Type", assetTypes[name]+"; charset=utf-8")
		_, _ = w.Write(content) // a page that has left needs no answer
	}
}

func (s *Server) session(*http.Request) (any, error) {
	var session api.Session
	for _, a := range s.config.Agents {
		session.Agents = append(session.Agents, api.Agent{
			Name: s.redactor.Text(a.Name), Kind: api.AgentKind(a.Origin.Kind), Unavailable: s.redactor.Text(a.Unavailable),
		})
	}
	return session, nil
}

// text redacts raw and converts it for the page. It is for text that does not come from a record.
func text(r *redact.Redactor, raw string) api.Text { return view.Text(r.Value(raw).(string)) }
