package wire

import (
	"bytes"
	"errors"
	"io"

	"github.com/proctor/proctor/value"
)

// Read feeds a response to an assembler, up to its last event, and finishes the reply. It calls progress after each
// event that held model output. The error is a [*Fault].
func Read(body io.Reader, assembler Assembler, reply *Reply, progress func()) error {
	err := read(body, assembler, reply, progress)
	// A blocked or malformed reply takes precedence over any other error in the stream.
	if IsBlockedOrMalformed(reply.Reason) {
		return reply.Conclude()
	}
	return err
}

func read(body io.Reader, assembler Assembler, reply *Reply, progress func()) error {
	r := reader{assembler: assembler, reply: reply}
	var broke error
	for event, err := range Events(body) {
		broke = err
		if err != nil {
			break
		}
		before := reply.Produced
		if err := r.take(event); err != nil {
			assembler.Gather()
			return err
		}
		if reply.Produced > before {
			progress()
		}
		if r.last {
			break
		}
	}
	assembler.Gather()
	if fault, ok := errors.AsType[*Fault](broke); ok {
		return fault
	}
	// A broken connection does not matter if the reply is already complete.
	err := assembler.Finish(r.done)
	switch fault, _ := errors.AsType[*Fault](err); {
	case err == nil, fault.Kind != Transient:
		return err
	case broke != nil:
		return Broken("the stream broke off: %v", broke)
	case r.events == 0 && len(r.stray) > 0:
		return Broken("the response is not an event stream: %s", r.stray)
	}
	return err
}

type reader struct {
	assembler  Assembler
	reply      *Reply
	events     int
	last, done bool
	// stray is the first text that was neither an event nor JSON.
	stray []byte
	// template is made from the last chunk, if that only added a piece of text.
	template template
	half     heldHalf
}

func (r *reader) take(event Event) error {
	text := bytes.TrimSpace(event.Data)
	switch {
	case len(text) == 0:
		return nil
	case string(text) == "[DONE]":
		r.last, r.done = true, true
		return nil
	}
	text = r.half.join(text)
	isChunk := event.Name == "" && !event.Bare
	if isChunk && r.template.take(text) {
		r.events++
		return nil
	}
	r.template = template{}
	data, err := value.Parse(text)
	switch {
	case err == nil:
		err = r.deliver(event, data)
		if taker, ok := r.assembler.(PieceTaker); ok && isChunk {
			object, _ := data.(value.Object)
			if key, add := taker.Piece(object); add != nil {
				r.template = newTemplate(text, key, add)
			}
		}
		return err
	case event.Name == "error":
		return Classify(0, nil, text)
	case bytes.ContainsRune(text, '\n') && (!event.Bare || text[0] == '{'):
		return r.takeLines(event, text)
	case event.Bare && r.events > 0 && text[0] == '{':
		return unreadable(text)
	case event.Bare:
		if r.stray == nil {
			r.stray = bytes.Clone(text)
		}
		return nil
	case text[0] == ':' || event.Name == "ping":
		r.reply.Tolerate(WrappedComment)
		return nil
	}
	return unreadable(text)
}

// unreadable ends a reply at an event that is not JSON. To skip it could lose a
// piece of a call's arguments, and the model would get the blame.
func unreadable(text []byte) error {
	return Broken("an event is cut short or is not JSON: %s", text)
}

func (r *reader) takeLines(event Event, text []byte) error {
	r.reply.Tolerate(RunTogether)
	for line := range bytes.Lines(text) {
		if err := r.take(Event{Data: line, Bare: event.Bare}); err != nil || r.last {
			return err
		}
	}
	return nil
}

func (r *reader) deliver(event Event, data any) (err error) {
	if list, ok := data.([]any); ok {
		for i := 0; i < len(list) && err == nil && !r.last; i++ {
			err = r.deliver(event, list[i])
		}
		return err
	}
	object, ok := data.(value.Object)
	if event.Name == "error" || reportsError(object) {
		// The event may also hold the last of the reply, which Gather should see.
		_, _ = r.assembler.Event(event.Name, object)
		return Classify(0, nil, value.AppendJSON(nil, data))
	}
	if !ok {
		return nil
	}
	if !event.Bare {
		r.events++
	} else if r.events == 0 {
		r.reply.Tolerate(NotStreamed)
		if r.stray == nil {
			r.stray = value.AppendJSON(nil, data)
		}
	}
	r.last, err = r.assembler.Event(event.Name, object)
	return err
}

func reportsError(data value.Object) bool {
	return data.Object("error").Len() > 0 || data.Text("error") != "" || data.Text("type") == "error" ||
		data.Text("object") == "error" || data.Object("base_resp").Int("status_code") != 0
}
