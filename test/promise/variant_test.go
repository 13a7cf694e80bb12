package promise

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proctor/proctor/value"
)

// Format 1 has a sweep's fault first among the faults of the record's source.
func TestASweepOfFormat1KeepsItsFaultApartFromTheScenarios(t *testing.T) {
	const added = `{"tool":"refund","call":1,"kind":"lost_ack"}`
	export := string(read(t, "testdata/format-1/export.jsonl"))
	for stored, own := range map[string]string{added: "null", added + `,{"tool":"refund","kind":"error"}`: `[{"tool":"refund","kind":"error"}]`} {
		file, store := filepath.Join(t.TempDir(), "export.jsonl"), filepath.Join(t.TempDir(), "new.db")
		if err := os.WriteFile(file, []byte(strings.Replace(export, added, stored, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		proctor(t, 0, "import", file, "--store", store)
		rec := parse(t, []byte(proctor(t, 0, "show", "kmm203tk-3", "--json", "--store", store)))
		if got := value.JSON(rec.Get("variant")); got != `{"kind":"sweep","change":{"faults":[`+added+`]}}` {
			t.Errorf("the variant is %s", got)
		}
		if got := value.JSON(rec.Object("source").Get("faults")); got != own {
			t.Errorf("the scenario's own faults are %s, want %s", got, own)
		}
	}
}

func TestASweepOfFormat1MeetsItsFaultInAReplay(t *testing.T) {
	store := filepath.Join(t.TempDir(), "store.db")
	if err := os.WriteFile(store, read(t, "testdata/format-1/store.db"), 0o600); err != nil {
		t.Fatal(err)
	}
	if said := proctor(t, 0, "replay", "kmm203tk", "--store", store); !strings.Contains(said, "3 the same") {
		t.Error(said)
	}
}
