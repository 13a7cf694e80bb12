// Package report writes runs and records for people to read in a terminal. It
// judges nothing: all that it says is in the record.
package report

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"

	"github.com/proctor/proctor/record"
)

// A Printer writes lines that read the same without colour.
type Printer struct {
	Out    io.Writer
	Colour bool
}

// A styled is text of our own, which Line lets through with its colour.
type styled string

var (
	faint    = lipgloss.NewStyle().Faint(true)
	bold     = lipgloss.NewStyle().Bold(true)
	verdicts = map[record.Verdict]lipgloss.Style{
		record.Pass:    bold.Foreground(lipgloss.Green),
		record.Fail:    bold.Foreground(lipgloss.Red),
		record.Error:   bold.Foreground(lipgloss.Magenta),
		record.Skipped: bold.Foreground(lipgloss.Yellow),
	}
)

func (p Printer) style(style lipgloss.Style, text string) styled {
	if text = Inert(text); p.Colour {
		return styled(style.Render(text))
	}
	return styled(text)
}

// label is a verdict in capitals, padded to width.
func (p Printer) label(v record.Verdict, width int) styled {
	text := strings.ToUpper(strings.TrimSuffix(string(v), "ped"))
	return p.style(verdicts[v], text) + styled(strings.Repeat(" ", max(width-len(text), 0)))
}

// Line writes one line. Each string among the arguments is made [Inert].
func (p Printer) Line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Inert(text)
		}
	}
	fmt.Fprintln(p.Out, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// block writes text of several lines, each under the first.
func (p Printer) block(prefix, text string) {
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		p.Line("%s%s", prefix, strings.ReplaceAll(line, "\t", "    "))
		prefix = strings.Repeat(" ", len(prefix))
	}
}

// Inert returns text on one line, with each character that a terminal would obey
// written as an escape. A model or a tool can then neither move the cursor nor
// forge a line of the report.
func Inert(text string) string {
	obeyed := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == unicode.ReplacementChar
	}
	if !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if quoted := strconv.QuoteRune(r); obeyed(r) {
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

var shellSafe = regexp.MustCompile(`^[\w./:@=,+-]+$`)

// command writes words so that a shell reads them back unchanged.
func command(words ...string) string {
	quoted := []string{"proctor"}
	for _, word := range words {
		if !shellSafe.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}
