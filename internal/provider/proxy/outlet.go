package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/wire"
	"github.com/proctor/proctor/value"
)

// An outlet is the response to the program. It passes a server's events on as they come,
// and holds them back from the first that has a call, until the gate has decided.
// Failures to write are ignored throughout: they mean that the program has gone.
type outlet struct {
	w      http.ResponseWriter
	ask    *Ask
	writer wire.Writer
	// writing is true once the writer generates the rest of the response, in place of the server's bytes.
	writing bool
	// begun says that the status has been sent, and ended that nothing more will be.
	begun, ended bool
	// text is the reply's text so far, of which the program has text[:sent].
	text []byte
	sent int

	header http.Header
	body   *bufio.Reader
	// held are the server's bytes that have not been passed on. held[:safe] are complete events with no call, which can
	// be sent. events are the parsed events that have not yet been given to the writer.
	held   []byte
	safe   int
	events []event
	// calling says that a call has begun, and blank that the last line ended an event.
	calling, blank bool
}

type event struct {
	name string
	data value.Object
}

func (o *outlet) start(id string) { o.writer = o.ask.Protocol.Answer(o, o.ask.Request, id) }

// Write sends bytes to the program at once.
func (o *outlet) Write(p []byte) (int, error) {
	if !o.begun {
		o.begin(http.StatusOK)
	}
	n, err := o.w.Write(p)
	if o.ask.Stream || o.ask.Other {
		err = errors.Join(err, http.NewResponseController(o.w).Flush())
	}
	return n, err
}

func (o *outlet) begin(status int) {
	o.begun = true
	for name, values := range o.header {
		// A redirect would take the program round the proxy.
		if name != "Content-Length" && name != "Connection" && name != "Location" {
			o.w.Header()[name] = values
		}
	}
	if o.writing && status == http.StatusOK {
		o.w.Header().Set("Content-Type", map[bool]string{true: "text/event-stream", false: "application/json"}[o.ask.Stream])
	}
	o.w.WriteHeader(status)
}

// read reads a server's reply into got.
func (o *outlet) read(response *http.Response, got *reply, progress func()) error {
	o.header, o.body, o.calling, o.blank = response.Header, bufio.NewReader(response.Body), !o.ask.Stream, false
	got.OnText, got.Relayed = o.say, true
	assembler := o.ask.Protocol.Assemble(&got.Reply)
	err := wire.Read(o, watched{assembler, o}, &got.Reply, progress)
	switch {
	case len(got.Calls) > 0 && !o.calling:
		return errors.New("the provider's stream held a call in a form that Proctor cannot hold back")
	case err == nil:
		got.items = assembler.Echo(got.Calls)
		o.release()
	case len(got.Calls) == 0 && !o.writing && len(o.held) > 0 && wire.IsBlockedOrMalformed(got.Reason):
		// A blocked reply is passed on unchanged, for the program to handle.
		o.safe, o.ended = len(o.held), true
		o.release()
	}
	return err
}

// Read gives the reader of events one line at a time. When it asks for the line after
// a blank one it has read that event, so it is known whether the event may pass.
func (o *outlet) Read(p []byte) (int, error) {
	if o.blank && !o.calling && !o.writing {
		o.safe, o.sent = len(o.held), len(o.text)
		for _, e := range o.events {
			o.writer.Passed(e.name, e.data)
		}
		o.events = o.events[:0]
	}
	if o.body.Buffered() == 0 {
		o.release()
	}
	if _, err := o.body.Peek(1); err != nil {
		return 0, err
	}
	line, _ := o.body.Peek(min(o.body.Buffered(), len(p)))
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end+1]
	}
	if !o.writing {
		o.held = append(o.held, line...)
		o.blank = bytes.HasSuffix(o.held, []byte("\n\n")) || bytes.HasSuffix(o.held, []byte("\n\r\n"))
	}
	return o.body.Discard(copy(p, line))
}

// release passes on the bytes that are safe.
func (o *outlet) release() {
	if o.safe > 0 {
		_, _ = o.Write(o.held[:o.safe])
		o.held, o.safe, o.blank = o.held[:copy(o.held, o.held[o.safe:])], 0, false
	}
}

// watched shows the outlet each event that an assembler gets.
type watched struct {
	wire.Assembler
	o *outlet
}

func (w watched) Event(name string, data value.Object) (bool, error) {
	o := w.o
	if o.calling = o.calling || o.ask.Protocol.Calling(name, data); !o.calling && !o.writing {
		o.events = append(o.events, event{name, data})
	}
	return w.Assembler.Event(name, data)
}

// say takes the next piece of a server's text.
func (o *outlet) say(delta string) {
	if o.text = append(o.text, delta...); o.writing && o.ask.Stream {
		o.writeText()
	}
}

func (o *outlet) writeText() {
	if o.sent < len(o.text) {
		o.writer.Text(string(o.text[o.sent:]))
		o.sent = len(o.text)
	}
}

// takeOver discards the held bytes, so that the writer continues from what the program has already received.
func (o *outlet) takeOver() { o.writing, o.held = true, nil }

// dropText discards the text that has not been sent. Text from a reply whose calls were all refused would corrupt the
// next reply for a program that parses it as JSON.
func (o *outlet) dropText() { o.text = o.text[:o.sent] }

// readRest holds the little that may follow a reply's last event, such as [DONE].
func (o *outlet) readRest(body io.Closer) {
	defer time.AfterFunc(provider.DrainTimeout, func() { body.Close() }).Stop()
	rest, _ := io.ReadAll(io.LimitReader(o.body, 32))
	o.held = append(o.held, rest...)
}

// finish completes the response: with the server's own bytes, or else with the given
// calls. It returns the items that the program then has for the reply.
func (o *outlet) finish(got *reply, calls []wire.Call) []value.Object {
	if !o.writing {
		_, _ = o.Write(o.held)
		return got.items
	}
	o.writeText()
	return o.writer.End(&wire.Reply{Calls: calls, Stop: got.Stop, Usage: got.Usage})
}

// fail answers with an error, or breaks the stream off if it has begun.
func (o *outlet) fail(status int, message string) {
	switch {
	case o.ended:
	case o.begun:
		panic(http.ErrAbortHandler)
	default:
		refuse(o.w, o.ask, status, message)
	}
}

func (o *outlet) passError(response *http.Response, body string) {
	if !o.begun {
		o.header, o.ended = response.Header, true
		o.begin(response.StatusCode)
		_, _ = io.WriteString(o, body)
	}
}

func (o *outlet) passAll(response *http.Response) {
	o.header = response.Header
	o.begin(response.StatusCode)
	_, _ = io.Copy(o, response.Body)
}

// passJSON answers with v as JSON, or with a 404 if v is nil.
func (o *outlet) passJSON(v any) {
	if v == nil {
		refuse(o.w, o.ask, http.StatusNotFound, "There is no model server behind a script.")
		return
	}
	o.writing = true
	_, _ = o.Write(value.AppendJSON(nil, v))
}
