package atspi

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/test/testenv"
)

// A fact is what both walks must say of a node. Values are read but not
// compared, since the app's progress bars move.
type fact struct {
	Depth                int
	Role                 uint32
	Name, Text           string
	Sensitive, Clickable bool
}

func facts(list []fact, n *node) []fact {
	f := fact{Depth: n.depth, Role: n.role, Name: n.name, Sensitive: n.is(stateSensitive), Clickable: n.click != nil}
	if n.has("Text") {
		f.Text = n.text
	}
	list = append(list, f)
	for _, child := range n.children {
		list = facts(list, child)
	}
	return list
}

// pyatspi returns a function that has the peer walk the factory's window. Its
// start and its imports are not timed.
func (f *factory) pyatspi() func() (time.Duration, []fact) {
	// Debian's module is for Debian's Python.
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import importlib.util as u; assert u.find_spec('pyatspi')").Run() != nil {
		testenv.Missing(f, "pyatspi", "run scripts/desktop-packages")
	}
	script := must(filepath.Abs("testdata/walk.py"))(f)
	p := must(f.session.Launch(child.Spec{Command: []string{python, script, strconv.Itoa(f.window.PID)}, Pipes: true}))(f)
	f.Cleanup(p.Stop)
	replies := json.NewDecoder(p.Stdout)
	return func() (time.Duration, []fact) {
		var reply struct {
			Took  time.Duration
			Nodes []fact
		}
		fmt.Fprintln(p.Stdin)
		if err := replies.Decode(&reply); err != nil {
			f.Fatalf("%v: %s", err, p.Tail())
		}
		return reply.Took, reply.Nodes
	}
}

// whole walks all of the window, what is hidden too, as a plain script does.
func (f *factory) whole() (time.Duration, []fact) {
	top := f.windows[f.window.ID]
	began := time.Now()
	root, cut, err := f.apps[top.Bus].walk(f.ctx, top, func(*node) bool { return true })
	took := time.Since(began)
	if err != nil || cut {
		f.Fatalf("the walk failed (%v) or was cut short", err)
	}
	return took, facts(nil, root)
}

func (f *factory) agree(peer, ours []fact) {
	if diff := cmp.Diff(peer, ours); diff != "" || len(ours) < 200 {
		f.Fatalf("of %d nodes, these differ (-pyatspi +ours):\n%s", len(ours), diff)
	}
}

func TestTheWalkFindsWhatPyatspiFinds(t *testing.T) {
	f := openFactory(t)
	_, peer := f.pyatspi()()
	_, ours := f.whole()
	f.agree(peer, ours)
}

// BenchmarkBesidePyatspi takes turns with the peer on one process, and reports
// medians. Run it with -benchtime 10x.
func BenchmarkBesidePyatspi(b *testing.B) {
	f := openFactory(b)
	pyatspi := f.pyatspi()
	pyatspi()
	var theirs, ours, observed []time.Duration
	for b.Loop() {
		took, peer := pyatspi()
		theirs = append(theirs, took)
		took, nodes := f.whole()
		ours = append(ours, took)
		f.agree(peer, nodes)
		b.ReportMetric(float64(len(nodes)), "nodes")

		began := time.Now()
		must(f.Snapshot(f.ctx, f.window))(b)
		observed = append(observed, time.Since(began))
	}
	median := func(list []time.Duration) float64 {
		slices.Sort(list)
		return list[len(list)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(theirs), "pyatspi-ms")
	b.ReportMetric(median(ours), "walk-ms")
	b.ReportMetric(median(observed), "snapshot-ms")
	b.ReportMetric(median(theirs)/median(ours), "times-faster")
}
