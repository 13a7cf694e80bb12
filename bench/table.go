//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"time"
)

// A result holds the measurements of one row. The table compares its first sample with the others.
type result struct {
	work    string
	samples []sample
	targets []target
}

type target struct {
	want, got string
	met       bool
}

func (r *result) atMost(limit, got float64, of string) {
	r.targets = append(r.targets, target{fmt.Sprintf("at most %g %s", limit, of), figure(got), got <= limit})
}

func (r *result) atLeast(limit, got float64, of string) {
	r.targets = append(r.targets, target{fmt.Sprintf("at least %g %s", limit, of), figure(got), got >= limit})
}

func (r *result) atMostOneIn(n, got float64, of string) {
	r.targets = append(r.targets, target{fmt.Sprintf("at most 1/%g %s", n, of), share(got), got <= 1/n})
}

// printTables writes the targets, and then the figures behind them, as Markdown.
func printTables(w io.Writer, results []result) {
	fmt.Fprint(w, "| Work | Target | Measured | Met |\n|---|---|--:|---|\n")
	for _, r := range results {
		for i, t := range r.targets {
			fmt.Fprintf(w, "| %s | %s | %s | %s |\n", r.heading(i), t.want, t.got, map[bool]string{true: "yes", false: "**no**"}[t.met])
		}
	}
	fmt.Fprint(w, "\n| Work | Who | CPU | Wall | Peak memory | First line's CPU, wall and memory to this one's |\n|---|---|--:|--:|--:|---|\n")
	for _, r := range results {
		for i, s := range r.samples {
			shares := ""
			if first := r.samples[0]; i > 0 {
				shares = share(ratio(first.cpu, s.cpu)) + ", " + share(ratio(first.wall, s.wall)) + ", " + share(ratio(first.memory, s.memory))
			}
			fmt.Fprintf(w, "| %s | %s | %s | %s | %s MB | %s |\n", r.heading(i), s.who, duration(s.cpu), duration(s.wall), figure(megabytes(s.memory)), shares)
		}
	}
}

func (r *result) heading(line int) string {
	if line > 0 {
		return ""
	}
	return r.work
}

// figure formats a number with about three significant digits, but never rounds the part before the point.
func figure(x float64) string {
	return strconv.FormatFloat(x, 'f', min(max(2-int(math.Log10(max(x, 0.01))), 0), 2), 64)
}

func share(x float64) string {
	if x < 0.5 {
		return "1/" + figure(1/x)
	}
	return figure(x)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return figure(d.Seconds()*1000) + " ms"
	}
	return figure(d.Seconds()) + " s"
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }
