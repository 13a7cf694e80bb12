package mcp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/scripted"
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
		`"d":{"folder":true},"d/t":{"text":"é\r\n"},"long":`+summarize([]byte(strings.Repeat("y\n", 1<<19)+"y")).String()+`,"loop":{"link":"loop"},"out":{"link":"../home"},"pipe":{"special":true}}`)
}

func TestObserversRefuseWhatIsTooMuchOrUnclear(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/endless" {
			http.NotFound(w, r)
			return
		}
		for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	}))
	defer web.Close()
	at := must(newSite())
	defer func() { must(0, at.remove()) }()
	must(0, layOut([]file{{path: "big/file"}, {path: "many/0"}, {path: "a.db"}}, at.scratch))
	must(0, os.Truncate(at.path("big/file"), 1<<40))
	must(0, os.Symlink(t.TempDir(), at.path("link")))
	for i := range maxEntries {
		must(0, os.Link(at.path("many/0"), filepath.Join(at.path("many"), fmt.Sprint("n", i))))
	}
	const sql = `{"dsn": "a.db", "sql": `
	for observer, want := range map[string]string{
		`{"folder": "big"}`:  "with file the folder holds more than 64 MiB",
		`{"folder": "many"}`: "more than 10000 files",
		`{"folder": "link"}`: "escapes",
		`{"folder": "` + filepath.Join(t.TempDir(), "typo") + `"}`: "no such file",
		`{"command": ["yes"]}`:                                     "more than 16 MiB",
		`{"command": ["sleep", "600"], "timeout": "10ms"}`:         "longer than its timeout of 10ms",
		`{"command": ["echo", "hello"], "format": "json"}`:         "it gave no JSON",
		`{"command": ["false"], "format": "json"}`:                 "exit status 1",
		`{"url": "` + web.URL + `/endless"}`:                       "more than 16 MiB",
		`{"url": "` + web.URL + `"}`:                               "404",
		sql + `"select 1 id union all select 1"}`:                  `two rows have the key "1"`,
		sql + `"select null id"}`:                                  "is null",
		sql + `"select 1 id, 2 id"}`:                               "two columns",
		sql + `"select 1 sku where 0"}`:                            "has no \"id\"",
		sql + `"create table t (id)"}`:                             "readonly",
		`{"dsn": "typo.db", "sql": "select 1 id"}`:                 "there is no database at",
		`{"dsn": "postgres://a:canary/pw@:x/", "sql": "select 1"}`: "its dsn cannot be read",
		sql + `"with recursive n(id) as (select 1 union all select id+1 from n) select id, zeroblob(8000000) b from n"}`: "more than 64 MiB",
	} {
		s, problems := readSettings(t.Context(), object(`{"servers": {"s": {"command": ["x"]}}, "observe": {"o": `+observer+`}}`))
		o := newObserver(s.observers[0], at)
		if _, err := within(t.Context(), o.part, o.read); problems != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v; want %q", observer, problems, err, want)
		}
	}
	full := table{keys: []string{"id"}, count: maxRows - 1}
	same(t, fmt.Sprint(full.add(object(`{"id": 1}`)), full.add(object(`{"id": 2}`))), `"<nil> it gave more than 100000 rows; select fewer"`)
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
	for statement, want := range map[string]string{
		"create table t (id int)":                  "read-only transaction",
		"select 1 id, repeat('x', 70000000)":       "more than 64 MiB",
		"select generate_series(1, 1000000000) id": "more than 100000 rows",
	} {
		q := &query{part: part{Object: object(`{"sql": "` + statement + `"}`)}, database: &postgres{dsn: admin}}
		if _, err := q.read(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
}
