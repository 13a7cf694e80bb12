package report

import "testing"

func TestTextStaysText(t *testing.T) {
	if got := Inert("é\x1b[2J\r\n\u202e\u009b\u2028"); got != `é\x1b[2J\r\n\u202e\u009b\u2028` {
		t.Errorf("on a terminal: %s", got)
	}
	if got := command("run", "my file's $(name).yaml", "--only", "a-*", "chat/m:7b"); got != `proctor run 'my file'\''s $(name).yaml' --only 'a-*' chat/m:7b` {
		t.Errorf("in a shell: %s", got)
	}
}
