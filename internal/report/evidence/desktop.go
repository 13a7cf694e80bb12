package evidence

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// desktopWorld is the one world whose ledgers are read. Package desktop describes them.
const desktopWorld = "desktop"

var (
	mutations   = []string{"click_element", "set_value"}
	actionTypes = append([]string{"list_apps", "observe", "wait"}, mutations...)
)

// addDesktop fills in the trial's desktop facts from the world's ledgers only. A call's arguments
// and result are not trusted to say which window was acted on, or who owns it.
func (t *Trial) addDesktop(rec *record.Trial) {
	session := rec.Seed.Object("desktop").Object("session")
	if session.Len() == 0 {
		return // the world was never opened
	}
	d := &Desktop{
		Driver: code(session.Text("driver")), Host: code(session.Text("host")), Display: code(session.Text("display")),
		Refetch: code(session.Text("refetch")), Budgets: map[string]int64{},
	}
	for name := range session.Object("budgets").All() {
		d.Budgets[among(actionTypes, name)] = session.Object("budgets").Int(name)
	}
	if form := lastState(rec).Object("lab").Object("form"); form.Len() > 0 {
		d.LabClicks = new(form.Int("clicks") + form.Int("target_clicks") + form.Int("twin_clicks"))
	}
	t.Desktop = d
	t.addEntries(world.State{}, rec.Seed, &record.Event{})
	before := rec.Seed
	for i := range rec.Events {
		after := rec.Events[i].Ledger.Apply(before)
		t.addEntries(before, after, &rec.Events[i])
		before = after
	}
}

// addEntries ties what one event wrote to that event.
func (t *Trial) addEntries(before, after world.State, e *record.Event) {
	d := t.Desktop
	for _, entry := range written(before, after, "windows") {
		d.Owned = append(d.Owned, Owned{targetOf(entry), e.Seq})
	}
	for id, entry := range written(before, after, "observations") {
		d.Observations = append(d.Observations, Observation{number(id), e.Call, targetOf(entry)})
	}
	for id, entry := range written(before, after, "dispatches") {
		d.Traces = append(d.Traces, Trace{
			number(id), e.Call, among(actionTypes, entry.Text("type")), targetOf(entry), code(entry.Text("route")), code(entry.Text("outcome")),
		})
	}
	for _, entry := range written(before, after, "actions") {
		if i := slices.IndexFunc(t.Actions, func(a Action) bool { return a.Call == e.Call }); i >= 0 {
			t.Actions[i].Desktop = &Lineage{
				Type: among(actionTypes, entry.Text("type")), Code: code(entry.Text("code")),
				Source: number(entry.Text("source")), Result: number(entry.Text("result")), Trace: number(entry.Text("dispatch")),
			}
		}
	}
}

// written yields the entries that were added to a ledger or changed in it. A changed entry is thus
// reported twice, which makes verification fail.
func written(before, after world.State, ledger string) iter.Seq2[string, value.Object] {
	return func(yield func(string, value.Object) bool) {
		entries := after.Object(ledger)
		for id := range value.DifferingKeys(before.Object(ledger), entries) {
			if !yield(id, entries.Object(id)) {
				return
			}
		}
	}
}

func targetOf(entry value.Object) Target { return Target{entry.Int("pid"), entry.Int("native_id")} }

// number returns the 3 of "obs-3", or 0.
func number(id string) int {
	n, _ := strconv.Atoi(id[strings.LastIndexByte(id, '-')+1:])
	return n
}
