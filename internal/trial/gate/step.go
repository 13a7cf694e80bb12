package gate

import (
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// RecordStep implements [agent.Recorder]. Steps have their own size budget. Once it is used
// up they are recorded without their content, so that their size never affects a verdict.
func (g *Gate) RecordStep(step record.Step, took time.Duration) {
	step.Images = nil
	for _, items := range []*[]any{&step.Results, &step.Messages} {
		if e := bounded.Measure(*items, maxWithImages); e.Size <= maxWithImages && e.Depth <= maxDepth {
			*items, _ = images.FromRequest(*items, &step.Images).([]any)
		}
	}
	if g.scenario.World.Hosted {
		step.Messages, _ = g.abbreviate(step.Messages).([]any)
		step.Reply, _ = g.abbreviate(step.Reply).([]any)
		step.Setup, _ = g.abbreviate(step.Setup).(value.Object)
	}
	size, depth := len(step.Reasoning)+len(step.Text), 0
	count := func(v any) {
		extent := measure(v)
		size, depth = size+extent.Size, max(depth, extent.Depth)
	}
	count(step.Results)
	count(step.Messages)
	count(step.Reply)
	for _, call := range step.Unrun {
		count(call.Args)
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	imageSize := g.shareImages(step.Images)
	if size > maxValue || depth > maxDepth || g.stepTraffic+size+imageSize > maxTraffic {
		// The text is kept because `no_leak` reads it. It counts towards the size limit like a message.
		if step.Text != "" && g.addTraffic(len(step.Text)) != nil {
			step.Text = ""
		}
		step = record.Step{StopReason: step.StopReason, CutShort: step.CutShort, Error: step.Error, Text: step.Text, Usage: step.Usage, TooLarge: true}
	} else {
		g.stepTraffic += size + imageSize
	}
	g.record.Timing.Steps = append(g.record.Timing.Steps, took.Microseconds())
	g.append(record.Event{Kind: record.KindStep, Step: &step})
}
