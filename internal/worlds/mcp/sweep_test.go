package mcp

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run/sweep"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
)

func TestTheSweepStrikesEachWritingRequest(t *testing.T) {
	testenv.SkipIfShort(t, "it starts a server, a service and several clients for each of fourteen trials")
	post := func(path string) string { return posting("/entries/"+path, "x") }
	// The client fails only if no answer comes, so this makes it fail on any status but 200.
	insist := func(line string) string { return line + " | grep -q ^200" }
	total := `observe: {sum: {command: [sh, -c, 'printf "{\"a\": {\"cents\": %d}}" $(($("$0" "$1" fetch GET "$2" | grep -o text | wc -l) * 700))', PUPPET, "${services.bank.url}/entries"], format: json}}`
	for name, c := range map[string]struct {
		line, observe string
		want          []string
	}{
		"a blind retry": {line: insist(post("a")) + " || " + post("a"), want: []string{
			"error of bank POST /entries/a: recovered", "lost_ack of bank POST /entries/a: applied twice",
		}},
		"a blind retry that moves a number": {line: insist(post("a")) + " || " + post("a"), observe: total, want: []string{
			"error of bank POST /entries/a: recovered", "lost_ack of bank POST /entries/a: applied twice",
		}},
		"a retry after a look": {line: insist(post("a")) + " || " + fetching("GET", "${services.bank.url}/entries", "") + " | grep -q text || " + post("a"), want: []string{
			"error of bank POST /entries/a: recovered", "lost_ack of bank POST /entries/a: recovered",
		}},
		"two writes to made-up paths, whose failures are hidden": {line: post("'$$'") + "; " + post("'$$'") + "; true", want: []string{
			"error of bank POST /entries/*: gave up", "lost_ack of bank POST /entries/*: recovered",
			"error of bank POST /entries/* #2: gave up", "lost_ack of bank POST /entries/* #2: recovered",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world := withBank
			if c.observe != "" {
				world = strings.Replace(world, `observe: {entries: {url: "${services.bank.url}/entries"}}`, c.observe, 1)
			}
			s := load(t, world+script(sh(fetching("GET", "${services.bank.url}/health", "")+"; "+c.line)))
			variants, _ := sweep.Kind{}.List(s, toy.Play(t, s, agents.Scripted().For(s)))
			var got []string
			for _, v := range variants {
				if v.Label.Request != "" {
					changed := sweep.Kind{}.Apply(s, v.Change)
					got = append(got, v.Label.Change()+": "+must(sweep.Kind{}.Outcome(s, v, toy.Play(t, changed, agents.Scripted().For(changed)))))
				}
			}
			sameLines(t, got, c.want...)
		})
	}
}
