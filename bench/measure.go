//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A sample is what one contender used for one job.
type sample struct {
	who       string
	cpu, wall time.Duration
	// memory is the peak resident size, in bytes.
	memory int64
}

// measure has contenders do a job several times, each in a new home.
func (b *bench) measure(j job, times int, contenders ...contender) ([]sample, error) {
	var entrants []entrant
	for _, c := range contenders {
		h, err := b.newHome(c.environment()...)
		if err != nil {
			return nil, err
		}
		defer h.remove()
		entrants = append(entrants, entrant{c, h})
	}
	return b.measureIn(j, times, entrants...)
}

// An entrant is a contender with the home that it works in.
type entrant struct {
	contender
	home home
}

// measureIn checks that each entrant did the job, and returns the medians of its figures. They take turns,
// because a virtual machine's speed drifts within seconds. One trial comes first and is not measured,
// so that each has its database made and its code compiled.
func (b *bench) measureIn(j job, times int, entrants ...entrant) (results []sample, _ error) {
	warm := j
	warm.trials, warm.delay = 1, 0
	for _, e := range entrants {
		b.log.Printf("%s: %s", e.name(), trials(j.trials))
	}
	samples := make([][]sample, len(entrants))
	for _, next := range append([]job{warm}, slices.Repeat([]job{j}, times)...) {
		for i, e := range entrants {
			s, _, err := b.once(e.home, e.contender, next)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name(), err)
			}
			samples[i] = append(samples[i], s)
		}
	}
	for i, e := range entrants {
		passed, err := e.passed(e.home)
		if want := warm.trials + times*j.trials; err == nil && passed != want {
			err = fmt.Errorf("it has kept %d passing trials, not %d", passed, want)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.name(), err)
		}
		results = append(results, medians(samples[i][1:]))
	}
	return results, nil
}

func medians(samples []sample) sample {
	return sample{
		who:    samples[0].who,
		cpu:    median(samples, func(s sample) time.Duration { return s.cpu }),
		wall:   median(samples, func(s sample) time.Duration { return s.wall }),
		memory: median(samples, func(s sample) int64 { return s.memory }),
	}
}

// once runs a job one time. It also returns the stopped model server, so that the caller can read its last request.
func (b *bench) once(h home, c contender, j job) (s sample, m *model, err error) {
	m = serve(j)
	defer m.Close()
	words, err := c.command(h, j, m.baseURL())
	if err != nil {
		return s, m, err
	}
	s, err = b.metered(h, c.name(), words...)
	return s, m, errors.Join(err, m.verify())
}

// metered runs a command and returns the time and memory that it used.
func (b *bench) metered(h home, who string, words ...string) (s sample, err error) {
	figures := filepath.Join(h.dir, "figures")
	if err := h.log(append([]string{b.meter, figures}, words...)...); err != nil {
		return s, err
	}
	s.who = who
	text, err := os.ReadFile(figures)
	if err == nil {
		_, err = fmt.Sscan(string(text), &s.cpu, &s.wall, &s.memory)
	}
	return s, err
}

// rehearse loads a workload and runs one trial of it in Proctor, to get the transcript that all contenders must follow.
func (b *bench) rehearse(name string) (*work, error) {
	w, err := readWork(name)
	if err != nil {
		return nil, err
	}
	h, err := b.newHome()
	if err != nil {
		return nil, err
	}
	defer h.remove()
	_, m, err := b.once(h, b.proctor, job{work: w, trials: 1, atOnce: 1})
	if err != nil {
		return nil, fmt.Errorf("rehearsing work/%s.yaml: %w", name, err)
	}
	w.transcript = m.transcriptOf(m.last)
	return w, nil
}

func median[T cmp.Ordered](samples []sample, figure func(sample) T) T {
	var list []T
	for _, s := range samples {
		list = append(list, figure(s))
	}
	slices.Sort(list)
	return list[len(list)/2]
}
