package program

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/value"
)

// exitTime is how long a program has to finish after its last turn.
const exitTime = 5 * time.Second

// A program is a user's command. It runs for the whole trial, reads each turn as
// a line, and writes a line in answer.
type program struct {
	*session
	answers chan value.Object

	// mu guards the fields below, which the output reader and the MCP host also use.
	mu      sync.Mutex
	process *process
	// awaited is the number of the turn that has no answer yet, or 0.
	awaited int
	// firstTurn and lastTurn are the first and the last turn that were answered.
	firstTurn, lastTurn int
	lastAnswer          value.Object
	// lastLine is the last line of output in this turn, if that is a JSON object.
	lastLine value.Object
	// written is closed when the latest turn has been sent, and recorded when its
	// answer is in the record.
	written, recorded <-chan struct{}
}

func newProgram(s *session) (*program, error) {
	p := &program{session: s, answers: make(chan value.Object, 1)}
	s.watch()
	s.host.Answered, s.host.Recorder = p.answered, s.recorder
	return p, s.makeScratch()
}

func (p *program) turn(ctx context.Context, message agent.Message) error {
	recorded := make(chan struct{})
	defer close(recorded)
	if err := p.begin(message, recorded); err != nil {
		return err
	}
	select {
	case answer := <-p.answers:
		return p.settle(answer)
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && p.modelUnseen() {
			return errors.New("it ran out of time, and its provider may have stalled. " + howToShowModel)
		}
		return p.unanswered(ctx.Err())
	case <-p.process.ended:
	}
	select {
	case answer := <-p.answers:
		return p.settle(answer)
	default:
	}
	crash := &agent.Crash{Reason: p.process.ending() + ` without a line {"reply": ...} for this turn`}
	if p.modelUnseen() {
		return errors.New(crash.Reason + ", and its provider may have failed. " + howToShowModel)
	}
	if p.process.Wait() != nil {
		return crash
	}
	return p.unanswered(crash)
}

func (p *program) begin(message agent.Message, recorded <-chan struct{}) (err error) {
	if p.process != nil {
		// What it has written by now cannot be the answer to this turn.
		p.process.awaitOutput()
	}
	restart := p.failed && p.process != nil && !p.awaitsInput()
	if restart {
		p.process.stop()
		p.earlier, p.answers = p.host.Requests(), make(chan value.Object, 1)
		p.gate.Note("program_restarted", "The program was started again, so it may not remember the earlier turns.")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.process == nil || restart {
		// The program is not started before the turn, since the gate would refuse its calls.
		env := map[string]string{"PROCTOR_MCP_URL": p.host.URL, tokenEnv: p.host.Token}
		for i, r := range p.routes {
			if env[r.urlEnv] = p.address(i); r.keyEnv != "" {
				env[r.keyEnv] = p.standIn
			}
		}
		if p.process, err = p.start(nil, env, p.settings.Dir, p.read); err != nil {
			return err
		}
	}
	p.awaited, p.lastLine, p.recorded = message.Turn, value.Object{}, recorded
	p.written = p.process.send(p.request(message)+"\n", false)
	return nil
}

// awaitsInput reports whether the program has answered its last turn and is still running.
func (p *program) awaitsInput() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.process.Done():
		return false
	default:
		return p.awaited == 0 && len(p.answers) == 0
	}
}

// unanswered returns err, unless the program may have meant its last line as the answer.
func (p *program) unanswered(err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if isAnswer(p.lastLine) && isLog(p.lastLine) {
		return fmt.Errorf("it gave no answer, unless it meant its last line, which looks like a log. %s", howToAnswer)
	}
	return err
}

const howToAnswer = "Write one line for each turn with no other keys than reply, provider_error and usage, and write logs to standard error."

func (p *program) read(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastLine = parseObject(line)
	switch {
	case !isAnswer(p.lastLine) || isLog(p.lastLine):
		p.output.add(line)
	case p.awaited == 0:
		p.giveUp("It wrote more answers than it had turns, so Proctor cannot tell which are its replies. The last two were:\n" + p.lastAnswer.String() + "\n" + line)
	default:
		if p.firstTurn == 0 {
			p.firstTurn = p.awaited
		}
		p.lastTurn, p.lastAnswer, p.awaited = p.awaited, p.lastLine, 0
		select {
		case p.answers <- p.lastLine:
		default: // An earlier turn was stopped before it could take its answer.
		}
	}
}

// giveUp ends the trial in an error, because some line was or may have been taken for
// a reply that was none. Any reply may be the wrong one, so none is judged.
func (p *program) giveUp(reason string) {
	p.recorder.Invalidate(p.firstTurn, "The agent broke the turn protocol. "+p.output.excerpt(reason)+"\n"+howToAnswer)
}

// answered returns the turn that the program has answered, or 0 if it is working on a turn. The host uses it to detect late calls.
func (p *program) answered() int {
	p.mu.Lock()
	process := p.process
	p.mu.Unlock()
	process.awaitOutput()

	p.mu.Lock()
	awaited, last, written, recorded := p.awaited, p.lastTurn, p.written, p.recorded
	p.mu.Unlock()
	switch {
	case awaited == 0:
		<-recorded // The reply comes before the call in the record, as it did in fact.
		return last
	case last > 0 && process.hasUnreadInput(written):
		return last
	}
	return 0
}

// close ends the input and waits for the program to exit, so that all that it does
// after its last reply is in the record.
func (p *program) close() {
	if p.process == nil {
		return
	}
	defer p.noteModelUnseen()
	p.process.Stdin.Close()
	p.mu.Lock()
	awaited, answer := p.awaited, p.lastAnswer
	p.mu.Unlock()
	if awaited == 0 {
		select {
		case <-p.process.ended:
		case <-time.After(exitTime):
			if hasOtherKeys(answer) {
				p.mu.Lock()
				p.giveUp("It went on running after this line, which may be a log and not its answer:\n" + answer.String())
				p.mu.Unlock()
			}
		}
	}
	p.process.stop()
}
