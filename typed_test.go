package proctor_test

import (
	"context"
	"encoding/json"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/proctor/proctor"
	"github.com/proctor/proctor/world"
)

type Stamp struct {
	At time.Time `json:"at"`
}

type Parcel struct {
	Stamp
	ID     int             `json:"id,string"`
	Weight *int            `json:"weight"`
	Label  []byte          `json:"label,omitempty"`
	From   netip.Addr      `json:"from,omitzero"`
	Extra  json.RawMessage `json:"extra,omitempty"`
	Price  json.Number     `json:"price,omitempty"`
}

type depot struct {
	Parcels map[int]*Parcel `json:"parcels,omitempty"`
	Log     []Stamp         `json:"log,omitempty"`
	Count   int             `json:"count,omitempty"`
}

var receive = proctor.Tool("receive", "Takes a parcel in.", func(_ context.Context, d *depot, p *Parcel) (int, error) {
	d.Parcels[p.ID], d.Log, d.Count = p, append(d.Log, p.Stamp), d.Count+1
	return d.Count, nil
})

func inWorld(t *testing.T, kind world.Kind, text string) proctor.Options {
	o := counting(t, text)
	o.Worlds = map[string]world.Kind{"w": kind}
	return o
}

func TestAwkwardTypes(t *testing.T) {
	o := inWorld(t, proctor.World(depot{}, receive), `
world: {kind: w}
turns:
  - user: Take it in.
    script:
      - call: receive
        args: &parcel {at: "2026-01-02T03:04:05+02:00", id: "7", weight: null, label: aGk=, from: 192.0.2.1, extra: {a: [1]}, price: 1.10}
expect:
  - {state: parcels.7, equals: *parcel}
  - {state: log, added: true, where: {at: {$contains: "2026"}}, count: 1}
  - check: before["count"] == 0 and diff["log"].added == [0] and diff["parcels"].added == ["7"]
  - same_state_as: script`)
	proctor.Test(t, o)
	proctor.Audit(t, o)
}

func TestAMapAsTheState(t *testing.T) {
	type tables = map[string]map[string]int
	add := proctor.Tool("add", "Adds.", func(_ context.Context, s *tables, by map[string]int) (int, error) {
		(*s)["a"]["x"] += by["x"]
		return 0, nil
	})
	proctor.Test(t, inWorld(t, proctor.World(tables{"a": {"x": 1}}, add), `
world: {kind: w, seed: {b: {y: 1}}}
turns: [{user: Add., script: [{call: add, args: {x: 2}}]}]
expect: [{state: a.x, equals: 3}, {state: b.y, equals: 1}]`))
}

func TestWhatATypedWorldRefuses(t *testing.T) {
	type order struct{ paid bool }
	const plain, rest = "world: {kind: w}", "\nturns: [user: Go.]\nexpect: [{state: parcels, where: {weight: 1}, count: 0}]"
	good := proctor.World(depot{}, receive)
	for _, c := range []struct {
		kind       world.Kind
		text, want string
	}{
		{good, plain + strings.Replace(rest, "weight", "wieght", 1), `did you mean "weight"?`},
		{good, "world: {kind: w, seed: {Parcels: {}}}" + rest, `unknown field "Parcels"`},
		{proctor.World(map[string][]order{"a": {{paid: true}}}), plain + rest, "the field paid of proctor_test.order would not last"},
		{proctor.World(depot{}, proctor.Func[depot]{}), plain + rest, "function 1 has no name"},
		{nil, plain + rest, `the world "w" is nil`},
	} {
		if _, err := proctor.Run(t.Context(), inWorld(t, c.kind, c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
