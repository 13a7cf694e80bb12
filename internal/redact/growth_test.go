package redact

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// appending returns a record in which each event adds a piece to a long text, and the text after each.
func appending(pieces []string) (rec *record.Trial, versions []string) {
	text := strings.Repeat("An ordinary line.\n", 60)
	rec = &record.Trial{Seed: value.NewObject("files", value.NewObject("log", text))}
	for _, piece := range pieces {
		diff := world.Diff{{Op: world.Changed, Path: []string{"files", "log"}, Before: text, After: text + piece}}
		text += piece
		rec.Events, versions = append(rec.Events, record.Event{Kind: record.KindDrift, Diff: diff.Spliced()}), append(versions, text)
	}
	return rec, versions
}

func TestEachVersionOfAGrowingTextIsRedactedAsItWouldBeAlone(t *testing.T) {
	pieces := []string{"more\n", "Zoë\n", "the code is 7Hq2", "Lm9xK4\n", "7Hq2Lm9xK4\n", "DB_PASSWORD=", "s3cr3tvalue9\n", "user,password\n", "ann,pw4ann77\n"}
	testenv.Check(t, func(t *rapid.T) {
		rec, versions := appending(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12).Draw(t, "pieces"))
		r := New(world.Secret{Name: "CODE", Value: "7Hq2Lm9xK4"})
		clean := r.Trial(rec)
		state := clean.Seed
		for i, e := range clean.Events {
			state = e.Apply(state)
			if got, want := state.Object("files").Text("log"), r.Text(versions[i]); got != want {
				t.Fatalf("version %d ends in %q, want %q", i, got[1080:], want[1080:])
			}
		}
	})
}

func TestACredentialThatIsAppendedInPiecesIsLearnt(t *testing.T) {
	rec, _ := appending([]string{"DB_PASSWORD=", "s3cr3tvalue9\n", "more\n"})
	if text := New().Learn(rec.Seed, rec.Events).Text("It is s3cr3tvalue9."); text != "It is [secret:DB_PASSWORD]." {
		t.Errorf("got %q", text)
	}
}

// The search allocates for each word that it reads, so allocations count its work.
func TestAGrowingTextIsNotSearchedAgainAfterEachAppend(t *testing.T) {
	work := func(appends int) float64 {
		var pieces []string
		for i := range appends {
			pieces = append(pieces, fmt.Sprintf("line %d; token=abcdefgh1234\n", i))
		}
		rec, _ := appending(pieces)
		return testing.AllocsPerRun(1, func() { New().Learn(rec.Seed, rec.Events).Trial(rec) })
	}
	if few, many := work(30), work(300); many > 15*few {
		t.Errorf("30 appends take %.0f allocations, and 300 take %.0f", few, many)
	}
}
