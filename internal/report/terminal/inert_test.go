package terminal

import (
	"errors"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
)

const hostile, shown = "é\x1b[2J\r\n\u202e\u009b\u2028", `é\x1b[2J\r\n\u202e\u009b\u2028`

func TestNoKindOfArgumentIsObeyed(t *testing.T) {
	for _, arg := range []any{hostile, errors.New(hostile), record.Verdict(hostile), []byte(hostile), &url.URL{Opaque: hostile}} {
		var out strings.Builder
		if (Printer{Out: &out}).Line("%-*s|%.1f|%s", 2, "a", 0.25, arg); out.String() != "a |0.2|"+shown+"\n" {
			t.Errorf("%T: %q", arg, &out)
		}
	}
}

func TestAShellReadsACommandBack(t *testing.T) {
	words := []string{"my file's $(name).yaml", "a-*", "chat/m:7b", "=ls", hostile + `'\1 $(name)`}
	line := Command(words...)
	if !strings.HasPrefix(line, `proctor 'my file'\''s $(name).yaml' 'a-*' chat/m:7b '=ls' $'`) || inert.Text(line) != line {
		t.Errorf("got %q", line)
	}
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is missing")
	}
	got, err := exec.CommandContext(t.Context(), "bash", "-c", `proctor() { printf '%s|' "$@"; }; `+line).Output()
	if err != nil || string(got) != strings.Join(words, "|")+"|" {
		t.Errorf("bash read %q, %v", got, err)
	}
}
