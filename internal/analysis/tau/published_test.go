package tau_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
)

// published returns the path of a file of tau-bench's own. No script can install
// those, so this skips under PROCTOR_TEST_ALL=1 too.
func published(t testing.TB, path ...string) string {
	t.Helper()
	testenv.SkipIfShort(t, "it needs tau-bench's data")
	data := os.Getenv("PROCTOR_TAU_DATA")
	if data == "" {
		t.Skip("tau-bench's data is missing: set PROCTOR_TAU_DATA to a folder with retail/ and airline/")
	}
	return filepath.Join(data, filepath.Join(path...))
}

func read(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func decode[T any](t testing.TB, text []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(text, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func (s session) playPublished(domain string) (stdout, stderr string) {
	return s.run(1, "import", "tau", "--domain", domain, "--data", published(s, domain), "--recordings", published(s, domain, "recordings.json"), "--json")
}

type scored struct{ Reward float64 }

func (s session) agrees(stdout string, rewards []scored, count int) {
	s.Helper()
	trials := decode[record.Run](s, []byte(stdout)).Trials
	if len(trials) != count || len(rewards) != count {
		s.Fatalf("%d trials of %d recordings, want %d", len(trials), len(rewards), count)
	}
	for i, trial := range trials {
		if want := map[float64]record.Verdict{0: record.Fail, 1: record.Pass}[rewards[i].Reward]; trial.Verdict != want {
			s.Errorf("recording %d: %s, want %s. %s", i+1, trial.Verdict, want, trial.Reason)
		}
	}
}

func TestPublishedAirlineRecordings(t *testing.T) {
	s := newSession(t)
	stdout, stderr := s.playPublished("airline")
	s.agrees(stdout, decode[[]scored](t, read(t, published(t, "airline", "recordings.json"))), 200)
	s.says(stderr, "1164 of 1164 tool results equal")
	stdout, _ = s.run(0, "show", "last")
	for _, figure := range []string{"pass rate 42% ", "pass^2 27.3%", "pass^3 22%", "pass^4 20%"} {
		s.says(stdout[max(len(stdout)-1500, 0):], figure)
	}
}

func TestPublishedRetailRecordings(t *testing.T) {
	s := newSession(t)
	stdout, stderr := s.playPublished("retail")
	var rewards []scored
	for _, run := range decode[struct {
		Simulations []struct {
			Info scored `json:"reward_info"`
		}
	}](t, read(t, published(t, "retail", "recordings.json"))).Simulations {
		rewards = append(rewards, run.Info)
	}
	s.agrees(stdout, rewards, 114)
	s.says(stderr, "873 of 873 tool results equal")
}

func TestPublishedIdleAgent(t *testing.T) {
	s := newSession(t)
	s.run(0, "import", "tau", "--domain", "airline", "--data", published(t, "airline"), "--out", s.path("out"))
	stdout, _ := s.run(1, "audit", s.path("out"), "--json")
	idle, audited := 0, 0
	for _, report := range decode[struct {
		Scenarios []struct{ Survivors, Results []any }
	}](t, []byte(stdout)).Scenarios {
		if slices.Contains(report.Survivors, "idle") {
			idle++
		}
		if report.Results != nil {
			audited++
		}
	}
	s.says(fmt.Sprintf("idle passes %d of %d.", idle, audited), "idle passes 19 of 50.")
}
