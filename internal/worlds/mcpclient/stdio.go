package mcpclient

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/value"
)

// Stdio begins a session with a child that was started with pipes.
func Stdio(ctx context.Context, process *child.Process) (*Client, error) {
	p := &stdioTransport{process: process, messages: make(chan value.Object), closed: make(chan struct{})}
	go p.readLoop()
	c := &Client{transport: p, received: &p.received}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// A stdioTransport carries messages over a child's standard input and output.
type stdioTransport struct {
	process  *child.Process
	received transcript
	messages chan value.Object
	// failure is set before messages is closed.
	failure error
	closed  chan struct{}
	once    sync.Once
}

func (p *stdioTransport) readLoop() {
	defer close(p.messages)
	var splitter splitter
	buffer := make([]byte, 32<<10)
	for p.failure == nil {
		n, err := p.process.Stdout.Read(buffer)
		p.received.add(buffer[:n])
		var objects []value.Object
		objects, p.failure = splitter.split(buffer[:n])
		for _, object := range objects {
			// Nobody reads between requests, and a server must not block on its logs and notifications.
			if isResponse(object) || isRequest(object) {
				select {
				case p.messages <- object:
				case <-p.closed:
				}
			}
		}
		if err != nil {
			p.failure = p.closedError()
		}
	}
}

// closedError returns an error that says why a pipe has closed.
func (p *stdioTransport) closedError() error {
	select {
	case <-p.process.Done():
		return errors.New(p.process.ExitReport())
	case <-time.After(5 * time.Second):
		return errors.New("it closed its standard input or output")
	}
}

func (p *stdioTransport) receive(ctx context.Context) (value.Object, error) {
	select {
	case message, ok := <-p.messages:
		if !ok {
			return message, p.failure
		}
		return message, nil
	case <-ctx.Done():
		return value.Object{}, ctx.Err()
	}
}

func (p *stdioTransport) send(ctx context.Context, message value.Object) error {
	// A server that has stopped reading blocks a long write until its pipe is closed.
	written := make(chan error, 1)
	go func() {
		_, err := p.process.Stdin.Write(append(value.AppendJSON(nil, message), '\n'))
		written <- err
	}()
	select {
	case err := <-written:
		if err == nil {
			return nil
		}
		// The server has gone. What it printed must be read to the end, since the error quotes that.
		err = p.closedError()
		soon, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		for {
			if _, ended := p.receive(soon); ended != nil {
				return err
			}
		}
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *stdioTransport) close() {
	p.once.Do(func() { close(p.closed) })
	p.process.Stdin.Close()
}
