package agents

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Gate is a [record.Gate] with its position in the file.
type Gate struct {
	record.Gate
	At document.Pos
}

// Gates returns the file's gates.
func (c *Config) Gates() []Gate { return c.gates }

// Exists reports whether there was a file to read.
func (c *Config) Exists() bool { return c.path != "" }

// readGates checks what the schema cannot: rates, durations, and that a gate asks for something.
func (c *Config) readGates(problems *document.Problems) {
	for i, item := range c.data.List("gates") {
		o, _ := item.(value.Object)
		at := func(keys ...string) document.Pos {
			return c.root.Locate(append([]string{"gates", strconv.Itoa(i)}, keys...)...)
		}
		g := Gate{record.Gate{Only: expr.Texts(o.List("only")), MaxCost: number(o, "max_cost")}, at()}
		if glob, ok := o.Get("only").(string); ok {
			g.Only = []string{glob}
		}
		if o.Has("min_pass_rate") {
			rate, err := ParseRate(expr.Text(o.Get("min_pass_rate")))
			if g.MinPassRate = &rate; err != nil {
				problems.Add(at("min_pass_rate"), "min_pass_rate: %v", err)
			}
		}
		if o.Has("max_time") {
			d, err := time.ParseDuration(o.Text("max_time"))
			if g.MaxSeconds = d.Seconds(); err != nil || d <= 0 {
				problems.Add(at("max_time"), "max_time must be a duration with its unit, such as 30s")
			}
		}
		if !slices.ContainsFunc([]string{"min_pass_rate", "max_cost", "max_time"}, o.Has) {
			problems.Add(g.At, "a gate needs min_pass_rate, max_cost or max_time")
		}
		c.gates = append(c.gates, g)
	}
}

// ParseRate reads a share that is written as 0.9 or as 90%.
func ParseRate(text string) (float64, error) {
	digits, percent := strings.CutSuffix(text, "%")
	rate, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if percent {
		rate /= 100
	}
	if err != nil || !(rate >= 0 && rate <= 1) {
		return 0, errors.New("it must be from 0 to 1, or from 0% to 100%")
	}
	return rate, nil
}
