//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// workerJobs is how many trials a worker has under way. It is Proctor's default.
const workerJobs = 4

// remote is Proctor with workers to run its trials.
type remote struct{ proctor }

func (r remote) command(h home, j job, url string) ([]string, error) {
	words, err := r.proctor.command(h, j, url)
	return append(words, "--remote"), err
}

// measureRemote measures the process that queues a job and waits for it, with
// workers that are running already and a database of their own.
func (b *bench) measureRemote(db *postgres, j job, workers int) (s sample, err error) {
	url, err := db.create(fmt.Sprintf("workers%d", workers))
	if err != nil {
		return s, err
	}
	h, err := b.newHome("PROCTOR_STORE=" + url)
	if err != nil {
		return s, err
	}
	defer h.remove()
	for range workers {
		stop, err := b.startWorker(h)
		if err != nil {
			return s, err
		}
		defer stop()
	}
	j.atOnce = workers * workerJobs
	samples, err := b.measureIn(j, 1, entrant{remote{b.proctor}, h})
	if err != nil {
		return s, err
	}
	samples[0].who = fmt.Sprintf("The run's process, with %d", workers)
	return samples[0], nil
}

// startWorker returns once the worker says that it takes trials.
func (b *bench) startWorker(h home) (stop func(), err error) {
	cmd := h.command(string(b.proctor), "worker", "--worlds", "control-plane", "--jobs", strconv.Itoa(workerJobs), "--allow-env", keyVariable)
	notes, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	stop = func() {
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
	}
	if line, _ := bufio.NewReader(notes).ReadString('\n'); !strings.HasPrefix(line, "Taking trials") {
		stop()
		return nil, fmt.Errorf("a worker did not start: %s", line)
	}
	go func() { _, _ = io.Copy(io.Discard, notes) }()
	return stop, nil
}
