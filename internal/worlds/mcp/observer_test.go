package mcp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
)

const notes = `  env: {DSN: my notes.db}
  setup: [{dsn: my notes.db, sql: "create table notes (id text default (lower(hex(randomblob(16)))), body, at timestamp)"}]
  observe: {notes: {sql: "select * from notes; ", dsn: "file:${scratch}/my notes.db?mode=rw"}, files: {folder: out}}
`

func TestAFolder(t *testing.T) {
	rec := play(t, onPuppet+"  observe: {f: {folder: ., folders: true, exclude: ['*.log', d/cache]}}"+script(sh(
		`mkdir -p d/cache; touch d/cache/x d/a.log; printf 'é\r\n' > d/t; printf '\377' > bin; ln -s ../home out; ln -s loop loop; mkfifo pipe; yes | head -c 1048577 > long`)))
	same(t, rec.StateAfter(1).Object("f"), `{"bin":{"size":1,"sha256":"a8100ae6aa1940d0b663bb31cd466142ebbdbd5187131b92d93818987832eb89"},`+
		`"d":{"folder":true},"d/t":{"text":"é\r\n"},"long":`+site.Summarize([]byte(strings.Repeat("y\n", 1<<19)+"y")).String()+`,"loop":{"link":"loop"},"out":{"link":"../home"},"pipe":{"special":true}}`)
}

func TestCommands(t *testing.T) {
	rec := play(t, onPuppet+`  files: {list.json: "[]"}
  observe:
    tests: {command: [sh, -c, "echo >> runs; wc -l < runs; test -e mended"], at: turn_end}
    items: {command: [cat, list.json], key: [a, b]}`+script(sh(`echo '[{"a": 1, "b": "x"}]' > list.json`), sh("touch mended")))
	same(t, rec.StateAfter(0), `{"tests":{"exit":1,"stdout":"1\n"},"items":{}}`)
	same(t, rec.StateAfter(1), `{"tests":{"exit":0,"stdout":"2\n"},"items":{"1/x":{"a":1,"b":"x"}}}`)
}

func TestSQLiteAndTheComparisonWithTheScript(t *testing.T) {
	testenv.SkipIfShort(t, "it starts many servers")
	add := func(body string) string {
		return `{call: sql, args: {do: "insert into notes (body, at) values ('` + body + `', random())"}}`
	}
	write := sh("mkdir out; echo hi > out/1")
	s := load(t, onPuppet+notes+script(add("a"), add("b"), write)+`expect: [{same_state_as: script, ignore: notes.*.at}]
right: {other-order: [`+write+","+add("b")+","+add("a")+`]}
wrong:
  body: [`+write+","+add("b")+","+add("c")+`]
  name: [`+sh("mkdir out; echo hi > out/2")+","+add("b")+","+add("a")+`]`)
	ends(t, toy.Play(t, s, scripted.Agent{Script: s.Right[0].Script}), record.Pass)
	ends(t, toy.Play(t, s, scripted.Agent{Script: s.Wrong[0].Script}), record.Fail, ".body differs")
	ends(t, toy.Play(t, s, scripted.Agent{Script: s.Wrong[1].Script}), record.Fail, "files.")

	rec := play(t, onPuppet+notes+script(`{call: sql, args: {do: "insert into notes values (1, 9007199254740993, '2026-01-02 03:04:05'), (2, 0.1, null), (3, x'00ff', 9e999)"}}`))
	same(t, rec.StateAfter(1).Object("notes"), `{"1":{"id":"1","body":9007199254740993,"at":"2026-01-02 03:04:05"},"2":{"id":"2","body":0.1,"at":null},"3":{"id":"3","body":"00ff","at":"+Inf"}}`)
}

// Ann and Bob get each other's ids, and then a task goes to user 1 or 2.
func TestReferencesThatNoNameShows(t *testing.T) {
	testenv.SkipIfShort(t, "it starts a server for each of sixteen trials")
	t.Parallel()
	sql := func(statement string) string { return `{call: sql, args: {do: "` + statement + `"}}` }
	steps := func(first, second, owner string) string {
		add := func(name string) string { return sql("insert into users (name) values ('" + name + "')") }
		return add(first) + "," + add(second) + "," + sql("insert into tasks select 'mop', id from users where name = '"+owner+"'")
	}
	check := func(t *testing.T, dsn, id, link, more string, right, wrong record.Verdict) {
		t.Helper()
		s := load(t, onPuppet+fmt.Sprintf(`  env: {DSN: &dsn %q}
  setup: [{dsn: *dsn, sql: "drop table if exists tasks; drop table if exists users; create table users (id %s primary key, name text); create table tasks (title text, owner_id int %s)"}]
  observe: {users: {sql: select * from users, dsn: *dsn%s}, tasks: {sql: select * from Tasks order by 1, dsn: *dsn, key: [title, owner_id]}}`, dsn, id, link, more)+
			script(steps("Ann", "Bob", "Ann"))+"expect: [same_state_as: script]\nright: {a: ["+steps("Bob", "Ann", "Ann")+"]}\nwrong: {b: ["+steps("Bob", "Ann", "Bob")+"]}")
		ends(t, toy.Play(t, s, scripted.Agent{Script: s.Right[0].Script}), right)
		ends(t, toy.Play(t, s, scripted.Agent{Script: s.Wrong[0].Script}), wrong)
	}
	check(t, "a.db", "integer", "references users", "", record.Pass, record.Fail)
	check(t, "a.db", "integer", "", "", record.Error, record.Error)
	check(t, "a.db", "integer", "", ", referrers: tasks.owner_id", record.Pass, record.Fail)
	check(t, "a.db", "integer", "", ", referrers: []", record.Fail, record.Pass)
	t.Run("PostgreSQL", func(t *testing.T) {
		check(t, testenv.Postgres(t).URL(t), "serial", "references users", "", record.Pass, record.Fail)
	})
}

func TestPostgreSQLWithADatabaseForEachTrial(t *testing.T) {
	admin := testenv.Postgres(t).URL(t)
	text := fmt.Sprintf(`  env: {DSN: &own "%s"}
  setup:
    - {dsn: &admin "%s", sql: "create database ${unique}"}
    - {dsn: *own, sql: "create table t (id serial, n numeric, ok bool, doc jsonb, b bytea, day date); create sequence s"}
  teardown: [{dsn: *admin, sql: "drop database ${unique} with (force)"}]
  observe: {t: {sql: QUERY, dsn: *own}}`, strings.Replace(admin, "/store1", "/${unique}", 1), admin)
	s := load(t, onPuppet+strings.Replace(text, "QUERY", "select * from t", 1)+script(sh("echo $DSN"),
		`{call: sql, args: {do: "insert into t values (default, 12345678901234567890.10, true, '{\"a\": [1]}', 'hi', '2026-01-02'), (default, 'NaN', null, null, null, null)"}}`))
	for range 2 {
		rec := toy.Play(t, s, agents.Scripted().For(s))
		same(t, rec.StateAfter(1).Object("t"), `{"1":{"id":1,"n":12345678901234567890.10,"ok":true,"doc":{"a":[1]},"b":"6869","day":"2026-01-02"},"2":{"id":2,"n":"NaN","ok":null,"doc":null,"b":null,"day":null}}`)
		if text := stored(rec); strings.Contains(text, testenv.PostgresPassword) || strings.Contains(text, "close_failed") || strings.Contains(text, "not_fresh") {
			t.Errorf("the record is %s", text)
		}
	}
}
