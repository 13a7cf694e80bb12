package tau

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A model writes the expression, so none may break the world: that would turn a
// failure of the agent's into an error.
func FuzzCalculator(f *testing.F) {
	for _, text := range []string{" (1.5 - .25) * 4.", "-2 ** -3 // 0.1", "9**9**9", "(10.**308*10) // 3 - 007"} {
		f.Add(text)
	}
	def := stage(f, must(Open("retail", "testdata"))).World
	f.Fuzz(func(t *testing.T, text string) {
		const alphabet = "0123456789+-*/(). "
		expression := []byte(text[:min(len(text), 1000)])
		for i, c := range expression {
			if !strings.Contains(alphabet, string(c)) {
				expression[i] = alphabet[int(c)%len(alphabet)]
			}
		}
		result, err := must(def.Open(t.Context())).Call(t.Context(), "calculate", value.NewObject("expression", string(expression)))
		if _, refused := errors.AsType[*world.Error](err); refused {
			return
		}
		printed, _ := result.(string)
		if _, bad := strconv.ParseFloat(printed, 64); err != nil || bad != nil {
			t.Fatalf("%s gave %v, %v", expression, result, err)
		}
	})
}
