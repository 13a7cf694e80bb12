package program_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/record"
)

func TestShowHasTheLastOutputOfAProgramThatFailed(t *testing.T) {
	t.Parallel()
	for commands, want := range map[string]record.Verdict{
		"call get_task_context {} | reply Done.": record.Pass,
		"call finish_task {} | reply Done.":      record.Fail,
		"call finish_task {} | exit 1":           record.Fail,
	} {
		rec := play(t, chat(t, "", "log pondering | "+commands), puppet(t))
		wantVerdict(t, rec, want)
		var out strings.Builder
		terminal.Printer{Out: &out}.Trial(rec)
		_, afterMessage, _ := strings.Cut(out.String(), commands)
		if strings.Contains(afterMessage, "pondering") != (want == record.Fail) {
			t.Errorf("after %q, show prints:\n%s", commands, &out)
		}
	}
}
