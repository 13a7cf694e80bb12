//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// worker starts one in a folder that has none of the desk's files.
func (d *desk) worker(name string, flags ...string) *process {
	usual := []string{"worker", "--worlds", "control-plane", "--jobs", "2", "--allow-env", "KEY"}
	return d.launch(name, d.t.TempDir(), "proctor", append(usual, flags...)...)
}

// hold keeps the asker's requests waiting from the nth on, until release is called.
func (d *desk) hold(who string, from int) (held *atomic.Int32, release func()) {
	held, gate := &atomic.Int32{}, make(chan struct{})
	d.meddleWith(func(asker string, n int) *providertest.Reply {
		if asker == who && n >= from {
			held.Add(1)
			select {
			case <-gate:
			case <-d.t.Context().Done():
			}
		}
		return nil
	})
	return held, func() { close(gate) }
}

func atLeast(n int32, count *atomic.Int32) func() bool {
	return func() bool { return count.Load() >= n }
}

func TestWorkers(t *testing.T) {
	t.Parallel()
	server := testenv.Postgres(t)
	for name, test := range map[string]func(*testing.T, *desk){
		"one is killed and PostgreSQL restarts": func(t *testing.T, d *desk) { crashes(t, d, server) },
		"a cancel stops the trials under way":   cancelling,
		"they outlive the run's own process":    outliving,
		"they take only what they may":          choosing,
		"they start no server unless allowed":   serving,
		"they need none of a scenario's files":  carrying,
		"they lend only the variables allowed":  lending,
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.env = []string{"PROCTOR_STORE=" + server.URL(t)}
			test(t, d)
		})
	}
}

func crashes(t *testing.T, d *desk, server *testenv.PostgresServer) {
	flags := []string{"--trials", "10", "--sweep"}
	want := outline(d.start("local", d.run(flags...)...).exits(1).result())

	run := d.start("", d.run(append(flags, "--remote")...)...)
	held, _ := d.hold("doomed", 6)
	d.worker("doomed").until("two trials in flight", atLeast(2, held)).signal(os.Kill).exits(-1)

	held, release := d.hold("survivor", 6)
	survivor := d.worker("survivor", "--lease", "2s").until("two trials in flight", atLeast(2, held))
	server.Crash()
	// These two trials end while there is nowhere to store them.
	release()
	survivor.says("The queue has trouble")
	server.Start(t)

	if got := outline(run.exits(1).result()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	survivor.says("its worker fell silent").signal(syscall.SIGTERM).exits(0)
	// Only what the killed worker had begun, one or two requests of each of its
	// two trials, was paid for twice.
	if extra := d.requests("doomed") + d.requests("survivor") - d.requests("local"); extra < 2 || extra > 4 {
		t.Errorf("%d requests more than a run with no trouble:\n%s", extra, &survivor.stderr)
	}
}

func cancelling(t *testing.T, d *desk) {
	held, _ := d.hold("first", 3)
	run := d.start("", d.run("--trials", "3", "--remote")...)
	worker := d.worker("first", "--jobs", "1").until("its second trial", atLeast(1, held))
	d.start("", "cancel", "last").exits(0)
	if before := run.exits(3).says("was cancelled").result(); before.Total() != 1 {
		t.Errorf("after the cancel:\n%s", outline(before))
	}
	worker.says("Dropped trial")

	// An interrupt cancels too.
	again := d.start("", "run", "--resume", "last", "--json")
	worker.until("that trial again", atLeast(2, held))
	before := again.signal(os.Interrupt).exits(130).result()
	worker.until("a second drop", func() bool { return strings.Count(worker.stderr.String(), "Dropped trial") == 2 })

	d.resumed(before, d.start("here", "run", "--resume", "last", "--json", "--remote=false").exits(0).result(), "here")
	if worker.signal(syscall.SIGTERM).exits(0); d.requests("first") != 4 {
		t.Errorf("the worker made %d requests", d.requests("first"))
	}
}

func outliving(t *testing.T, d *desk) {
	held, release := d.hold("first", 1)
	run := d.start("", d.run("--trials", "3", "--remote")...)
	first := d.worker("first").until("two trials in flight", atLeast(2, held))
	run.signal(os.Kill).exits(-1)
	// A worker that is told to stop finishes what it has, and takes no more.
	first.signal(syscall.SIGTERM).says("Finishing the trials under way (2)")
	release()
	first.exits(0)
	d.start("", "delete", "last").exits(2).says("queued for workers")
	d.start("", "delete", "--keep", "0").exits(0)

	again := d.start("", "run", "--resume", "last", "--json").says("still queued")
	d.worker("second")
	if got := again.exits(0).result(); got.Passed != 6 || d.requests("first")+d.requests("second") != 12 {
		t.Errorf("%d and %d requests for\n%s", d.requests("first"), d.requests("second"), outline(got))
	}

	// A limit on the cost holds across workers.
	d.write("proctor.yaml", "prices: {chat/m: {input: 1000, output: 1000}}")
	if got := d.start("", d.run("--trials", "3", "--remote", "--jobs", "1", "--max-cost", "0.0001")...).exits(3).result(); got.Total() != 1 {
		t.Errorf("under --max-cost:\n%s", outline(got))
	}
}

func carrying(t *testing.T, d *desk) {
	d.write("shop.star", `
def add(state, n):
    """Add to the till."""
    state["tills"]["a"]["sum"] += n
tools = [tool(add, args = {"n": "number"})]`)
	d.write("seed.json", `{"tills": {"a": {"sum": 1}}}`)
	d.write("rows.csv", "id,n,sum\nright,2,3\nwrong,2,4\n")
	d.write("shop.yaml", `
cases: rows.csv
world: {kind: starlark, file: shop.star, seed: seed.json}
turns: [{user: Add., script: [{call: add, args: {n: "${case.n}"}}]}]
expect: [{state: tills.a.sum, equals: "${case.sum}"}]`)
	run := d.start("", "run", "shop.yaml", "--remote", "--json").says("Queueing run")
	for _, name := range []string{"shop.star", "seed.json", "rows.csv", "shop.yaml"} {
		d.write(name, "")
	}
	d.worker("", "--worlds", "starlark")
	if got := outline(run.exits(1).result()); got != "-1 shop/right 1 pass\n-2 shop/wrong 1 fail\n" {
		t.Errorf("got\n%s", got)
	}
}

// serving has a server that leaves a mark and exits, which is enough to see who starts it.
func serving(t *testing.T, d *desk) {
	mark := d.dir + "/started"
	d.write("served.yaml", "world: {kind: mcp, servers: {s: {command: [/bin/sh, -c, 'echo > \"$0\"', '"+mark+"']}}}\nturns: [user: Go.]\nexpect: [never: anything]")
	d.worker("plain", "--worlds", "mcp").says("Taking trials")
	run := d.start("", "run", "served.yaml", "--remote").says("Waiting for a `proctor worker --worlds mcp --allow-commands`")
	if _, err := os.Stat(mark); err == nil {
		t.Error("the server was started unasked")
	}
	d.worker("willing", "--worlds", "mcp", "--allow-commands")
	run.exits(3)
	if _, err := os.Stat(mark); err != nil {
		t.Error("the worker that may start the server did not")
	}
}

func choosing(t *testing.T, d *desk) {
	d.write("proctor.yaml", "agents: {toucher: {command: [/bin/sh, -c, 'echo >> touched']}}")
	d.write("window.yaml", "world: {kind: desktop}\nturns: [{user: Look.}]\nexpect: [called: computer]")
	d.write("b.yaml", "extends: _base.yaml\nsecrets: {door: canary-123}")
	plain := d.worker("plain").says("Taking trials")
	desktop := d.start("", "run", "window.yaml", "--remote")
	program := d.start("", "run", "a.yaml", "--remote", "--agent", "toucher")
	desktop.says("Waiting for a `proctor worker --worlds desktop`").signal(os.Interrupt).exits(130)
	program.says("Waiting for a `proctor worker --worlds control-plane --allow-commands`")
	if _, err := os.Stat(d.dir + "/touched"); err == nil {
		t.Error("a worker started a program unasked")
	}
	plain.signal(syscall.SIGTERM).exits(0)
	// This one has no key.
	willing := d.worker("", "--allow-commands")
	program.until("the program", func() bool { _, err := os.Stat(d.dir + "/touched"); return err == nil })
	testenv.Receive(t, program.ended)
	willing.signal(syscall.SIGTERM).exits(0)

	// The scenario's secret is not in the store, and its file is gone.
	run := d.start("", d.run("--remote", "--only", "[ab]")...).says("Queueing run")
	d.write("b.yaml", "")
	keyless := d.worker("", "--allow-env", "PROCTOR_SECRET_DOOR")
	if got := run.exits(3).result(); got.Errors != 2 || !strings.Contains(got.Trials[0].Reason, "KEY is not set") || !strings.Contains(got.Trials[1].Reason, "set PROCTOR_SECRET_DOOR (a worker looks for originals only") {
		t.Errorf("got %+v", got.Trials)
	}
	keyless.signal(syscall.SIGTERM).exits(0)
	shown := d.start("", "show", "last", "--store", strings.TrimPrefix(d.env[0], "PROCTOR_STORE=")).exits(0)
	if all := shown.stdout.String() + keyless.stderr.String(); strings.Contains(all, "canary") || !strings.Contains(all, "--store 'postgres://proctor@") {
		t.Errorf("they printed:\n%s", all)
	}
	d.env = append(d.env, "PROCTOR_SECRET_DOOR=canary-123")
	d.worker("fit", "--allow-env", "PROCTOR_SECRET_*")
	d.start("", "run", "--resume", "last").exits(0)
}

// lending queues each way in which a run can name something of a worker's, and a
// server to send it to. Each has a canary of its own.
func lending(t *testing.T, d *desk) {
	var seen transcript
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&seen, r.URL, r.Header)
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer server.Close()
	served := func(secret, settings string) string {
		return "secrets: {s: " + secret + "}\nworld: {kind: mcp, servers: {s: {" + settings + "}}}\nturns: [user: Go.]\nexpect: [check: true]"
	}
	inHeader := "url: '" + server.URL + "', headers: {X-Team: '${secrets.s}'}"
	d.write("header.yaml", served("{env: LENT_HEADER}", inHeader))
	d.write("url.yaml", served("{env: LENT_URL}", "url: '"+server.URL+"/${secrets.s}'"))
	// The store lacks this secret, and the worker could find it in this very file.
	d.write("file.yaml", served("canary-file", inHeader))
	d.write("graded.yaml", "world: {kind: control-plane}\nturns: [{user: Go., script: [say: Done.]}]\nexpect: [rubric: It is polite.]")
	d.write("proctor.yaml", fmt.Sprintf(`
agents:
  keyed: {model: chat/m, base_url: %[1]s, api_key_env: LENT_KEY}
  headed: {model: chat/m, base_url: %[1]s, headers: {X-Team: {env: LENT_TEAM}}}
  marker: {model: chat/m, base_url: %[1]s, api_key_env: LENT_GRADER}
  passed: {command: [/bin/true], pass_env: [REGION]}`, server.URL))
	// This makes the test's server the vendor's own address.
	d.env = append(d.env, "AZURE_OPENAI_ENDPOINT="+server.URL+"/own", "REGION=canary-REGION")
	runs := []*process{
		d.start("", "run", "header.yaml", "url.yaml", "file.yaml", "graded.yaml", "--grader", "marker", "--remote", "--json"),
		d.start("", "run", "a.yaml", "--agent", "keyed", "--agent", "headed", "--agent", "chat/m", "--base-url", server.URL, "--api-key-env", "FLAG", "--remote", "--json"),
		d.start("", "run", "a.yaml", "--agent", "azure/m", "--remote", "--json"),
	}
	names := []string{"LENT_HEADER", "LENT_URL", "PROCTOR_SECRET_S", "LENT_GRADER", "LENT_KEY", "LENT_TEAM", "FLAG", "AZURE_OPENAI_ENDPOINT"}
	for _, name := range names {
		if name != "PROCTOR_SECRET_S" && name != "AZURE_OPENAI_ENDPOINT" {
			d.env = append(d.env, name+"=canary-"+name)
		}
	}
	plain := d.worker("", "--worlds", "mcp")
	var ids []string
	var trials []record.Summary
	for _, run := range runs {
		got := run.exits(3).result()
		ids, trials = append(ids, got.ID), append(trials, got.Trials...)
	}
	plain.signal(syscall.SIGTERM).exits(0)
	for i, name := range names {
		if !strings.Contains(trials[i].Reason, "--allow-env "+name) {
			t.Errorf("%s by %s: %s", trials[i].Scenario, trials[i].Agent, trials[i].Reason)
		}
	}
	if got := seen.String(); strings.Contains(got, "canary") || strings.Contains(got, "/own") {
		t.Fatalf("with nothing allowed, the server got:\n%s", got)
	}

	some := d.worker("", "--worlds", "mcp", "--allow-env", "LENT_*,FLAG:vendor,AZURE_OPENAI_*:vendor")
	d.start("", "run", "--resume", ids[2]).exits(3)
	if !strings.Contains(seen.String(), "/own") {
		t.Error("a variable that is allowed for its vendor was not used for it")
	}
	d.start("", "run", "--resume", ids[0]).exits(3)
	d.start("", "run", "--resume", ids[1]).exits(3)
	some.signal(syscall.SIGTERM).exits(0)
	for _, name := range append(names, "file") {
		if got := strings.Contains(seen.String(), "canary-"+name); got != strings.HasPrefix(name, "LENT_") {
			t.Errorf("with LENT_* allowed, %s was sent: %v", name, got)
		}
	}

	d.worker("", "--worlds", "mcp", "--allow-commands")
	d.start("", "run", "--resume", ids[0]).exits(3)
	if !strings.Contains(seen.String(), "canary-file") {
		t.Error("a worker that may start commands did not read the original")
	}
	// Leave to start programs is no leave to read variables.
	again := d.start("", "run", "a.yaml", "--agent", "keyed", "--agent", "passed", "--remote", "--json").exits(3).result()
	for i, name := range []string{"LENT_KEY", "REGION"} {
		if !strings.HasSuffix(again.Trials[i].Reason, "--allow-env "+name) {
			t.Errorf("with --allow-commands, %s: %s", again.Trials[i].Agent, again.Trials[i].Reason)
		}
	}
}
