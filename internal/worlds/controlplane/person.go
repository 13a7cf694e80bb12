package controlplane

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// This file supports chats, in which a person plays the board.

// WakePending reports whether Wake would deliver a wake.
func (p *plane) WakePending() bool {
	return !p.nextWake().IsZero() && p.mayWork(p.get(actors, agentID)) == nil
}

// CheckAct refuses an answer that names something which the request did not offer. A scenario's
// own acts are not held to this, since they are written before the agent has chosen its ids.
func (p *plane) CheckAct(cue world.Cue) error {
	if cue.Act != resolveHumanInputAct.name {
		return nil
	}
	t := tx{store: p.store, config: p.config}
	request, err := t.latestPending(interactions, cue.Args.Text("interactionId"), cue.Args)
	if err != nil {
		return nil //nolint:nilerr // the act itself gives the better refusal
	}
	payload, result := request.Object("payload"), cue.Args.Object("result")
	var offered []string
	for _, item := range interactionQuestion(request).Items {
		offered = append(offered, item.ID)
	}
	selected := expr.Texts(slices.Concat(result.List("selectedOptionIds"), result.List("selectedTaskIds")))
	for _, id := range slices.Concat(selected, result.Object("answers").Keys(), result.Object("verdicts").Keys()) {
		if !slices.Contains(offered, id) {
			return fmt.Errorf("the request %s has no option %q; it offers [%s]", request.Text("id"), id, strings.Join(offered, ", "))
		}
	}
	for id := range result.Object("verdicts").All() {
		given := result.Object("verdicts").Object(id)
		if verdict := given.Text("verdict"); slices.Contains(payload.List("requireReasonOn"), any(verdict)) && given.Text("reason") == "" {
			return fmt.Errorf("the request needs a reason to %s %q", verdict, id)
		}
	}
	return nil
}

// SameAct reports whether two acts' arguments are equivalent. It ignores a request id that only one of them
// gives, the order of the chosen options, a decision's note, and an explicit yes, which is the default.
func (*plane) SameAct(a, b value.Object) bool {
	plain := func(args, other value.Object) value.Object {
		for _, key := range []string{"interactionId", "approvalId"} {
			if !other.Has(key) {
				args = args.Without(key)
			}
		}
		for _, key := range []string{"status", "decision"} {
			if slices.Contains([]string{accepted, answered, approved}, args.Text(key)) {
				args = args.Without(key)
			}
		}
		if result := args.Object("result"); result.Has("selectedOptionIds") {
			args = args.With("result", result.With("selectedOptionIds", slices.Sorted(slices.Values(expr.Texts(result.List("selectedOptionIds"))))))
		}
		return args.Without("note")
	}
	return value.Equal(plain(a, b), plain(b, a))
}
