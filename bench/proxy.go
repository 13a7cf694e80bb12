//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const proxiedCalls = 5

// A proxied is a mock model server for bench/program, together with the home in which that program runs.
type proxied struct {
	*bench
	home
	url string
	// delay is the wait before each reply in "loop" mode, and chunks is the length of a streamed reply.
	delay  time.Duration
	chunks int
}

func (p *proxied) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked request
	_ = json.NewDecoder(r.Body).Decode(&asked) // The program is ours, and a wrong reply fails its trial.
	next := step{Say: "That is all done, and nothing else is left to do."}
	if asked.Messages[0].Content == "loop" {
		if time.Sleep(p.delay); len(asked.Messages) < 2*proxiedCalls {
			next = step{Call: "look"}
		}
	}
	reply := newReply(len(asked.Messages), next)
	if !asked.Stream {
		_, _ = io.WriteString(w, reply.whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	events := strings.SplitAfterN(reply.streamed, "\n\n", 3)
	_, _ = io.WriteString(w, events[0])
	for range p.chunks {
		_, _ = io.WriteString(w, events[1])
	}
	_, _ = io.WriteString(w, events[2])
}

// trial runs the program in an app world, and fails unless the trial passes with so many calls.
func (p *proxied) trial(who string, calls int, args ...string) (sample, error) {
	scenario := fmt.Sprintf("world: {kind: app, command: %s, tools: {look: {}}}\nlimits: {steps: 100000}\nturns: [user: Go.]\nexpect: [{called: look, times: %d}, reply: {contains: Done}]",
		encode(append([]string{p.program()}, args...)), calls)
	if err := p.write("scenario.yaml", scenario); err != nil {
		return sample{}, err
	}
	return p.metered(p.home, who, string(p.proctor), "run", "scenario.yaml", "--agent", "app", "--base-url", p.url, "--api-key-env", keyVariable)
}

func (p *proxied) program() string { return filepath.Join(p.bench.dir, "program") }

func (b *bench) proxyRow() (result, error) {
	p := &proxied{bench: b, delay: b.delay / 5}
	server := httptest.NewServer(p)
	defer server.Close()
	p.url = server.URL + "/v1"
	var err error
	if p.home, err = b.newHome("OPENAI_BASE_URL=" + p.url); err != nil {
		return result{}, err
	}
	defer p.remove()

	r := result{work: fmt.Sprintf("A program through the proxy: %d calls, model answering in %s", proxiedCalls, duration(p.delay))}
	if err := p.timeRequests(&r); err != nil {
		return r, err
	}
	ours, err := p.trial("Proctor", proxiedCalls, "loop")
	direct, directErr := p.metered(p.home, "The program alone", p.program(), "loop")
	r.samples = []sample{ours, direct}
	r.atMost(1.1, ratio(ours.wall, direct.wall), "times the program's own time")
	err = errors.Join(err, directErr)

	for _, p.chunks = range []int{10 * b.scaled(10_000), b.scaled(10_000)} {
		// The peak depends on when the garbage happens to be collected.
		var samples []sample
		for range b.times {
			s, streamErr := p.trial("Proctor, one stream of "+commas(p.chunks)+" chunks", 0, "stream")
			samples, err = append(samples, s), errors.Join(err, streamErr)
		}
		r.samples = append(r.samples, medians(samples))
	}
	r.atMost(1.5, ratio(r.samples[2].memory, r.samples[3].memory), "times the memory for ten times the stream")
	return r, err
}

func (p *proxied) timeRequests(r *result) error {
	file := filepath.Join(p.home.dir, "times")
	if _, err := p.trial("", 0, "time", p.url, strconv.Itoa(p.scaled(1000)), file); err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	var whole, wholeDirect, first, firstDirect time.Duration
	if err == nil {
		_, err = fmt.Sscan(string(text), &whole, &wholeDirect, &first, &firstDirect)
	}
	r.atMost(1, (whole-wholeDirect).Seconds()*1000, "ms added to a request")
	r.atMost(1, (first-firstDirect).Seconds()*1000, "ms added to the first streamed byte")
	return err
}
