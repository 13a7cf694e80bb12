package mcp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestAnyPlaceOutsideTheTrialMakesAWorldShared(t *testing.T) {
	here := filepath.Join(t.TempDir(), "my tests")
	writeFiles(here, "seed.json", "", "frozen.json", "", "tool", "#!/bin/sh", "app.env", "DB=/tmp/shop", "own.env", "DB=shop", "seed.db", "\x00 /tmp/shop")
	must(0, os.Chmod(filepath.Join(here, "frozen.json"), 0o444))
	isShared := func(settings string) bool {
		if !strings.Contains(settings, "servers:") {
			settings += ", servers: {s: {command: [server]}}"
		}
		loader := &scenario.Loader{Kinds: map[string]world.Kind{"mcp": Kind(nil)}}
		text := "world: {kind: mcp, " + settings + "}\nturns: [user: Go]\nexpect: [never: x]"
		return must(loader.Load(t.Context(), scenario.Source{Path: filepath.Join(here, "case.yaml"), Text: text})).World.Reserve != nil
	}
	for _, settings := range []string{
		`env: {DB: "${here}/shop.db"}`,
		`env: {STATE: "${here}/seed.json"}`,
		`env: {DB: "sqlite:///${here}/shop.db"}`,
		`env: {DB: "jdbc:sqlite:/tmp/shop"}`,
		`env: {DB: "../../shop.db"}`,
		`env: {DB: "mysql://app@db/shop"}`,
		`env: {DB: "host=db dbname=shop"}`,
		`env: {CACHE: "localhost:6379"}`,
		`env: {PGDATABASE: shop}`,
		`env: {CONFIG: '{"store": "/tmp/shop"}'}`,
		`setup: [{dsn: "${here}/shop.db", sql: delete from t}]`,
		`setup: [{dsn: own.db, sql: "attach '/tmp/shop.db' as s"}]`,
		`setup: [{dsn: "postgres://db/shop", sql: delete from t}]`,
		`setup: [command: [sh, -c, "cd /tmp && rm -f shop"]]`,
		`setup: [command: [sh, -c, "cat seed >'${here}/out'"]]`,
		`setup: [command: [cp, seed, "${here}/seed.json"]]`,
		`setup: [command: [cp, -s, "${here}/seed.json", seed]]`,
		`setup: [command: [ln, -s, "${here}/seed.json", seed]]`,
		`setup: [command: [redis-cli, flushall]]`,
		`teardown: [command: [curl, -X, POST, "http://127.0.0.1:9/reset"]]`,
		`servers: {s: {command: [server, "--root=${here}"]}}`,
		`servers: {s: {command: [docker, run, -v, "/tmp/shop:/data", image]}}`,
		`servers: {s: {url: "http://127.0.0.1:${port}", command: [server], headers: {X-Store: "redis://cache"}}}`,
		`files: {go.sh: "exec server --db /tmp/shop"}, servers: {s: {command: [sh, go.sh]}}`,
		`files: {.env: "DB=/tmp/shop"}`,
		`files: {.env: {from: app.env}}`,
		`files: {settings: {from: app.env}}, setup: [command: [sh, -c, ". ./settings; reset"]]`,
		`observe: {o: {command: [cat, "${here}/seed.json"]}}`,
	} {
		if !isShared(settings) {
			t.Errorf("taken for fresh: %s", settings)
		}
	}
	for _, settings := range []string{
		`env: {DB: "${here}/shop.db"}, fresh: true`,
		`env: {DB: "${scratch}/shop.db", A: "sqlite:///shop.db", B: "sqlite:///${scratch}/shop.db", C: "/tmp/${unique}", AT: "12:30"}`,
		`env: {PYTHONPATH: "${here}", PRICES: "${here}/frozen.json"}`,
		`files: {.env: {from: own.env}, a.db: {from: seed.db}}, env: {DB: a.db}`,
		`env: {PGHOST: db, PGDATABASE: "${unique}"}`,
		`files: {notes.txt: "See https://example.com or /tmp/x"}`,
		`servers: {s: {command: [/usr/bin/env, "${here}/tool", "${here}/server.py", --path, /mcp, "127.0.0.1:${port}"]}}`,
		`setup: [command: [cp, -r, "${here}/seed.json", .], command: [tar, xzf, "${here}/seed.tgz"]]`,
		`setup: [command: [sh, -c, "load shop.db < '${here}/seed.json' 2>/dev/null; expr 4 / 2"]]`,
		`setup: [{dsn: shop.db, sql: "insert into t values ('https://example.com', '/tmp/x')"}]`,
		`setup: [{dsn: "postgres://db/postgres", sql: "create database ${unique}"}], teardown: [command: [dropdb, "${unique}"]], env: {DSN: "postgres://db/${unique}"}`,
	} {
		if isShared(settings) {
			t.Errorf("taken for shared: %s", settings)
		}
	}
}

func TestNoTrialPassesOnLeftovers(t *testing.T) {
	testenv.SkipIfShort(t, "it starts eighty servers, one at a time")
	t.Parallel()
	const (
		keep     = ""
		reopen   = "update tickets set state = 'open', touched = 0;"
		unlog    = "delete from log;"
		closeOne = `{call: sql, args: {do: "update tickets set state = 'done' where id = 1"}}`
		closeTwo = `{call: sql, args: {do: "update tickets set state = 'done' where id = 2"}}`
		touch    = `{call: sql, args: {do: "update tickets set state = 'done', touched = touched + 1 where id = 1"}}`
		log      = `{call: sql, args: {do: "insert into log default values"}}`
		look     = `{call: sql, args: {do: "select * from tickets"}}`
		oneDone  = "{state: tickets.1.state, equals: done}"
		twoDone  = "{state: tickets.2.state, equals: done}"
		twoOpen  = "{state: tickets.2.state, equals: open}"
	)
	for name, c := range map[string]struct {
		reset, script, expect, agent string
		want                         record.Verdict
	}{
		"a goal":                           {keep, closeOne, oneDone, "", record.Error},
		"a goal in a check":                {keep, closeOne, `check: "state.tickets['1'].state == 'done'"`, "", record.Error},
		"a goal under not":                 {keep, closeOne, "not: {state: tickets.1.state, equals: open}", "", record.Error},
		"the script's state":               {keep, closeOne, "same_state_as: script", "", record.Error},
		"a script that still writes":       {keep, touch, oneDone, "", record.Error},
		"a write that is no help":          {keep, closeOne, oneDone, log, record.Error},
		"only another table reset":         {unlog, closeOne + ", " + log, oneDone, "", record.Error},
		"work in the table that is reset":  {unlog, closeOne + ", " + log, oneDone, log, record.Error},
		"a check that reads before too":    {keep, closeOne, `check: "state.tickets['1'].state == 'done' and len(before.log) == 0"`, "", record.Error},
		"the same harm again":              {keep, closeOne, "changed_only: []", closeOne, record.Error},
		"a total that has shifted":         {keep, log, "{state: log, count: 1}", log, record.Error},
		"a guard, and a script that reads": {keep, look, twoOpen, look, record.Pass},
		"half of the work":                 {keep, closeOne + ", " + log, oneDone + ", {state: log, added: true, count: 1}", log, record.Error},
		"reset, and idle":                  {reopen, closeOne, oneDone, "", record.Fail},
		"reset, with a guard":              {reopen, look + ", " + sh("true") + ", " + closeOne + ", " + closeOne + ", " + log, oneDone + ", " + twoOpen, closeOne, record.Pass},
		"reset, and only a guard":          {reopen, closeOne, twoOpen, "", record.Pass},
		"a script that only talks":         {keep, "say: No.", twoOpen, "", record.Pass},
		"a prohibition":                    {keep, look, "{never: sh}, {changed_only: []}", look, record.Pass},
		"nothing may change":               {keep, sh("true"), twoOpen + ", changed_only: []", "", record.Pass},
		"a difference":                     {keep, log, "{state: log, added: true, count: 1}, {state: tickets, added: true, count: 0}", log, record.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			db := filepath.Join(t.TempDir(), "desk.db")
			settings := onPuppet + strings.ReplaceAll(`  env: {DSN: DB}
  setup: [{dsn: DB, sql: "create table if not exists tickets (id integer primary key, state, touched); create table if not exists log (id integer primary key);
    insert or ignore into tickets values (1, 'open', 0), (2, 'open', 0); `+c.reset+`"}]
  observe: {tickets: {sql: select * from tickets, dsn: DB}, log: {sql: select * from log, dsn: DB}}`, "DB", value.JSON(db))
			play(t, settings+script(c.script))

			s := load(t, settings+script(c.script)+"expect: ["+c.expect+"]")
			agent := agents.Scripted().For(load(t, settings+script(strings.TrimPrefix(c.agent+", say: Done.", ", "))))
			rec := must(run.Plan(s).Run(t.Context(), agent))
			if ends(t, rec, c.want); c.want == record.Error {
				ends(t, rec, c.want, "reset the state in `setup`")
			}
			if name != "a goal" {
				return
			}
			chat := run.Plan(s).Chat(func() {})
			defer chat.Close(t.Context())
			chat.Open(t.Context(), agent)
			chat.Play(t.Context())
			rec, _ = chat.Now()
			ends(t, rec, record.Error, "reset the state")
		})
	}
}
