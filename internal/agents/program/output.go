package program

import (
	"slices"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/world"
)

// These limit how much of a program's output is shown: the lines of each stream, and the bytes of each line.
const (
	shownLines = 20
	shownWidth = 1000
)

// An output keeps the last lines that a program wrote outside the protocol, for error messages.
//
// Redaction finds whole values only, so the output is cut at the ends of lines, and each line of a secret counts as a secret.
type output struct {
	secrets  []world.Secret
	redactor *redact.Redactor

	mu    sync.Mutex
	lines []string
	// stderr gives the end of the standard error of the latest process.
	stderr func() string
}

func newOutput(secrets []world.Secret) *output {
	o := &output{stderr: func() string { return "" }}
	for _, secret := range secrets {
		o.secrets = append(o.secrets, secret)
		for line := range strings.Lines(secret.Value) {
			o.secrets = append(o.secrets, world.Secret{Name: secret.Name, Value: strings.TrimSpace(line)})
		}
	}
	o.redactor = redact.New(o.secrets...)
	return o
}

// follow discards the previous process's output, and reads stderr from the new process.
func (o *output) follow(stderr func() string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines, o.stderr = nil, stderr
}

// add appends text, which must consist of whole lines.
func (o *output) add(text string) {
	if len(text) > shownLines*shownWidth {
		text = o.excerpt(text) // else twenty of the longest lines would be held whole
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines = append(o.lines, text)
	if len(o.lines) > shownLines {
		o.lines = slices.Delete(o.lines, 0, 1)
	}
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.TrimSpace(o.excerpt(strings.Join(o.lines, "\n")) + "\n" + o.excerpt(o.stderr()))
}

// excerpt returns the last lines of text, with no secret or part of one.
func (o *output) excerpt(text string) string {
	lines := strings.Split(o.hideUnfinished(o.redactor.Text(strings.TrimSpace(text))), "\n")
	lines = lines[max(len(lines)-shownLines, 0):]
	for i, line := range lines {
		lines[i] = provider.Shorten(strings.TrimRight(line, "\r"), shownWidth)
	}
	return strings.Join(lines, "\n")
}

// endOfLine returns the last words of a line that was too long to keep whole. What
// is left of it may begin with the rest of a secret, so its start is never shown.
func (o *output) endOfLine(line string) string {
	if line = o.redactor.Text(strings.TrimSpace(line)); line == "" {
		return ""
	}
	const gap = "... "
	from := max(len(line)-shownWidth+len(gap), shownWidth)
	for _, secret := range o.secrets {
		from = max(from, 3*len(secret.Value)) // Escapes make a secret longer.
	}
	if _, words, found := strings.Cut(line[min(from, len(line)):], " "); found {
		return gap + words
	}
	return "(a line that is too long to show)"
}

// hideUnfinished redacts the start of a secret at the end of text, which the program had not finished writing.
func (o *output) hideUnfinished(text string) string {
	for _, secret := range o.secrets {
		for n := min(len(secret.Value), len(text)); n >= redact.MinLength; n-- {
			if rest, found := strings.CutSuffix(text, secret.Value[:n]); found {
				return rest + redact.Marker(secret.Name)
			}
		}
	}
	return text
}
