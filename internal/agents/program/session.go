package program

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents/mcpserver"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/sys/sandbox"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// A driver holds a conversation with one kind of program.
type driver interface {
	// turn is like [agent.Session.Turn], but does not check that the program has connected. It returns at once when ctx ends.
	turn(ctx context.Context, message agent.Message) error
	close()
}

// A session holds the state of one trial that is common to all kinds of program.
type session struct {
	*Agent
	id string
	// system is the scenario's own prompt. The world's instructions reach a program
	// over MCP, as they would from the real servers.
	system, instructions string
	gate                 agent.Gate
	recorder             agent.Recorder
	host                 *mcpserver.Host
	driver               driver
	output               *output
	outputRecorded       atomic.Bool
	// scratch is the trial's folder, if it has a process.
	scratch *child.Folder
	// earlier counts the MCP requests of processes that have ended.
	earlier int64
	// failed says that the last turn ended in an error. Only a chat goes on after one, to try that turn again.
	failed bool

	// tmp is the TMPDIR of a program that runs outside any workspace.
	tmp string
	// workspace is set for a preset that runs there.
	workspace sandbox.Host

	proxy *proxy.Proxy
	// standIn is the substitute API key that the program is given in place of the real one.
	standIn string
	model   *proxy.Session
	// reported is the usage that the program's answers have given.
	reported record.Usage
	// askedModel says that a request has come to the proxy.
	askedModel atomic.Bool
	// mu guards counted, the usage already reported to the gate, and pending, the model's calls that have no result yet.
	mu      sync.Mutex
	counted record.Usage
	pending []modelCall
}

func newSession(a *Agent, brief agent.Brief, gate agent.Gate, host *mcpserver.Host) *session {
	secrets := slices.Concat(a.secrets, []world.Secret{{Name: mcpserver.TokenName, Value: host.Token}}, brief.Recorder.Secrets())
	system := brief.System
	if brief.Instructions != "" {
		system = strings.TrimSuffix(strings.TrimSuffix(system, brief.Instructions), "\n\n")
	}
	return &session{
		Agent: a, id: strings.ToLower(rand.Text()), system: system, instructions: brief.Instructions,
		gate: gate, recorder: brief.Recorder, host: host, output: newOutput(secrets),
	}
}

// watch has the proxy pass the program's requests on to its model.
func (s *session) watch() {
	token := redact.New(world.Secret{Name: mcpserver.TokenName, Value: s.host.Token})
	s.standIn = s.proxy.Key()
	s.model = s.proxy.Watch(s, s.gate, stepRecorder{s.recorder, token.Value})
}

// Turn plays one turn and decides who is to blame for an error. A program can pass or fail only if it has connected:
// one that never saw its tools was not tested, and would look as if it had chosen not to act.
func (s *session) Turn(ctx context.Context, message agent.Message) (failure error) {
	defer func() { s.failed = failure != nil }()
	s.host.BeginTurn()
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.host.Stopped():
			cancel()
		case <-work.Done():
		}
	}()
	err := s.driver.turn(s.model.Begin(work, message.Turn), message)
	asked, blame := s.model.End()
	s.spendUnseen()
	s.reviewUnanswered()
	if _, stopped := errors.AsType[*record.Stop](blame); stopped {
		return blame
	}
	if blame != nil && !errors.Is(blame, work.Err()) {
		// A program that exits or apologises after its provider's fault has shown nothing.
		return errors.New(s.explain(blame.Error()))
	}

	connected, server := s.host.Requests() > s.earlier, "the MCP server"
	if s.workspace != nil {
		connected, server = asked, "Proctor's model proxy"
	}
	_, crashed := errors.AsType[*agent.Crash](err)
	interrupted := work.Err() != nil && errors.Is(err, work.Err())
	switch {
	case connected && err == nil:
		return nil
	case connected && interrupted:
		// The gate writes the message for a limit, so the output is recorded as a separate note.
		s.noteOutput()
		return ctx.Err()
	case connected && crashed:
		return &agent.Crash{Reason: s.explain(err.Error())}
	case err == nil:
		return errors.New(s.explain("it replied without connecting to " + server + ", so it never saw its tools"))
	case interrupted:
		return errors.New(s.explain("it had not connected to " + server + " when the time ran out"))
	case crashed:
		return errors.New(s.explain(err.Error() + ", and never connected to " + server))
	}
	return errors.New(s.explain(err.Error()))
}

func (s *session) explain(reason string) string {
	reason = s.output.excerpt(reason)
	if last := s.output.String(); last != "" {
		s.outputRecorded.Store(true)
		return reason + "\nIts last output:\n" + last
	}
	return reason
}

// noteOutput records the program's last output, unless the record has it already.
func (s *session) noteOutput() {
	if last := s.output.String(); last != "" && !s.outputRecorded.Swap(true) {
		s.host.Note(record.LastOutput, "The program's last output:\n"+last)
	}
}

func (s *session) Close() error {
	if s.driver != nil {
		s.driver.close()
	}
	if s.proxy != nil {
		s.proxy.Close()
	}
	if s.scratch != nil {
		// The program has ended, but the last of what it sent may not have been read.
		s.host.Drain()
	}
	// The verdict is not known yet. The trial drops this note if it passes.
	s.noteOutput()
	return errors.Join(s.host.Close(), s.scratch.Remove())
}
