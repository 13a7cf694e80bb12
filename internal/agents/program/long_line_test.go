package program_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
)

func TestTheEndOfAVeryLongLineIsShown(t *testing.T) {
	t.Parallel()
	const phrase = "QQQQ correct horse QQQQ"
	for want, written := range map[string]string{
		"[secret:PHRASE] out of memory": strings.Repeat(phrase+" ", 1000) + "out of memory",
		"too long to show":              strings.Repeat("x", 20<<10),
	} {
		rec := play(t, chat(t, "secrets: {PHRASE: "+phrase+"}", "connect | log "+written+" | exit 1"), puppet(t))
		wantVerdict(t, rec, record.Fail, want)
		if strings.Contains(rec.Reason, "QQQ") {
			t.Errorf("a part of a secret is in view:\n%s", rec.Reason)
		}
	}
}
