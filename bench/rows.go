//go:build linux

package main

import (
	"fmt"
	"math"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A row is one piece of work, with its targets.
type row struct {
	name string
	// peers are those that it is compared with.
	peers []string
	run   func(*bench) (result, error)
}

var rows = []row{
	{"tools", []string{inspectName}, (*bench).toolsRow},
	{"request", []string{promptfooName}, (*bench).requestRow},
	{"start", []string{inspectName, promptfooName}, (*bench).startRow},
	{"growth", nil, (*bench).growthRow},
	{"crowd", nil, (*bench).crowdRow},
	{"proxy", nil, (*bench).proxyRow},
	{"observe", nil, (*bench).observeRow},
	{"workers", nil, (*bench).workersRow},
}

// atOnce is how many trials every contender runs concurrently, except in the rows that measure concurrency.
const atOnce = 10

// scaled returns a number of trials at the bench's scale.
func (b *bench) scaled(n int) int { return max(int(math.Round(float64(n)*b.scale)), 1) }

// measureAll measures Proctor, the floor and those of the named peers that take part.
func (b *bench) measureAll(title string, j job, times, peerTimes int, peers ...string) (result, error) {
	samples, err := b.measure(j, times, b.proctor, b.floor)
	for _, name := range peers {
		if peer := b.peers[name]; peer != nil && err == nil {
			var theirs []sample
			theirs, err = b.measure(j, peerTimes, peer)
			samples = append(samples, theirs...)
		}
	}
	return result{work: title, samples: samples}, err
}

func (b *bench) toolsRow() (result, error) {
	j := job{work: b.tools, trials: b.scaled(1000), atOnce: atOnce}
	r, err := b.measureAll(trials(j.trials)+" of 5 tool calls, stored", j, min(3*b.times, maxTimes), 1, inspectName)
	if err != nil {
		return r, err
	}
	ours, floor := r.samples[0], r.samples[1]
	for _, peer := range r.samples[2:] {
		r.atMostOneIn(30, ratio(ours.cpu, peer.cpu), "of Inspect's CPU")
	}
	r.atMost(2, ratio(ours.cpu, floor.cpu), "times the floor's CPU")
	return r, nil
}

func (b *bench) requestRow() (result, error) {
	j := job{work: b.request, trials: b.scaled(1000), atOnce: atOnce}
	r, err := b.measureAll(trials(j.trials)+" of one request, stored", j, b.times, 1, promptfooName)
	if err != nil {
		return r, err
	}
	for _, peer := range r.samples[2:] {
		r.atMostOneIn(10, ratio(r.samples[0].cpu, peer.cpu), "of promptfoo's CPU")
		r.atMostOneIn(5, ratio(r.samples[0].memory, peer.memory), "of promptfoo's memory")
	}
	return r, nil
}

func (b *bench) startRow() (result, error) {
	r, err := b.measureAll("One trial, start to exit", job{work: b.request, trials: 1, atOnce: atOnce}, b.times, b.times, inspectName, promptfooName)
	if len(r.samples) == 4 {
		r.atMostOneIn(30, ratio(r.samples[0].wall, min(r.samples[2].wall, r.samples[3].wall)), "of the faster peer's time")
	}
	return r, err
}

func (b *bench) growthRow() (result, error) {
	few := b.scaled(10_000)
	r := result{work: fmt.Sprintf("%s scripted trials against %s", commas(10*few), commas(few))}
	for _, n := range []int{10 * few, few} {
		s, err := b.measure(job{work: b.tools, trials: n, atOnce: atOnce, scripted: true}, 1, b.proctor)
		if err != nil {
			return r, err
		}
		s[0].who += ", " + commas(n)
		r.samples = append(r.samples, s...)
	}
	r.atMost(11, ratio(r.samples[0].wall, r.samples[1].wall), "times the time")
	r.atMost(1.5, ratio(r.samples[0].memory, r.samples[1].memory), "times the memory")
	return r, nil
}

func (b *bench) crowdRow() (result, error) {
	j := job{work: b.tools, trials: b.scaled(1000), atOnce: b.scaled(1000), delay: b.delay}
	r, err := b.measureAll(fmt.Sprintf("%s of 5 tool calls at once, model answering in %s", trials(j.trials), duration(j.delay)), j, 1, 0)
	if err != nil {
		return r, err
	}
	r.atMost(1.2, ratio(r.samples[0].wall, j.ideal()), "times the ideal wall time")
	r.atMost(500, megabytes(r.samples[0].memory), "MB")
	return r, nil
}

func (b *bench) workersRow() (result, error) {
	// The trials fill the slots of four workers a whole number of times.
	j := job{work: b.request, trials: b.scaled(10) * 4 * workerJobs, delay: b.delay}
	r := result{work: fmt.Sprintf("4 workers against 1, %s of one request, model answering in %s", trials(j.trials), duration(j.delay))}
	db := &postgres{}
	defer func() { _ = db.Remove() }()
	if err := db.start(); err != nil {
		return r, err
	}
	for _, workers := range []int{4, 1} {
		s, err := b.measureRemote(db, j, workers)
		if err != nil {
			return r, err
		}
		r.samples = append(r.samples, s)
	}
	r.atLeast(3.6, ratio(r.samples[1].wall, r.samples[0].wall), "times the throughput")
	return r, nil
}

func ratio[T time.Duration | int64](a, b T) float64 { return float64(a) / float64(b) }

func commas(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func trials(n int) string {
	if n == 1 {
		return "1 trial"
	}
	return commas(n) + " trials"
}
