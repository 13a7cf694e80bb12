package command

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/value"
)

// A program is a user's command. It runs for the whole trial, reads each turn as
// a line, and writes a line in answer.
type program struct {
	*session
	process *process
	// awaited lets one answer through for each turn. Any other line is output.
	awaited atomic.Bool
	answers chan value.Object
}

func newProgram(s *session) (*program, error) {
	p := &program{session: s, answers: make(chan value.Object, 1)}
	return p, s.makeScratch()
}

func (p *program) turn(ctx context.Context, message agent.Message) (err error) {
	p.awaited.Store(true)
	if p.process == nil {
		// It starts only now, since the gate would refuse what it did before.
		env := map[string]string{"PROCTOR_MCP_URL": p.host.URL, tokenEnv: p.host.Token}
		if p.key != "" {
			env[p.settings.KeyEnv] = p.key
		}
		if p.process, err = p.start(nil, env, p.settings.Dir, p.read); err != nil {
			return err
		}
	}
	p.process.send(p.request(message)+"\n", false)
	select {
	case answer := <-p.answers:
		return p.settle(answer)
	case <-ctx.Done():
		return ctx.Err()
	case <-p.process.ended:
	}
	select {
	case answer := <-p.answers:
		return p.settle(answer)
	default:
		return &agent.Crash{Reason: p.process.ending() + ` without a line {"reply": ...} for this turn`}
	}
}

func (p *program) read(line string) {
	if answer := parseObject(line); isAnswer(answer) && p.awaited.Swap(false) {
		p.answers <- answer
	} else {
		p.output.add(line)
	}
}

// close gives a program that waits for a turn a moment to see its input end.
func (p *program) close() {
	if p.process == nil {
		return
	}
	p.process.Stdin.Close()
	if !p.awaited.Load() {
		select {
		case <-p.process.ended:
		case <-time.After(2 * time.Second):
		}
	}
	p.process.stop()
}
