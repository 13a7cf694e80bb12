//go:build linux

package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/proctor/proctor/bench/transcript"
)

//go:embed work/*.yaml
var scenarios embed.FS

// A work is the workload of one trial: a Proctor scenario, whose script the model follows.
type work struct {
	scenario []byte
	script   []step
	// transcript has only its Target set until rehearse fills in the rest.
	transcript transcript.Transcript
}

type step struct {
	Call string
	Args map[string]any
	Say  string
}

func (s step) arguments() string {
	if s.Args == nil {
		return "{}"
	}
	return encode(s.Args)
}

func readWork(name string) (*work, error) {
	text, err := scenarios.ReadFile("work/" + name + ".yaml")
	if err != nil {
		return nil, err
	}
	var file struct {
		Turns  [1]struct{ Script []step }
		Expect []struct{ Reply struct{ Contains string } }
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("work/%s.yaml: %w", name, err)
	}
	w := &work{scenario: text, script: file.Turns[0].Script}
	w.transcript.Target = file.Expect[len(file.Expect)-1].Reply.Contains
	return w, nil
}

// A job is one run of a contender.
type job struct {
	*work
	trials, atOnce int
	// delay is how long the model takes to answer.
	delay time.Duration
	// scripted has Proctor play the script, with no model.
	scripted bool
}

func (j job) requests() int {
	if j.scripted {
		return 0
	}
	return j.trials * len(j.script)
}

// ideal returns how long the job would take if the model's delay were its only cost.
func (j job) ideal() time.Duration {
	return time.Duration((j.trials+j.atOnce-1)/j.atOnce*len(j.script)) * j.delay
}

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}
