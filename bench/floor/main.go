// Floor is a bare client of the model: it encodes the messages, splices in tools
// that were encoded once, and decodes every chunk. It has no world and keeps no
// record. It prints how many trials passed.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/proctor/proctor/bench/transcript"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content,omitempty"`
	Calls   []call `json:"tool_calls,omitempty"`
	CallID  string `json:"tool_call_id,omitempty"`
}

type call struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type client struct {
	transcript.Transcript
	http *http.Client
	url  string
	// head is the start of every request body, up to its messages.
	head []byte
}

func main() {
	log.SetFlags(0)
	path, url := flag.String("transcript", "", "the transcript's `FILE`"), flag.String("base-url", "", "the model's `URL`")
	trials, jobs := flag.Int64("trials", 1, "the number of trials"), flag.Int("jobs", 1, "how many are under way at once")
	flag.Parse()
	c := client{http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: *jobs}}, url: *url + "/chat/completions"}
	text, err := os.ReadFile(*path)
	check(err)
	check(json.Unmarshal(text, &c.Transcript))
	c.head = []byte(`{"model":"bench","stream":true,"stream_options":{"include_usage":true},`)
	if len(c.Tools) > 0 {
		c.head = fmt.Appendf(c.head, `"tools":%s,`, encode(c.Tools))
	}
	c.head = append(c.head, `"messages":`...)

	var begun, passed atomic.Int64
	var group sync.WaitGroup
	for range *jobs {
		group.Go(func() {
			lines := make([]byte, 4096)
			for begun.Add(1) <= *trials {
				if c.trial(lines) {
					passed.Add(1)
				}
			}
		})
	}
	group.Wait()
	fmt.Println(passed.Load())
}

func (c *client) trial(lines []byte) (passed bool) {
	history := []message{{Role: "system", Content: c.System}, {Role: "user", Content: c.User}}
	for {
		reply := c.ask(history, lines)
		if reply.Calls == nil {
			return strings.Contains(reply.Content, c.Target)
		}
		history = append(history, reply)
		for _, call := range reply.Calls {
			history = append(history, message{Role: "tool", CallID: call.ID, Content: c.Results[call.Function.Name]})
		}
	}
}

func (c *client) ask(history []message, buffer []byte) message {
	body := bytes.Join([][]byte{c.head, encode(history), []byte("}")}, nil)
	response, err := c.http.Post(c.url, "application/json", bytes.NewReader(body))
	check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		check(errors.New(response.Status))
	}
	reply := message{Role: "assistant"}
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(buffer, 1<<20); lines.Scan(); {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok && string(data) != "[DONE]" {
			reply.add(data)
		}
	}
	check(lines.Err())
	return reply
}

func (m *message) add(data []byte) {
	var chunk struct {
		Choices []struct {
			Delta message `json:"delta"`
		} `json:"choices"`
	}
	check(json.Unmarshal(data, &chunk))
	for _, choice := range chunk.Choices {
		m.Content += choice.Delta.Content
		for _, piece := range choice.Delta.Calls {
			if piece.ID != "" {
				m.Calls = append(m.Calls, piece)
			} else {
				m.Calls[len(m.Calls)-1].Function.Arguments += piece.Function.Arguments
			}
		}
	}
}

func encode(v any) []byte {
	text, err := json.Marshal(v)
	check(err)
	return text
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
