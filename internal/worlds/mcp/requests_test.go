package mcp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// sent returns a line for each request of a trial, with the number of its call.
func sent(rec *record.Trial) (lines []string) {
	for _, e := range rec.Events {
		for _, r := range e.Requests {
			lines = append(lines, fmt.Sprint(e.Call, " ", r))
		}
	}
	return lines
}

func sameLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if a, b := strings.Join(got, "\n"), strings.Join(want, "\n"); a != b {
		t.Errorf("got\n%s\nwant\n%s", a, b)
	}
}

func posting(path, body string) string {
	return fetching("POST", "${services.bank.url}"+path, body)
}

func TestRequestsAreRecordedUnderTheirCall(t *testing.T) {
	rec := play(t, withBank+`    relay: {command: [PUPPET, bank, "${port}"], env: {NEXT: "${services.bank.url}/link"}}
  setup: [command: [PUPPET, fetch, POST, "${services.bank.url}/entries/", seeded]]`+script(
		sh(posting("/entries/?a=1", `{"cents": 5.0}`)), sh("true"), sh(fetching("GET", "${services.relay.url}/next", "")),
		sh(posting("/echo", strings.Repeat("x", 17<<10))),
	))
	sameLines(t, sent(rec), "1 bank: POST /entries/?a=1 -> 200", "3 relay: GET /next -> 200", "3 bank: GET /link -> 200", "4 bank: POST /echo -> 200")
	calls := record.Calls(rec.Events)
	same(t, []any{calls[0].Requests[0].Body, calls[0].Requests[0].Reply}, `[{"cents":5.0},{"entries":2}]`)
	same(t, calls[2].Requests[1].Reply, `"${services.bank.url}/a ${services.bank.url}/b"`)
	same(t, []any{calls[3].Requests[0].Body, calls[3].Requests[0].Reply}, `["[more than 16 KiB]","[more than 16 KiB]"]`)
}

func TestARequestOutsideAnyCallIsADrift(t *testing.T) {
	// The observer's command stands in for a worker that sends a request once the turn is over.
	rec := play(t, strings.Replace(withBank, "observe: {", `observe: {late: {at: turn_end, command: [sh, -c, 'test ! -e go || "$0" "$1" fetch GET "$(cat go)"', PUPPET]}, `, 1)+
		script(sh("echo ${services.bank.url}/health > go")))
	sameLines(t, sent(rec), "0 bank: GET /health -> 200")
}

func TestNoCredentialOfARequestIsStored(t *testing.T) {
	// The tool makes the credentials up, so that nothing but the requests can show what they are.
	made := func(n int) string { return fmt.Sprintf("$(echo Zq%dLm8Xw4Rt7Vb2N | tr Z K)", n) }
	line := "SENT=" + made(1) + " " + posting("/echo?apikey='"+made(2)+"'", `{"password": "'`+made(3)+`'"}`)
	rec := play(t, withBank+script(sh(line)))
	if text := stored(rec); len(sent(rec)) != 1 || strings.Contains(text, "Kq1") || strings.Contains(text, "Kq2") || strings.Contains(text, "Kq3") {
		t.Errorf("the record is %s", text)
	}
}

func TestFaultsStrikeRequests(t *testing.T) {
	testenv.SkipIfShort(t, "it starts forty programs, and waits out a fault")
	t.Parallel()
	steps := script(sh(posting("/entries/a", "a")), sh(posting("/entries/b", "b")), sh(posting("/entries/c?x", "c")), sh(posting("/echo", "d")))
	for fault, want := range map[string]struct {
		ends    string
		entries int
	}{
		"kind: lost_ack, request: POST /entries/b":           {"200,no answer,200,200", 3},
		"kind: error, request: POST /entries/*, call: 2":     {"200,503,200,200", 2},
		"kind: rate_limit, request: /entries/*, times: 2":    {"429,429,200,200", 1},
		"kind: timeout, request: '* /*/c'":                   {"200,200,504,200", 2},
		"kind: error, times: always":                         {"503,503,503,503", 0},
		"kind: error, request: GET /entries*, times: always": {"200,200,200,200", 3},
	} {
		rec := play(t, withBank+steps+fmt.Sprintf("limits: {time: 20s}\nfaults: [{service: bank, %s}]\nexpect: [{state: entries, count: %d}]", fault, want.entries))
		ends(t, rec, record.Pass)
		var got []string
		for _, output := range outputs(rec) {
			if strings.Contains(output, "no answer") {
				got = append(got, "no answer")
			} else {
				got = append(got, output[:3])
			}
		}
		sameLines(t, []string{strings.Join(got, ",")}, want.ends)
		unused := strings.Contains(stored(rec), "The fault error at request 1 of GET /entries* never struck; the service bank got 0 such requests.")
		if unused != strings.Contains(fault, "GET") {
			t.Errorf("%s: the note on an unused fault is there: %v", fault, unused)
		}
	}
}

func TestACallWhoseRequestLostItsReplyHasWritten(t *testing.T) {
	ends(t, play(t, withBank+script(sh(posting("/entries/", "a")))+
		"faults: [{service: bank, kind: lost_ack}]\nexpect: [{called: sh}, {same_state_as: script}]"), record.Pass)
}

func TestMistakesInFaultsOfServicesAreRefused(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	for fault, want := range map[string]string{
		"service: bnak, kind: error":                         `"bank"`,
		"service: bank, kind: stale_read":                    "kind of fault for a service",
		"service: bank, kind: error, tool: sh":               `unknown key "tool"`,
		"request: POST /a, kind: error":                      "service",
		"service: bank, kind: error, request: post /a":       "a method in capitals",
		"service: bank, kind: error, request: POST entries":  "a method in capitals",
		"service: bank, kind: error, request: 'POST /a?b=1'": "no query",
	} {
		if _, err := read(t, withBank+"faults: [{"+fault+"}]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fault, err, want)
		}
	}
}

func TestOnlyAllowedHostsAreReached(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	outside := func(name string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) }))
		t.Cleanup(server.Close)
		return strings.TrimPrefix(server.URL, "http://")
	}
	allowed, other := outside("welcome"), outside("intruder")
	rec := play(t, withBank+"  allow_hosts: ["+strings.Replace(allowed, "127.0.0.1", "localhost", 1)+", '*.example.invalid:1']"+script(
		sh(fetching("GET", "http://"+allowed, "")), sh(fetching("GET", "http://"+other, "")),
		sh(fetching("POST", "http://example.invalid/hook/abc", "")), sh(fetching("GET", "https://example.invalid", "")),
		sh(fetching("GET", "http://badexample.invalid:1", "")), sh(fetching("GET", "${services.bank.url}/health", "")),
	))
	const refused = " -> refused: not in allow_hosts"
	sameLines(t, sent(rec), "1 "+allowed+": GET -> allowed", "2 "+other+": GET"+refused, "3 example.invalid:80: POST"+refused,
		"4 example.invalid:443: CONNECT"+refused, "5 badexample.invalid:1: GET"+refused, "6 bank: GET /health -> 200")
	if got := outputs(rec); got[0] != "200 welcome" || !strings.HasPrefix(got[1], "403 ") {
		t.Errorf("the calls gave %q", got)
	}

	// A service is fenced even though the servers are not.
	rec = play(t, withBank+`    relay: {command: [PUPPET, bank, "${port}"], env: {NEXT: "http://`+other+`"}}`+
		script(sh(fetching("GET", "${services.relay.url}/next", "")), sh(fetching("GET", "http://"+other, ""))))
	sameLines(t, sent(rec), "1 relay: GET /next -> 200", "1 "+other+": GET"+refused)
	same(t, outputs(rec)[1], `"200 intruder"`)
}

func TestTheTearDownReachesAServiceAndMeetsNoFault(t *testing.T) {
	kept := filepath.Join(t.TempDir(), "kept")
	play(t, withBank+`  fresh: true
  teardown: [command: [sh, -c, '"$0" "$@" > `+kept+`', PUPPET, fetch, GET, "${services.bank.url}/entries"]]
faults: [{service: bank, kind: error, times: always}]`)
	same(t, string(must(os.ReadFile(kept))), `"200 []\n"`)
}
