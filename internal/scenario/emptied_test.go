package scenario_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/proctor/proctor/internal/scenario"
)

func TestAnEmptiedFileAmongScenariosIsTakenForOne(t *testing.T) {
	for text, want := range map[string]bool{"": true, "# turns\n": true, "{}": true, "name: shop": false} {
		dir := t.TempDir()
		for name, content := range map[string]string{"sound.yaml": "world: {kind: toy}\nturns: [user: Go]", "other.yaml": text} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := new(scenario.Loader).Recognizes(filepath.Join(dir, "other.yaml")); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
