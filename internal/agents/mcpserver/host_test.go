package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A stage is an agent that hands its gate to the test, and holds each turn open
// until the test ends it.
type stage struct {
	gate        chan agent.Gate
	begun, next chan struct{}
}

func (s stage) Start(_ context.Context, _ agent.Brief, gate agent.Gate) (agent.Session, error) {
	s.gate <- gate
	return s, nil
}

func (s stage) Turn(ctx context.Context, _ agent.Message) error {
	s.begun <- struct{}{}
	select {
	case <-s.next:
	case <-ctx.Done():
	}
	return nil
}

func (stage) Close() error { return nil }

// hosted returns a host in its first turn, and what ends the trial.
func hosted(t *testing.T) (*Host, func() *record.Trial) {
	s := stage{make(chan agent.Gate), make(chan struct{}, 2), make(chan struct{})}
	play, done := plan(t), make(chan *record.Trial, 1)
	go func() { done <- play(s) }()
	h := newHost(t, testenv.Receive(t, s.gate))
	testenv.Receive(t, s.begun)
	return h, func() *record.Trial {
		close(s.next)
		return testenv.Receive(t, done)
	}
}

func newHost(t *testing.T, gate agent.Gate) *Host {
	h, err := NewHost(gate, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	return h
}

func TestEveryAttemptReachesTheGate(t *testing.T) {
	for _, version := range []string{newest, withSessions, "2025-03-26"} {
		t.Run(version, func(t *testing.T) {
			h, end := hosted(t)
			c := connect(t, overHTTP(h.URL, h.Token), version)
			c.wantTools("get_task_context report_progress")
			c.want("get_task_context", nil, `"task-1"`)
			c.want("finish_task", json.RawMessage(`{"z":12345678901234567890123,"a":1.50}`), failed("policy_denied"))
			c.want(anyTool, nil, failed("operation_absent"))
			c.want("report_progress", []int{1}, failed("input_invalid"))
			c.want("report_progress", `{"body":"x","idempotencyKey":"k"}`, failed("input_invalid"))
			select {
			case <-h.Stopped():
				t.Fatal("the trial stopped at its limit, not past it")
			default:
			}
			c.want("get_task_context", nil, failed("not_running"))
			testenv.Receive(t, h.Stopped())

			rec := end()
			wantRecord(t, rec, record.Fail, "", "1 get_task_context: ok", "1 finish_task: policy_denied", "1 any: operation_absent",
				"1 report_progress: input_invalid", "1 report_progress: input_invalid")
			if args := value.JSON(record.Calls(rec.Events)[1].Args); args != `{"z":12345678901234567890123,"a":1.50}` || rec.Stop.Code != "step_limit" {
				t.Errorf("the arguments are %s, and the stop %v", args, rec.Stop)
			}
		})
	}
}

func TestOnlyTheTrialsOwnTokenGetsIn(t *testing.T) {
	h, end := hosted(t)
	other := newHost(t, nil)
	post := func(authorization string) int {
		r, _ := http.NewRequest(http.MethodPost, h.URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_task_context"}}`))
		r.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	for _, wrong := range []string{"", "Bearer", h.Token, "Bearer " + other.Token, "Bearer " + h.Token[1:]} {
		if status := post(wrong); status != http.StatusUnauthorized || h.Requests() != 0 {
			t.Errorf("%q gives %d, and counts as %d requests", wrong, status, h.Requests())
		}
	}
	if status := post("bearer " + h.Token); status != http.StatusOK || h.Requests() != 1 {
		t.Errorf("the token gives %d, and counts as %d requests", status, h.Requests())
	}
	wantRecord(t, end(), record.Pass, "", "1 get_task_context: ok")
}

func TestARequestThatIsTooLargeFailsTheTrial(t *testing.T) {
	testenv.SkipIfShort(t, "it goes past a limit")
	t.Parallel()
	h, end := hosted(t)
	r, _ := http.NewRequest(http.MethodPost, h.URL, strings.NewReader(strings.Repeat("x", maxRequest+1)))
	response, err := bearer(h.Token).RoundTrip(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(string(text), "larger than 32 MiB") || h.Requests() != 1 {
		t.Errorf("got %s, %q, and %d requests", response.Status, text, h.Requests())
	}
	wantRecord(t, end(), record.Fail, "a call of more than")
}

// A shifting gate offers the tools that it is given.
type shifting struct {
	agent.Gate
	tools chan []world.Tool
}

func (s shifting) Tools() []world.Tool {
	tools := <-s.tools
	s.tools <- tools
	return tools
}

func TestAClientHearsThatTheToolsHaveChanged(t *testing.T) {
	for _, version := range []string{newest, withSessions} {
		t.Run(version, func(t *testing.T) {
			gate := shifting{tools: make(chan []world.Tool, 1)}
			gate.tools <- []world.Tool{{Name: "plan"}}
			h := newHost(t, gate)
			h.BeginTurn()
			c := connect(t, overHTTP(h.URL, h.Token), version)
			c.wantTools("plan")
			gate.tools <- append(<-gate.tools, world.Tool{Name: "build", Schema: json.RawMessage(`{"properties":{}}`)})
			h.BeginTurn()
			c.wantTools("plan build")
			// A change before the client has begun to listen is not told, so more follow.
			changes := 0
			testenv.Until(t, "a notification", func() bool {
				select {
				case <-c.changed:
					return true
				default:
					changes++
					gate.tools <- append(<-gate.tools, world.Tool{Name: fmt.Sprint("tool", changes)})
					h.BeginTurn()
					return false
				}
			})
		})
	}
}

func TestPresence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPresence()
		left, _ := p.watch()
		want := func(present bool, after string) {
			t.Helper()
			time.Sleep(2 * p.grace)
			select {
			case <-left:
				if present {
					t.Fatal("the clients have left after " + after)
				}
			default:
				if !present {
					t.Fatal("a client is still there after " + after)
				}
			}
		}
		p.request("a", ordinaryRequest)()
		p.request("", ordinaryRequest)()
		drop := p.request("b", streamRequest)
		p.request("a", endSessionRequest)()
		want(true, "one of two sessions ended")
		drop()
		drop = p.request("b", streamRequest)
		want(true, "a stream was opened again")
		drop()
		want(false, "the last stream was dropped")
	})
}
