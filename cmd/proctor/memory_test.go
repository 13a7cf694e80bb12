//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
)

const tooMuchMemory = "it needs more than 256 MiB of memory"

func starlarkScenario(file string) string {
	return "world: {kind: starlark, file: " + file + ", max_steps: 1000000000}\nturns: [{user: Go, script: [call: work]}]\nexpect: [called: work]\n"
}

func worldThat(body string) string {
	return "def work(state):\n  'Works.'\n  " + strings.ReplaceAll(body, "\n", "\n  ") + "\ntools = [tool(work)]\n"
}

// underCap returns the output and the exit status of a command that has 1 GiB.
func underCap(t *testing.T, contents files, line string) (string, int) {
	testenv.SkipIfShort(t, "it goes past a limit")
	dir := t.TempDir()
	lay(t, dir, contents)
	cmd := capped(t, testenv.PlainCommand(t, "proctor"), dir, line, 1024)
	out, _ := cmd.CombinedOutput() // the status says how it ended
	return string(out), cmd.ProcessState.ExitCode()
}

func TestAStarlarkWorldThatEatsMemoryCostsItsTrial(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"s = 'ab'\nwhile True: s += s":                             tooMuchMemory,
		"l = [0]\nwhile True: l.extend(l)":                         tooMuchMemory,
		"'ab' * 500000000":                                         tooMuchMemory,
		"s = 'ab'\nwhile True: s = '-'.join([s, s, s])":            tooMuchMemory,
		"s = 'aa'\nwhile True: s = s.replace('a', s)":              tooMuchMemory,
		"s = 'ab'\nwhile True: s = '{0}{0}'.format(s)":             tooMuchMemory,
		"s = 'ab'\nwhile True: s = '%r%r' % (s, s)":                tooMuchMemory,
		"make = list\nmake(range(1 << 30))":                        tooMuchMemory,
		"max(*range(1 << 30))":                                     tooMuchMemory,
		"json.indent('[' * 5000 + ']' * 5000, indent = ' ' * 999)": tooMuchMemory,
		"json.encode_indent([[1] * 99999], prefix = ' ' * 99999)":  tooMuchMemory,
		"json.encode(['ab' * 9999] * 99999)":                       tooMuchMemory,
		"['ab' * 99999 for i in range(99999)]":                     tooMuchMemory,
		"l = []\nwhile True: l.append({'n': len(l)})":              tooMuchMemory,
		"l = [0] * 99999\nk = []\nwhile True: k += [l[1:]]":        tooMuchMemory,
		"n = 7\nwhile True: n *= n":                                "the product would have more than 10000 digits",
	} {
		out, status := underCap(t, files{"s.yaml": starlarkScenario("w.star"), "w.star": worldThat(body)}, "proctor run s.yaml")
		if status != 3 || !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
			t.Errorf("%s\nexited with %d:\n%.500s", body, status, out)
		}
	}
}

func TestAStarlarkFileThatEatsMemoryAtItsTopIsRefused(t *testing.T) {
	t.Parallel()
	out, status := underCap(t, files{
		"s.yaml": starlarkScenario("w.star"), "w.star": "load('big.star', 's')\n" + worldThat("pass"), "big.star": "s = 'ab'\nwhile True: s += s\n",
	}, "proctor run s.yaml")
	if status != 2 || !strings.Contains(out, "big.star:2: "+tooMuchMemory) {
		t.Errorf("it exited with %d:\n%.500s", status, out)
	}
}

func TestTrialsBesideOneThatEatsMemoryAreUnharmed(t *testing.T) {
	t.Parallel()
	out, status := underCap(t, files{
		"greedy.yaml": starlarkScenario("greedy.star"), "greedy.star": worldThat("l = []\nwhile True: l.append('ab' * 9999)"),
		// This one makes twice the limit, but keeps little of it.
		"busy.yaml": starlarkScenario("busy.star"), "busy.star": worldThat("s = ''\nfor i in range(10000): s += '0123456789'"),
	}, "proctor run . --trials 4 --jobs 8 --json")
	if status != 3 || strings.Count(out, tooMuchMemory) < 4 || !strings.Contains(out, `"passed": 4`) {
		t.Errorf("it exited with %d:\n%.1500s", status, out)
	}
}

func TestAbsurdTrialsAreRefused(t *testing.T) {
	t.Parallel()
	out, status := underCap(t, files{"s.yaml": plain}, "proctor run s.yaml --trials 2000000000")
	if status != 2 || !strings.Contains(out, "at most 1000000 trials") {
		t.Errorf("it exited with %d:\n%.500s", status, out)
	}
}
