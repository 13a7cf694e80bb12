package starlark_test

import (
	"runtime"
	"testing"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const logWorld = "world: {kind: starlark, file: w.star, seed: {logs: {main: {items: [{n: 1.50}]}}}}" + rest

// Bytes allocated stand for the work, since they do not depend on the machine's load.
func TestAppendingCostsTheItemAndNotTheList(t *testing.T) {
	testenv.SkipIfShort(t, "it makes thousands of calls")
	for _, body := range []string{
		`state["logs"]["main"]["items"].append({"n": len(state["logs"]["main"]["items"])})`,
		"log = state['logs']['main']\nlog['items'] += [{'n': 1}]",
		"log = state['logs']['main']\nlog['items'].extend([1, 2])\nreturn len(log['items'])",
		"items = state['logs']['main']['items']\nitems.append({'n': len(items)})\nitems += [1]",
		"state['logs']['main'].setdefault('items', []).append({})",
	} {
		given := doing(body)
		given["s.yaml"] = logWorld
		s := load(t, given)
		allocated := func(calls int) uint64 {
			var start, end runtime.MemStats
			w := open(t, s)
			rebuilt, _ := w.Observe(t.Context())
			runtime.ReadMemStats(&start)
			for range calls {
				if _, err := w.Call(t.Context(), "do", value.Object{}); err != nil {
					t.Fatal(err)
				}
				now, _ := w.Observe(t.Context())
				rebuilt = world.Compare(rebuilt, now).Apply(rebuilt)
			}
			runtime.ReadMemStats(&end)
			return end.TotalAlloc - start.TotalAlloc
		}
		if few, many := allocated(200), allocated(2000); many > 13*few {
			t.Errorf("%s: ten times the calls allocate %d times as much", body, many/few)
		}
	}
}

func TestAnAppendIsSeenByAllThatReadsTheList(t *testing.T) {
	for body, want := range map[string]string{
		"end = log['items']\nend.append(2)\nlog['items'].pop(0)\nend.append(len(end))":            `[2,1]`,
		"end = log['items']\nend.append(end == [{'n': 1.5}])":                                     `[{"n":1.50},true]`,
		"end = log.get('items')\nlog['items'] = []\nend.append(2)\nlog['items'].append(len(end))": `[2]`,
		"log.pop('items')\nlog.setdefault('items', []).append(2)":                                 `[2]`,
		"log['items'].append(2)\nlog['items'].append(log['items'].pop())":                         `[{"n":1.50},2]`,
		"log['items'].append(2)\nlog['items'] += log['items']":                                    `[{"n":1.50},2,{"n":1.50},2]`,
		"held = log['items']\nlog['items'] += [2]\nheld.append(len(held))":                        `[{"n":1.50},2,2]`,
		"new = {}\nlog['items'].append(new)\nnew['n'] = len(log['items'])":                        `[{"n":1.50},{"n":2}]`,
		"log['items'].append(2)\nlog['items'] = [str(log)]":                                       `["{\"items\": [{\"n\": 1.5}, 2]}"]`,
		"len = lambda x: x == [{'n': 1.5}]\nlog['items'] = [len(log['items'])]":                   `[true]`,
	} {
		given := doing("log = state['logs']['main']\n" + body)
		given["s.yaml"] = logWorld
		w := open(t, load(t, given))
		_, err := w.Call(t.Context(), "do", value.Object{})
		state, _ := w.Observe(t.Context())
		if got := value.JSON(state.Object("logs").Object("main").Get("items")); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", body, got, err, want)
		}
	}
}
