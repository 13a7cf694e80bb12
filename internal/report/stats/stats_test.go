package stats

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/proctor/proctor/record"
)

func cellsOf(counts ...[2]int) (cells []*Cell) {
	for _, c := range counts {
		cells = append(cells, &Cell{Tally: record.Tally{Passed: c[0], Failed: c[1]}})
	}
	return cells
}

func agree(t *testing.T, what, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-8, 1e-12)); diff != "" {
		t.Errorf("%v (-want +got):\n%s", what, diff)
	}
}

func TestValuesAgreeWithSciPyAndStatsmodels(t *testing.T) {
	var vectors struct {
		Scores []struct {
			Cells   [][2]int
			Rate    *Rate
			Repeats []Repeat
		}
		Tests []struct {
			Pairs [][4]int
			P     float64
		}
		Holm struct{ Given, Adjusted []float64 }
	}
	text, err := os.ReadFile("testdata/vectors.json")
	if err == nil {
		err = json.Unmarshal(text, &vectors)
	}
	if err != nil || len(vectors.Scores) == 0 || len(vectors.Tests) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for _, v := range vectors.Scores {
		got := ScoreOf(cellsOf(v.Cells...))
		agree(t, v.Cells, v.Rate, got.Rate)
		agree(t, v.Cells, v.Repeats, got.Repeats[:len(v.Repeats)])
	}
	for _, v := range vectors.Tests {
		var pairs []Pair
		for _, p := range v.Pairs {
			pairs = append(pairs, Pair{record.Tally{Passed: p[0], Failed: p[1]}, record.Tally{Passed: p[2], Failed: p[3]}})
		}
		p, _ := Exact(pairs...)
		agree(t, v.Pairs, v.P, p)
	}
	agree(t, "Holm", vectors.Holm.Adjusted, Holm(vectors.Holm.Given))
}

// The 50 airline tasks of τ-bench, by how many of GPT-4o's four trials passed,
// and the figures that its authors (Sierra) published.
func TestPassHatKAgreesWithTauBench(t *testing.T) {
	var cells []*Cell
	for passed, tasks := range []int{14, 12, 10, 4, 10} {
		cells = append(cells, cellsOf(slices.Repeat([][2]int{{passed, 4 - passed}}, tasks)...)...)
	}
	var got []string
	for _, r := range ScoreOf(cells).Repeats {
		got = append(got, fmt.Sprintf("%.3f", r.All))
	}
	agree(t, "pass^k", []string{"0.420", "0.273", "0.220", "0.200"}, got)
}

func TestTheIntervalCoversTheTruthWhenTrialsOfAScenarioAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{5, 20}, {20, 10}, {60, 4}} {
		const rounds, truth = 2000, 0.6*0.95 + 0.4*0.2
		covered := 0
		for range rounds {
			counts := make([][2]int, shape[0])
			for i := range counts {
				chance := map[bool]float64{true: 0.95, false: 0.2}[random.Float64() < 0.6]
				for range shape[1] {
					counts[i][map[bool]int{false: 1}[random.Float64() < chance]]++
				}
			}
			if r := rate(cellsOf(counts...)); r.Low <= truth && truth <= r.High {
				covered++
			}
		}
		if covered < rounds*94/100 {
			t.Errorf("%d scenarios of %d trials: covered in %d of %d rounds", shape[0], shape[1], covered, rounds)
		}
		t.Logf("%d scenarios of %d trials: %.1f%%", shape[0], shape[1], 100*float64(covered)/rounds)
	}
}

func TestAFailureNeverRaisesTheInterval(t *testing.T) {
	for _, scenarios := range []int{1, 2, 5, 60} {
		counts := slices.Repeat([][2]int{{20, 0}}, scenarios)
		before := rate(cellsOf(counts...))
		for i := range 20 * scenarios {
			counts[i%scenarios] = [2]int{19 - i/scenarios, i/scenarios + 1}
			after := rate(cellsOf(counts...))
			if after.Low > before.Low || after.High > before.High || after.Low > after.Value || after.High < after.Value {
				t.Fatalf("%v: from %+v to %+v", counts, before, after)
			}
			before = after
		}
	}
}

func TestErrorsSkipsAndSweepsAreNoPartOfARate(t *testing.T) {
	trial := func(scenario string, v record.Verdict, tags ...string) record.Summary {
		return record.Summary{Scenario: scenario, Agent: "m", Verdict: v, Tags: tags}
	}
	swept := trial("a", record.Fail)
	swept.Sweep = &record.Sweep{}
	other := trial("a", record.Error)
	other.Agent = "down"
	agents := Of([]record.Summary{
		trial("a", record.Pass, "x", "x"), trial("b", record.Pass, "x", "y"), swept, other,
		trial("a", record.Error), trial("b", record.Fail), trial("c", record.Skipped, "z"),
	}).Agents()
	m := agents[0]
	agree(t, "tally", record.Tally{Passed: 2, Failed: 1, Errors: 1, Skipped: 1}, m.Tally)
	agree(t, "rates", []float64{0.75, 0.75, 0.5}, []float64{m.Rate.Value, m.Groups[0].Rate.Value, m.Groups[1].Rate.Value})
	agree(t, "flaky", []Flaky{{"b", record.Tally{Passed: 1, Failed: 1}}}, m.Flaky)
	agree(t, "pass^2", Repeat{K: 2, Any: 1, All: 0, Scenarios: 1}, m.Repeats[1])
	if m.Groups[0].Scenarios != 2 || m.Groups[2].Rate != nil || agents[1].Rate != nil {
		t.Errorf("got %+v", agents)
	}
}
