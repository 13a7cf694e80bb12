package scenario_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/test/testenv/toy"
)

// keyByLine has one key on each line.
const keyByLine = `id: a
title: A
tags: [a]
extends: _base.yaml
cases:
  - n: 1
system: Be good.
tool_choice: auto
secrets:
  K:
    env: TOY_KEY
world:
  kind: toy
access:
  grants: [a]
  only: [put]
  deny: [remove]
  deny_claims: [b]
limits:
  steps: 5
  time: 1m
  calls:
    put: 2
faults:
  - tool: put
    kind: error
    args: {id: b}
    call: 1
    times: always
    code: down
    message: Down.
    retryable: false
turns:
  - user: Go
    if: case.n == 1
    before: []
    during: []
    script:
      - call: put
        args:
          id: b
          size: ${case.n}
        as: made
      - say: ${made.id}
    expect:
      - called: put
        args: {id: b}
        output: {id: b}
        result: ok
        times: 1
        why: Asked.
  - user:
      goal: Leave.
      persona: Calm.
      until: Done.
      max_turns: 2
expect:
  - never: remove
  - order: [put]
  - state: notes
    where: {size: 1}
    added: true
    count: 1
  - state: notes.b.text
    equals: x
    contains: x
    matches: x
  - changed_only: [notes]
  - same_state_as: script
    ignore: [notes]
  - reply:
      contains: b
      any: true
  - saw: b
  - no_leak: K
  - check: len(calls) > 0
  - rubric: Kind.
  - not:
      any_of:
        - never: put
wrong:
  idle: [say: No]
right:
  other: [say: No]
accept:
  idle: Fine.
known_failures: {}
`

// loads reports whether text is a scenario. If not, each mistake must have its file.
func loads(t *testing.T, text string) (document.Problems, bool) {
	s, err := toy.Read(map[string]string{"case.yaml": text, "_base.yaml": "expect: [never: remove]"})
	problems, refused := errors.AsType[document.Problems](err)
	if refused == (s != nil) {
		t.Fatalf("got %v and %v for:\n%s", s, err, text)
	}
	for _, p := range problems {
		if p.File == "" || strings.Contains(p.Message, "key-from-env") && !strings.Contains(text, "key-from-env") {
			t.Fatalf("got %+v for:\n%s", p, text)
		}
	}
	return problems, !refused
}

func TestAnyKeyMayBeLeftEmptyOrOfAnotherShape(t *testing.T) {
	if problems, ok := loads(t, keyByLine); !ok {
		t.Fatal(problems)
	}
	lines := strings.Split(keyByLine, "\n")
	for i, line := range lines[:len(lines)-1] {
		key, _, _ := strings.Cut(line, ":")
		end := i + 1
		for indent := len(key) - len(strings.TrimLeft(key, " -")); strings.HasPrefix(lines[end], strings.Repeat(" ", indent+1)); {
			end++
		}
		for _, v := range []string{"", "[~]", "{a: }", "1.10"} {
			problems, _ := loads(t, strings.Join(lines[:i], "\n")+"\n"+key+": "+v+"\n"+strings.Join(lines[end:], "\n"))
			for _, p := range problems {
				if p.Line == 0 {
					t.Errorf("%s: %s gave no line: %s", key, v, p.Message)
				}
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(keyByLine)
	f.Add("{world: {kind: toy}, cases: {file: _base.yaml, name: '#'}, turns: [{before: [{act: a, args: {}}]}], expect: [{not: [saw: 1]}]}")
	f.Fuzz(func(t *testing.T, text string) { _, _ = loads(t, text) })
}
