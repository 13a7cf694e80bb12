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

// measure has a contender do a job several times, checks that it did, and returns
// the median of each figure. One trial comes first and is not measured, so that
// the contender has its database made and its code compiled.
func (b *bench) measure(c contender, j job, times int) (s sample, err error) {
	h, err := b.newHome(c.environment()...)
	if err != nil {
		return s, err
	}
	defer h.remove()
	return b.measureIn(h, c, j, times)
}

func (b *bench) measureIn(h home, c contender, j job, times int) (s sample, err error) {
	b.log.Printf("%s: %s", c.name(), trials(j.trials))
	warm := j
	warm.trials, warm.delay = 1, 0
	_, _, err = b.once(h, c, warm)
	samples := make([]sample, times)
	for i := 0; i < times && err == nil; i++ {
		samples[i], _, err = b.once(h, c, j)
	}
	var passed int
	if err == nil {
		passed, err = c.passed(h)
	}
	if want := warm.trials + times*j.trials; err == nil && passed != want {
		err = fmt.Errorf("it has kept %d passing trials, not %d", passed, want)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", c.name(), err)
	}
	s = medians(samples)
	s.who = c.name()
	return s, nil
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
