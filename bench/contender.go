//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A contender is a program that the benchmark measures. It writes only inside the home that it is given.
type contender interface {
	name() string
	// command returns the command line that runs a job against the model at the URL.
	command(h home, j job, url string) ([]string, error)
	// environment returns the variables that it needs in addition to those of the home.
	environment() []string
	// passed counts the passing trials that it has stored, over all its runs in the home.
	passed(h home) (int, error)
}

// proctor is the contender that runs Proctor. Its value is the path of the binary.
type proctor string

func (proctor) name() string          { return "Proctor" }
func (proctor) environment() []string { return nil }

func (p proctor) command(h home, j job, url string) ([]string, error) {
	words := []string{string(p), "run", "scenario.yaml", "--trials", strconv.Itoa(j.trials), "--jobs", strconv.Itoa(j.atOnce)}
	if !j.scripted {
		words = append(words, "--agent", "chat/bench", "--base-url", url, "--api-key-env", keyVariable)
	}
	return words, h.write("scenario.yaml", string(j.scenario))
}

func (p proctor) passed(h home) (total int, err error) {
	var list struct{ Runs []struct{ Passed int } }
	text, err := h.output(string(p), "runs", "--json")
	if err == nil {
		err = json.Unmarshal([]byte(text), &list)
	}
	for _, run := range list.Runs {
		total += run.Passed
	}
	return total, err
}

// floor is the contender that runs the bare client in bench/floor. Its value is the path of the binary.
type floor string

func (floor) name() string          { return "Floor" }
func (floor) environment() []string { return nil }

func (f floor) command(h home, j job, url string) ([]string, error) {
	return []string{string(f), "-transcript", "transcript.json", "-base-url", url, "-trials", strconv.Itoa(j.trials), "-jobs", strconv.Itoa(j.atOnce)},
		h.write("transcript.json", encode(j.transcript))
}

// passed adds up what the floor has printed, since it stores nothing.
func (floor) passed(h home) (total int, err error) {
	text, err := os.ReadFile(filepath.Join(h.dir, logName))
	for line := range strings.Lines(string(text)) {
		n, err := strconv.Atoi(strings.TrimSpace(line))
		if err != nil {
			return 0, fmt.Errorf("it printed %q", line)
		}
		total += n
	}
	return total, err
}
