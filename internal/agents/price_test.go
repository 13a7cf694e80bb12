package agents_test

import (
	"math"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/record"
)

func TestCacheWritesHaveAPriceOfTheirOwn(t *testing.T) {
	c, err := agents.ParseConfig("proctor.yaml", []byte(`
prices:
  chat/usual: {input: 4, cached: 1, output: 0}
  chat/given: {input: 4, cached: 1, cache_write: 8, output: 0}`))
	if err != nil {
		t.Fatal(err)
	}
	usage := record.Usage{Input: 6e6, Cached: 2e6, CacheWrite: 3e6}
	for name, want := range map[string]float64{"chat/usual": 4 + 2 + 15, "chat/given": 4 + 2 + 24} {
		if got := c.Price(name).Of(usage); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s costs %v, want %v", name, got, want)
		}
	}
}
