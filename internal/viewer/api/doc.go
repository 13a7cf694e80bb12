// Package api defines the requests and responses between `proctor view` and its page. The page
// computes nothing itself, so each type is ready to show. `go generate` writes web/src/api.gen.ts
// from this package.
//
// # Routes
//
// Bodies are JSON, and each POST carries Content-Type: application/json. An id in
// a path is escaped as by encodeURIComponent. Pages count from 0. A list is never
// null. Any status but 2xx has a Failure.
//
//	GET    /api/session                        Session
//	GET    /api/scenarios?q=&KEY=A,B           Catalog; KEY is that of a Facet, and a value writes , as %2C and % as %25
//	GET    /api/scenarios/ID                   Scenario
//	POST   /api/scenarios/ID/play              Played: the script, in a fresh world
//	POST   /api/scenarios/ID/audit             Audit
//
//	POST   /api/chats               OpenChat   Chat, which is still seeding
//	GET    /api/chats/ID                       Update, from item 0
//	GET    /api/chats/ID/events                a WebSocket, whose messages are each an Update
//	POST   /api/chats/ID/messages   Message    Chat
//	POST   /api/chats/ID/acts       Perform    Chat
//	POST   /api/chats/ID/answers    Answer     Chat
//	POST   /api/chats/ID/stop                  Chat
//	POST   /api/chats/ID/retry                 Chat
//	POST   /api/chats/ID/reset      Reset      Chat: the same id and stream, a fresh world
//	POST   /api/chats/ID/draft                 Draft
//	DELETE /api/chats/ID                       204
//
//	GET    /api/runs?page=N                    Runs, the newest first
//	GET    /api/runs/ID                        Run; ID may be "last"
//	GET    /api/runs/ID/grid?page=N&show=SHOW  Grid
//	GET    /api/runs/ID/compare/ID?page=N      Comparison; &before=AGENT&after=AGENT choose agents
//	GET    /api/trials/ID                      Trial
//	GET    /api/trials/ID/items?page=N         Items
//	GET    /api/trials/ID/beside/ID            Parting
//	GET    /api/history/SCENARIO?label=K=V     History
//
// The catalog and the runs are cheap to ask for again: poll them to see a changed
// file or a run that goes on.
//
// # A chat's stream
//
// It is a WebSocket because a browser allows all its tabs together only six other connections to one
// server. The first message on each connection
// has the complete state, so a page recovers from a lost connection by connecting again. The turn
// continues in the meantime. Updates may be merged, so a page may not see every state. It should
// show the stream's Chat, and treat the answer to a POST only as an acknowledgement. A POST has
// raised Chat.version by the time that it is answered. A chat that ends sends a last Update with
// Chat.closed, and after that its routes give 404.
//
// # The token
//
// The printed URL is /?token=TOKEN#/ROUTE. The server answers it with an HttpOnly
// cookie and a redirect to /, so the page never sees the token. Without the
// cookie the page loads and the API gives 401. The policy allows scripts, styles
// and requests from the page's own origin, images from there and from data:, and
// nothing inline; setting element.style from a script is not inline.
//
// # The exported file
//
// `proctor export --format html` takes dist/index.html and puts the text of
// app.css and app.js in place of the <link rel="stylesheet"> and the <script src>
// that name them. The script then stands last in the body, after one element for
// each answer:
//
//	<script type="application/json" data-path="/api/runs/7f3k2m9q">{...}</script>
//
// A page that finds data-path="/api/session" must read these and send no request.
// The paths are spelled exactly as above, with every parameter, in that order.
// The file has the session, the runs (of which there is one), that run, its grid
// for each Show, and its trials with their items. A path that it lacks is
// not_found: a very large run leaves out the records of some passing trials.
package api

//go:generate go test -run TestTypeScript -update
