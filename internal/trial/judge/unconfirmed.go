package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// unlessUnconfirmed returns f, or an undecided finding if the result would differ had the
// unconfirmed calls failed. An expectation that checks a call's output needs no other confirmation.
func (j *judge) unlessUnconfirmed(e *scenario.Expectation, sp *span, f finding) finding {
	readsCodes := e.Kind == "order" || e.Kind == "called" && !e.Spec.Has("output") || e.Check != nil && e.Check.Reads("code")
	readsOutput := e.Check != nil && e.Check.Reads("result")
	inDoubt := func(c record.Call) bool { return (c.Result.Output == nil || !readsOutput) && sp.unconfirmed(c) }
	if !sp.world.Hosted || !readsCodes || f.raised || !slices.ContainsFunc(sp.calls, inDoubt) {
		return f
	}
	var last record.Call
	failed := sp.withCalls(func(c *record.Call) {
		if inDoubt(*c) {
			last, c.Result.Err = *c, &world.Error{Code: "tool_error"}
		}
	})
	if j.evaluateLeaf(e, failed).holds == f.holds {
		return f
	}
	cause, remedy := "the program gave its model no result for", "observe what the tool writes, apart from other calls' changes"
	if last.Result.Output != nil {
		cause, remedy = "an error's message may be what came back from", "check its `output`"
	}
	return undecided(f.want, fmt.Errorf("%s call %d, to %s, so it is not known whether the call succeeded; %s, or say `result: any` if the attempt is enough",
		cause, last.Number, last.Tool, remedy))
}

// unconfirmed reports whether there is no evidence that a call run by the program succeeded.
// The program may have caught the tool's exception, waited for an approval or run out of steps.
func (sp *span) unconfirmed(c record.Call) bool {
	switch {
	case c.Result.Err != nil || c.Result.Output != nil && !c.Result.Unclear:
		return false
	case !sp.tool(c.Tool).ReadOnly:
		// A change that another call may have made is no evidence.
		return !c.MayHaveWritten() || (c.Shared || !c.Wrote()) && slices.ContainsFunc(sp.calls, func(other record.Call) bool {
			return other.Turn == c.Turn && other.Number != c.Number && other.MayHaveWritten() && !sp.tool(other.Tool).ReadOnly
		})
	}
	return !slices.ContainsFunc(sp.replies, func(reply record.Event) bool {
		return reply.Turn == c.Turn && reply.Seq > c.Seq && becameReply(c, reply.Text)
	})
}

// becameReply reports whether the reply equals a call's arguments, or its only argument. That is the only sign
// that a final-answer tool succeeded, since it gives no result. The program may add fields that have defaults.
func becameReply(c record.Call, reply string) bool {
	args, _ := c.Args.(value.Object)
	parsed, _ := value.Parse([]byte(reply))
	fields, _ := parsed.(value.Object)
	if keys := args.Keys(); len(keys) == 1 && (strings.TrimSpace(expr.Text(args.Get(keys[0]))) == strings.TrimSpace(reply) || parsed != nil && value.Equal(args.Get(keys[0]), parsed)) {
		return true
	}
	return args.Len() > 0 && value.Equal(args, only(fields, args))
}
