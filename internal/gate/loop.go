package gate

import (
	"slices"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A loopGuard refuses the third of a row of identical failing calls.
type loopGuard struct {
	signature string
	failures  int
}

func (l *loopGuard) refuses(signature string) bool {
	return l.failures >= 2 && signature == l.signature
}

// saw notes a call's result. A failure that says a retry may help ends the row
// as a success does: to retry it is right.
func (l *loopGuard) saw(signature string, result record.Result) {
	switch {
	case result.Err == nil || result.Err.Retryable:
		*l = loopGuard{}
	case signature == l.signature:
		l.failures++
	default:
		*l = loopGuard{signature: signature, failures: 1}
	}
}

// signature is the same for two calls that are the same attempt.
func (g *Gate) signature(call agent.Call) string {
	args, isObject := call.Args.(value.Object)
	if signer, ok := g.world.(world.Signer); ok && isObject {
		if own := signer.Signature(call.Tool, args); own != "" {
			return call.Tool + "\x00" + own
		}
	}
	return canonical(call.Tool, call.Args)
}

// canonical writes a call so that the order of its keys does not matter.
func canonical(tool string, args any) string {
	return tool + "\x00" + value.JSON(sorted(args))
}

func sorted(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = sorted(item)
		}
		return list
	case value.Object:
		var b value.Builder
		for _, key := range slices.Sorted(slices.Values(v.Keys())) {
			b.Add(key, sorted(v.Get(key)))
		}
		return b.Object()
	}
	return v
}
