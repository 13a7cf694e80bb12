package program

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/value"
)

// transcript returns a Codex with an empty transcript, and a way to add to that.
func transcript(t *testing.T, limit int) (*codex, func(string)) {
	path := filepath.Join(t.TempDir(), "rollout.jsonl")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return &codex{vendor: &vendor{}, rollout: rollout{path: path, limit: limit, calls: map[string]value.Object{}}}, func(text string) {
		if _, err := file.WriteString(text); err != nil {
			t.Fatal(err)
		}
	}
}

func TestATranscriptIsReadLineByLine(t *testing.T) {
	c, write := transcript(t, 100)
	write(strings.Repeat(`{"payload":{"n":1}}`+"\r\n", 50) + `{"payload":`)
	var sum int64
	add := func(entry value.Object) { sum += entry.Int("n") }
	if err := c.rollout.read(add); err != nil || sum != 50 {
		t.Errorf("got %d, %v", sum, err)
	}
	write(`{"n":7}}` + "\n")
	if err := c.rollout.read(add); err != nil || sum != 57 {
		t.Errorf("once the last line is whole, got %d, %v", sum, err)
	}
}

func TestWhatIsHeldOfATranscriptIsBounded(t *testing.T) {
	const call, output = `{"payload":{"type":"function_call","call_id":"%d"}}` + "\n", `{"payload":{"type":"function_call_output","call_id":"%[1]d"}}` + "\n"
	for line, want := range map[string]string{
		strings.Repeat("x", 200) + "%d\n": "a line",
		strings.Repeat("x", 20) + "%d":    "a line",
		call:                              "calls with no result",
		call + output:                     "",
	} {
		c, write := transcript(t, 200)
		for i := range 20 {
			write(fmt.Sprintf(line, i))
		}
		c.catchUp()
		if (c.outcome == nil) != (want == "") || !strings.Contains(fmt.Sprint(c.outcome), want) {
			t.Errorf("%q: got %v, want %q", line, c.outcome, want)
		}
	}
}
