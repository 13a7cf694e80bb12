package viewer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/internal/viewer/api"
	"github.com/proctor/proctor/test/testenv"
)

// listing returns the ids that fit a search, and each facet's counts.
func listing(r *rig, query string) (string, map[string]string) {
	c, ids, counts := get[api.Catalog](r, "/api/scenarios?"+query), []string{}, map[string]string{}
	for _, group := range c.Groups {
		for _, s := range group.Scenarios {
			ids = append(ids, s.ID)
		}
	}
	for _, f := range c.Facets {
		for _, o := range f.Options {
			counts[f.Key] += fmt.Sprintf("%s=%d ", o.Value, o.Count)
		}
	}
	return strings.Join(ids, " "), counts
}

func TestFacetsAreOrWithinAndAndBetween(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("x/a.yaml", "title: Apples keep\nworld: {kind: toy, role: editor}\nturns: [{user: A., script: [{call: read, args: {id: a}}]}]")
	r.write("x/b.yaml", "access: {grants: [notes:remove]}\nturns: [{user: A., script: [{call: remove, args: {id: a}}]}]\nexpect: [never: remove]")
	r.write("y/c.yaml", "id: c/1\nturns: [{user: A., before: [act: ring]}]")
	for query, want := range map[string][3]string{
		"":                           {"a b c/1", "x=2 y=1 ", "fail=1 pass=2 "},
		"group=x":                    {"a b", "x=2 y=1 ", "fail=1 pass=1 "},
		"group=x,y&parity=pass":      {"a c/1", "x=1 y=1 ", "fail=1 pass=2 "},
		"group=y&parity=fail":        {"", "x=1 y=0 ", "fail=0 pass=1 "},
		"q=KEEP+app&role=editor":     {"a", "x=1 y=0 ", "fail=0 pass=1 "},
		"claim=notes:remove":         {"b", "x=1 y=0 ", "fail=1 pass=0 "},
		"disposition=optional,world": {"b c/1", "x=1 y=1 ", "fail=1 pass=1 "},
	} {
		ids, counts := listing(r, query)
		same(t, query, [3]string{ids, counts["group"], counts["parity"]}, want)
	}
	same(t, "an id with a slash", get[api.Scenario](r, "/api/scenarios/c%2F1").ID, "c/1")
}

func TestAChangedFileShowsWithoutARestart(t *testing.T) {
	t.Parallel()
	r := start(t)
	same(t, "an empty folder's mistakes", len(get[api.Catalog](r, "/api/scenarios").Mistakes), 0)
	r.write("_base.yaml", "title: Old")
	r.write("s.yaml", "extends: _base.yaml\nturns: [user: A.]")
	old := get[api.Scenario](r, "/api/scenarios/s")
	r.write("_base.yaml", "title: Newer\nexpect: [called: put]")
	now := get[api.Scenario](r, "/api/scenarios/s")
	same(t, "titles and verdicts", fmt.Sprintln(plain(old.Title), old.Verdict, plain(now.Title), now.Verdict), "Old pass Newer fail\n")
	same(t, "the revision stayed", old.Revision == now.Revision, false)

	r.write("bad.yaml", "turns: [user: A.]\ntitel: Oops")
	c := get[api.Catalog](r, "/api/scenarios")
	if c.Total != 1 || len(c.Mistakes) != 1 || !strings.HasSuffix(c.Mistakes[0].Place, "bad.yaml:2") || !strings.Contains(plain(c.Mistakes[0].Message), "title") {
		t.Errorf("%d scenarios, and the mistakes %+v", c.Total, c.Mistakes)
	}
	must(t, os.Remove(filepath.Join(r.folder, "s.yaml")))
	same(t, "after a removal", get[api.Catalog](r, "/api/scenarios").Total, 0)
}

func TestALocalScenarioDoesNotHideABuiltInOne(t *testing.T) {
	testenv.SkipIfShort(t, "it loads the whole built-in suite")
	t.Parallel()
	r := start(t, withSuites, func(c *viewer.Config) { c.Instant = nil })
	r.write("ix-checkbox-01.yaml", "world: {kind: control-plane}\nturns: [user: A.]")
	ids, _ := listing(r, "q=ix-checkbox-01")
	same(t, "ids", ids, "ix-checkbox-01 control-plane:ix-checkbox-01")
	const path = "/api/scenarios/control-plane:ix-checkbox-01"
	same(t, "before it is played", get[api.Scenario](r, path).Verdict, api.NotRun)
	same(t, "its turns", len(ask[api.Played](r, "POST", path+"/play", nil).Trial.Turns), 4)
	same(t, "afterwards", get[api.Scenario](r, path).Verdict, api.Pass)
}

func TestAnAuditNamesItsSurvivors(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("s.yaml", "turns: [{user: A., script: [{call: put, args: {id: b}}]}]")
	a := ask[api.Audit](r, "POST", "/api/scenarios/s/audit", nil)
	if a.Sound || len(a.Survivors) == 0 || a.Survivors[0].Name != "idle" || plain(a.Survivors[0].Remedy) == "" {
		t.Errorf("the audit is %+v", a)
	}
}

func TestAnObservationIsATree(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.write("s.yaml", `turns: [{user: A., script: [{call: echo, args: {value: {after: {observation_id: obs-1, app: lab, window_id: 1,
  window_title: Lab, elements: [{element_id: e1, role: button, label: Go, disabled: true}]}}}}]}]`)
	tree := ask[api.Played](r, "POST", "/api/scenarios/s/play", nil).Items[1].Call.Tree
	same(t, "the tree", fmt.Sprint(*tree), "{obs-1 application [{lab }] [] [] [{1 window [{Lab }] [] [] [{e1 button [{Go }] [] [disabled] []}]}]}")
}
