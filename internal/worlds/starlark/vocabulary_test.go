package starlark_test

import (
	"slices"
	"testing"

	"github.com/proctor/proctor/value"
)

func TestAWorldListsTheCodesAndWordsOfItsFiles(t *testing.T) {
	for body, want := range map[string]string{
		"pass":                                  `["closed"]`,
		"refuse('gone', 'It is gone.')":         `["closed","gone"]`,
		"refuse(message = 'No.', code = 'bad')": `["bad","closed"]`,
		"refuse('bad_' + x, 'No.')":             `null`,
		"fail = refuse":                         `null`,
	} {
		given := doing(body)
		given["w.star"] += "load('lib.star', 'shut')\n"
		given["lib.star"] = "def shut(thing):\n  thing.update(reason = thing['note'])\n  refuse('closed', 'It is closed.')\n"
		def := load(t, given).World
		if got := value.JSON(struct{ Codes []string }{def.Codes}); got != `{"Codes":`+want+`}` {
			t.Errorf("%s: got %s", body, got)
		}
		if !slices.Contains(def.Words, "reason") || !slices.Contains(def.Words, "note") || slices.Contains(def.Words, "thing") {
			t.Errorf("the words are %q", def.Words)
		}
	}
	if codes := load(t, doing("pass")).World.Codes; codes == nil || len(codes) > 0 {
		t.Errorf("a world that never refuses has the codes %#v", codes)
	}
}
