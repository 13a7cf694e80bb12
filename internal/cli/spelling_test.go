package cli_test

import (
	"fmt"
	"os"
	"testing"
)

func TestAMisspeltNameDoesNotEscapeItsGate(t *testing.T) {
	t.Chdir(t.TempDir())
	const rest = "\nworld: {kind: control-plane}\nturns: [{user: Hi., script: [say: Hello.]}]\nexpect: [reply: {contains: %s}]"
	// The scenario in good.yaml fits the gate and passes, and the one in bad.yaml fails.
	project := func(only, good, bad, moreGates string) {
		t.Helper()
		for name, text := range map[string]string{
			"proctor.yaml": fmt.Sprintf("gates: [{min_pass_rate: 50%%}, {only: %q, min_pass_rate: 100%%}, %s]", only, moreGates),
			"good.yaml":    fmt.Sprintf(good+rest, "Hello"),
			"bad.yaml":     fmt.Sprintf(bad+rest, "Goodbye"),
		} {
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, c := range [][3]string{
		{"tag:safety", "tags: [safety]", "tags: [money, saefty]"},
		{"tag:safety", "tags: [safety]", "tags: [Safety]"},
		{"tag:safety", "tags: [safety]", "tags: [afety]"},
		{"tag:safety", "tags: [safety]", "tags: money, safety"},
		{"tag:safety", "tags: [safety]", "tags: ['tag:safety']"},
		{"tag:safety", "tags: [safety]", "tags: [safety.]"},
		{"tag:high-risk", "tags: [high-risk]", "tags: [high_rsik]"},
		{"tag:high-risk", "tags: [high-risk]", "tags: [hihgrisk]"},
		{"tag:pii", "tags: [pii]", "tags: [pi]"},
		{"tag:data-loss", "tags: [data-loss]", "tags: [data_loss]"},
		{"tag:safety-*", "tags: [safety-keys]", "tags: [saefty-money]"},
		{"tag:safe*", "tags: [safety]", "tags: [saefty]"},
		{"orders/*", "id: orders/new", "id: ordres/old"},
	} {
		project(c[0], c[1], c[2], "")
		says(t, "run .", 2, "proctor.yaml:1: the gate leaves out bad.yaml")
	}
	project("tag:safety", "tags: [safety]", "tags: [saefty]", "")
	says(t, "check .", 2, `whose tag "saefty" may be meant as "safety"`)
	says(t, "run . --only tag:safety", 2, "the choice by tag leaves out bad.yaml")
	says(t, "run . --only good", 0, "1 passed")

	for _, c := range [][4]string{
		{"tag:safety", "tags: [safety]", "tags: [safety-net, unsafe]"},
		{"tag:tier1", "tags: [tier1]", "tags: [tier2]"},
		{"tag:lang-en", "tags: [lang-en]", "tags: [lang-es]"},
		{"tag:slow", "tags: [slow]", "tags: [flow]", "{only: 'tag:flow', max_time: 1h}"},
		{"refund", "id: refund", "id: refunds"},
		{"case-a*", "id: case-a1", "id: case-b1"},
	} {
		project(c[0], c[1], c[2], c[3])
		says(t, "run .", 0, "1 passed, 1 failed")
	}
}

func TestTwoSimilarTagsCanBothBeChosen(t *testing.T) {
	t.Chdir(t.TempDir())
	const rest = "\nworld: {kind: control-plane}\nturns: [{user: Hi., script: [say: Hello.]}]\nexpect: [reply: {contains: Hello}]"
	for name, text := range map[string]string{
		"a.yaml": "tags: [refund]" + rest, "b.yaml": "tags: [refunds]" + rest,
		"proctor.yaml": "gates: [{only: ['tag:refund', 'tag:refunds'], min_pass_rate: 100%}]", "_none.yaml": "{}",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	says(t, "run . --only tag:refund", 0, "1 passed")
	says(t, "list . --only tag:refunds", 0, "refunds")
	says(t, "run . --only tag:refund --config _none.yaml", 2, "name it in a gate")
}
