package mcp

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

func TestALeftoverWhoseIDIsASecretIsNoticedAndNotWrittenDown(t *testing.T) {
	for _, declared := range []bool{false, true} {
		token := "k7" + rand.Text()
		settings := onPuppet + strings.ReplaceAll(`  env: {DSN: DB}
  setup: [{dsn: DB, sql: "create table if not exists sessions (id text primary key, access_token)"}]
  observe: {sessions: {sql: select * from sessions, dsn: DB}}`, "DB", value.JSON(filepath.Join(t.TempDir(), "desk.db")))
		if declared {
			settings += "\nsecrets: {SESSION: " + token + "}"
		}
		play(t, settings+script(fmt.Sprintf(`{call: sql, args: {do: "insert into sessions values ('%s', '%[1]s')"}}`, token)))

		idle := play(t, settings+script(sh("true"))+"expect: [{state: sessions, count: 1}]")
		ends(t, idle, record.Error, "as an earlier trial left it")
		traces, _ := filepath.Glob(fmt.Sprintf("/var/tmp/proctor-leftovers-%d/*.json", os.Getuid()))
		for _, name := range traces {
			if text, _ := os.ReadFile(name); strings.Contains(string(text)+stored(idle), token) {
				t.Fatalf("the token is in %s or in the record", name)
			}
		}
		if len(traces) == 0 {
			t.Error("there is no file of traces to search")
		}
	}
}
