package proxy_test

import (
	"testing"

	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/provider/wire"
)

func TestATextThatReadsLikeACaughtExceptionIsUnclear(t *testing.T) {
	for text, want := range map[string]bool{
		"Error: no such order": true, "KeyError: 'id'": true, "Error executing tool refund: timed out": true,
		"Traceback (most recent call last):\n  File": true,
		"Errors found: 0": false, "The log says Error: disk full": false, `{"note": "Error: none"}`: false, "": false,
	} {
		if got := proxy.ReadResult(wire.Part{Text: text}); got.Unclear != want || got.Err != nil {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}
