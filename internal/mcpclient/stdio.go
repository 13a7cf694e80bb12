package mcpclient

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/proctor/proctor/internal/child"
)

// Stdio begins a session with a child that was started with pipes.
func Stdio(ctx context.Context, process *child.Process) (*Client, error) {
	p := &pipes{process: process, messages: make(chan jsonrpc.Message), closed: make(chan struct{})}
	go p.pump()
	c, err := greet(ctx, p, func(string) {})
	if line := p.logged.Load(); err != nil && line != nil {
		err = fmt.Errorf("%w; the last that it printed was: %s", err, *line)
	}
	return c, err
}

// pipes is a link that passes over what is no message. Many servers log to
// standard output, which would end a session of the SDK's.
type pipes struct {
	process  *child.Process
	messages chan jsonrpc.Message
	// failure is set before messages is closed.
	failure error
	logged  atomic.Pointer[string]
	closed  chan struct{}
	once    sync.Once
}

func (p *pipes) pump() {
	defer close(p.messages)
	lines := bufio.NewScanner(p.process.Stdout)
	lines.Buffer(nil, MaxMessage)
	for lines.Scan() {
		message := messageIn(lines.Bytes())
		if request, ok := message.(*jsonrpc.Request); ok && !request.IsCall() {
			// Nobody reads between requests, and a server must not block on its notifications.
			continue
		}
		if message == nil {
			// A line is kept whole or not at all: redaction would not know half a secret.
			if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 && len(line) < 1000 {
				p.logged.Store(new(string(line)))
			}
			continue
		}
		select {
		case p.messages <- message:
		case <-p.closed:
		}
	}
	p.failure = errTooLarge
	if !errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.failure = p.gone()
	}
}

// messageIn also finds a message after a log that lacked its newline.
func messageIn(line []byte) jsonrpc.Message {
	for range 8 {
		start := bytes.IndexByte(line, '{')
		if start < 0 {
			break
		}
		if message, err := jsonrpc.DecodeMessage(line[start:]); err == nil {
			return message
		}
		line = line[start+1:]
	}
	return nil
}

// gone says why a pipe has closed.
func (p *pipes) gone() error {
	select {
	case <-p.process.Done():
		return errors.New(p.process.Obituary())
	case <-time.After(5 * time.Second):
		return errors.New("it closed its standard input or output")
	}
}

func (p *pipes) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-p.messages:
		if !ok {
			return nil, p.failure
		}
		return message, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *pipes) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	// A server that has stopped reading blocks a long write until its pipe is closed.
	written := make(chan error, 1)
	go func() {
		_, err := p.process.Stdin.Write(append(line, '\n'))
		written <- err
	}()
	select {
	case err := <-written:
		if err != nil {
			return p.gone()
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *pipes) Close() error {
	p.once.Do(func() { close(p.closed) })
	return p.process.Stdin.Close()
}
