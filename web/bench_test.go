package web_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
)

// clocks reads, in milliseconds, the time, and the processor time of the page's main
// thread and of the server. The last two hold on a busy machine.
func (s *site) clocks(b *tab) map[string]float64 {
	read := map[string]float64{"wall": float64(time.Now().UnixMicro()) / 1000}
	for _, m := range call(b, performance.GetMetrics, cdp.Empty{}).Metrics {
		if m.Name == "TaskDuration" {
			read["page"] = m.Value * 1000
		}
	}
	// Only Linux has this file. It counts user and system time in hundredths of a second.
	if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.server)); err == nil {
		for _, field := range strings.Fields(string(stat))[13:15] {
			ticks, _ := strconv.ParseFloat(field, 64)
			read["server"] += ticks * 10
		}
	}
	return read
}

// BenchmarkLarge opens a run of 10,000 trials and a trial of 10,000 events, each time
// in a freshly loaded page, scrolls, and turns to the next page. The first opening is
// reported alone, since the server then keeps what it has read for a while.
func BenchmarkLarge(t *testing.B) {
	const frames = 20
	s := newSite(t)
	routes := [][2]string{{"run", "#/runs/" + s.wideRun(500, 20)}, {"trial", "#/trials/" + s.longTrial(3334)}}
	// The server is idle once it has listed its scenarios.
	b := s.open("#/")
	b.see(".example")
	call(b, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	for _, route := range routes {
		t.Run(route[0], func(t *testing.B) {
			taken := map[string][]float64{}
			measure := func(name string, times float64, do func()) {
				before := s.clocks(b)
				do()
				eval[float64](b, `new Promise(requestAnimationFrame)`)
				for clock, now := range s.clocks(b) {
					unit := name + "-" + clock + "-ms"
					taken[unit] = append(taken[unit], (now-before[clock])/times)
				}
			}
			for opening := "first"; t.Loop(); opening = "open" {
				b.visit("#/nowhere")
				b.reload()
				b.see("h1")
				measure(opening, 1, func() {
					b.visit(route[1])
					b.settled()
				})
				measure("frame", frames, func() {
					eval[float64](b, `(async e => {
						for (let i = 0; i < %s; i++, await new Promise(requestAnimationFrame)) e.scrollTop += 60;
						if (e.scrollTop < 60 * %[1]s) throw "the page is too short";
						return e.scrollTop;
					})($("main .scroll"))`, frames)
				})
				measure("next", 1, func() {
					b.visit(route[1] + "?page=2")
					b.see("[data-run-state=settled] [data-page='2']")
				})
			}
			for unit, all := range taken {
				t.ReportMetric(slices.Sorted(slices.Values(all))[len(all)/2], unit)
			}
		})
	}
}
