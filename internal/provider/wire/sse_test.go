package wire

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func list(body io.Reader) []string {
	var events []string
	for event, err := range Events(body) {
		switch {
		case err != nil:
			events = append(events, "failed: "+err.Error())
		case event.Bare:
			events = append(events, "bare: "+string(event.Data))
		default:
			events = append(events, fmt.Sprintf("%s=%s", event.Name, event.Data))
		}
	}
	return events
}

var streams = map[string][]string{
	"data: a\n\ndata:b\n\ndata:  c\n\n":           {"=a", "=b", "= c"},
	"event: x\ndata: a\ndata: b\n\ndata: c":       {"x=a\nb", "=c"},
	"\ufeffdata: a\r\n\r\ndata: b\r\rdata\n\n":    {"=a", "=b", "="},
	": hello\n\nid: 1\nretry: 5\nevent: x\n\n":    nil,
	"data: a\n\n{\n \"error\": 1\n}\n":            {"=a", "bare: {\n \"error\": 1\n}"},
	"event: x\r\ndata: a\r\ndata: b\r\n\r\n":      {"x=a\nb"},
	"error: full\n\n":                             {"error=full"},
	"data: " + strings.Repeat("a", 70_000) + "\n": {"=" + strings.Repeat("a", 70_000)},
}

func TestEvents(t *testing.T) {
	for stream, want := range streams {
		if got := list(strings.NewReader(stream)); !slices.Equal(got, want) {
			t.Errorf("%.60q: got %.60q, want %.60q", stream, got, want)
		}
	}
}

func TestAFailedReadComesLast(t *testing.T) {
	got := list(io.MultiReader(strings.NewReader("data: a"), iotest.ErrReader(io.ErrClosedPipe)))
	if want := []string{"=a", "failed: " + io.ErrClosedPipe.Error()}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// An endless reader repeats its text.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestAnEndlessResponseIsRefused(t *testing.T) {
	for _, c := range []struct {
		end, want string
		limit     int
	}{
		{"", "failed: a line of the response is longer than 32 MiB", maxLine},
		{"\n", "failed: the response is larger than 128 MiB", maxResponse},
	} {
		body := &endless{text: ": " + strings.Repeat("a", 4000) + c.end}
		if got := list(body); !slices.Equal(got, []string{c.want}) || body.read < c.limit || body.read > c.limit+2 {
			t.Errorf("got %.80q after %d bytes, want %q", got, body.read, c.want)
		}
	}
}

func FuzzEvents(f *testing.F) {
	for stream := range streams {
		f.Add(stream[:min(len(stream), 100)])
	}
	f.Fuzz(func(t *testing.T, stream string) {
		whole := list(strings.NewReader(stream))
		if split := list(iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(whole, split) {
			t.Fatalf("read whole: %q\nbyte by byte: %q", whole, split)
		}
		if plain := list(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream))); !slices.Equal(whole, plain) {
			t.Fatalf("as it is: %q\nwith plain line endings: %q", whole, plain)
		}
	})
}
