package lab

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/world"
)

// An Oracle is Proctor's end of a lab's oracle.
type Oracle struct {
	process *child.Process
	replies *bufio.Reader
	// owed counts the outstanding replies, including those to requests that timed out.
	owed int
}

// NewOracle takes a lab that was started with [child.Spec.Pipes].
func NewOracle(p *child.Process) *Oracle {
	return &Oracle{process: p, replies: bufio.NewReader(p.Stdout)}
}

// Ask sends one request. It returns a [*world.Unavailable] if the lab could not
// run on this machine.
func (o *Oracle) Ask(ctx context.Context, request string) (state State, err error) {
	_ = o.process.Stdout.SetReadDeadline(time.Time{})
	defer context.AfterFunc(ctx, func() { _ = o.process.Stdout.SetReadDeadline(time.Now()) })()
	_, err = fmt.Fprintln(o.process.Stdin, request)
	var line []byte
	for o.owed++; err == nil && o.owed > 0; {
		if line, err = o.replies.ReadBytes('\n'); err == nil {
			o.owed--
		}
	}
	if err != nil {
		select {
		case <-ctx.Done():
			return state, ctx.Err()
		case <-o.process.Done():
			return state, o.ended()
		}
	}
	if err := json.Unmarshal(line, &state); err != nil {
		return state, fmt.Errorf("the lab's oracle gave no state: %w", err)
	}
	if state.PID != o.process.PID() {
		return state, fmt.Errorf("the lab says that it is process %d, but %d was started", state.PID, o.process.PID())
	}
	return state, nil
}

func (o *Oracle) ended() error {
	if exit, ok := errors.AsType[*child.ExitError](o.process.Wait()); ok && exit.ExitCode() == ExitUnavailable {
		tail := o.process.Tail()
		missing, advice, _ := strings.Cut(tail[strings.LastIndexByte(tail, '\n')+1:], " is missing: ")
		return &world.Unavailable{Missing: missing, Advice: advice}
	}
	return errors.New(o.process.ExitReport())
}
