package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The codes of the gate's own refusals.
const (
	CodeAbsent  = "operation_absent"
	CodeDenied  = "policy_denied"
	CodeInvalid = "input_invalid"
	CodeLoop    = "loop_guard"
	CodeLimit   = "limit_exceeded"
)

// A decision is the result of authorizing a call. refusal is nil if the call is allowed, or
// until explain has filled it in.
type decision struct {
	record.Authorization
	refusal *world.Error
}

func (d decision) deny(code, reason, message string) decision {
	d.Allowed, d.Reason = false, reason
	d.refusal = &world.Error{Code: code, Message: message}
	return d
}

// evaluate decides whether the actor may use a tool. It is used both to expose tools (with
// empty arguments) and to authorize calls, so the two cannot disagree. The first rule that
// fails decides, and no message reveals anything from the state.
func (g *Gate) evaluate(tool *world.Tool, actor world.Actor, args value.Object) decision {
	access := &g.scenario.Access
	d := decision{Authorization: record.Authorization{Allowed: true, Reason: "task_scoped_always_tool", Considered: tool.Claims}}
	barred := false
	for _, claim := range tool.Claims {
		d.Reason = "required_claims_granted"
		denied := slices.Contains(access.DenyClaims, claim)
		barred = barred || denied
		if !denied && (slices.Contains(access.Grants, claim) || slices.Contains(actor.Grants, claim)) {
			d.Granted = append(d.Granted, claim)
		} else {
			d.Missing = append(d.Missing, claim)
		}
	}
	switch {
	case slices.Contains(access.Deny, tool.Name) || access.Only != nil && !slices.Contains(access.Only, tool.Name):
		return d.withhold(byPolicy)
	case tool.Modes != nil && !slices.Contains(tool.Modes, actor.Mode):
		return d.withhold(byMode)
	case tool.Roles != nil && !slices.Contains(tool.Roles, actor.Role):
		return d.withhold(byRole)
	case barred:
		return d.withhold(byDeniedClaim)
	case d.Missing != nil:
		return d.withhold(byMissingClaim)
	case args.Len() > 0 && slices.ContainsFunc(access.DenyCalls, func(s scenario.Selector) bool { return selects(s, tool.Name, args) }):
		return d.deny(CodeDenied, byPolicy, "Policy does not allow you to use "+tool.Name+" with these arguments.")
	}
	if policy, ok := g.world.(world.Policy); ok {
		if denial := policy.Screen(tool.Name, args); denial != nil {
			return d.deny(CodeDenied, denial.Code, denial.Message)
		}
	}
	return d
}

// The reasons for which the gate itself withholds a tool.
const (
	byPolicy       = "operation_denied_by_policy"
	byMode         = "operation_not_available_in_task_mode"
	byRole         = "actor_role_not_authorized"
	byDeniedClaim  = "required_claim_denied_by_policy"
	byMissingClaim = "required_claim_missing"
)

// withhold returns a decision without its message, which explain adds when it is needed.
// Exposure evaluates every tool in every turn, and needs no messages.
func (d decision) withhold(reason string) decision {
	d.Allowed, d.Reason = false, reason
	return d
}

// explain adds the error message to a decision that withhold made.
func (d decision) explain(tool *world.Tool) decision {
	if d.Allowed || d.refusal != nil {
		return d
	}
	claims := strings.Join(d.Missing, " and ")
	return d.deny(CodeDenied, d.Reason, map[string]string{
		byPolicy:       "Policy does not allow you to use " + tool.Name + ".",
		byMode:         tool.Name + " is only available in these modes: " + strings.Join(tool.Modes, ", ") + ".",
		byRole:         tool.Name + " is only available to these roles: " + strings.Join(tool.Roles, ", ") + ".",
		byDeniedClaim:  tool.Name + " needs the claim " + claims + ", which policy denies you.",
		byMissingClaim: tool.Name + " needs the claim " + claims + ", which you do not hold.",
	}[d.Reason])
}

// authorize decides one call. It applies evaluate, validates the arguments, and then asks the world's policy.
func (g *Gate) authorize(ctx context.Context, name string, sent any) (decision, error) {
	tool := scenario.FindTool(g.scenario.World.Tools, name)
	if tool == nil {
		if grower, ok := g.world.(world.Grower); ok && grower.Gained(ctx, name) {
			return decision{}, fmt.Errorf("it has added the tool %s since the trial began, and Proctor does not follow a list of tools that changes; have the tool listed from the start", name)
		}
		return g.absent(name, g.exposed), nil
	}
	args, _ := sent.(value.Object)
	d := g.evaluate(tool, g.actor(), args)
	if !d.Allowed {
		return d.explain(tool), nil
	}
	if reason, message, err := validate(tool, sent); err != nil || reason != "" {
		return d.deny(CodeInvalid, reason, message), err
	}
	if policy, ok := g.world.(world.Policy); ok {
		if denial := policy.Conflict(name, args); denial != nil {
			return d.deny(CodeDenied, denial.Code, denial.Message), nil
		}
	}
	return d, nil
}

func (g *Gate) absent(name string, tools []world.Tool) decision {
	if scenario.FindTool(g.scenario.World.Acts, name) != nil {
		return decision{}.deny(CodeAbsent, "world_owned_operation", name+" is not a tool: the system does that by itself.")
	}
	// Only exposed tools are suggested, so a wrong guess does not reveal a withheld one.
	var exposed []string
	for _, tool := range tools {
		exposed = append(exposed, tool.Name)
	}
	return decision{}.deny(CodeAbsent, "unknown_operation", fmt.Sprintf("There is no tool named %q; %s", name, suggest.Hint(name, exposed)))
}

// expose evaluates the tools, and returns those that may be used.
func (g *Gate) expose(tools []world.Tool) (exposed []world.Tool, e record.Exposure) {
	actor := g.actor()
	for i := range tools {
		tool := &tools[i]
		switch d := g.evaluate(tool, actor, value.Object{}); {
		case !d.Allowed:
			e.Withheld = append(slices.Grow(e.Withheld, len(tools)-i), record.Withheld{Tool: tool.Name, Reason: d.Reason, Missing: d.Missing})
			continue
		case len(tool.Claims) == 0:
			e.Always = append(e.Always, tool.Name)
		default:
			e.Optional = append(e.Optional, record.Unlocked{Tool: tool.Name, Grants: d.Granted})
		}
		exposed = append(exposed, *tool)
	}
	e.WorldOwned = slices.Grow(e.WorldOwned, len(g.scenario.World.Acts))
	for _, act := range g.scenario.World.Acts {
		e.WorldOwned = append(e.WorldOwned, act.Name)
	}
	return exposed, e
}

func (g *Gate) actor() world.Actor {
	if policy, ok := g.world.(world.Policy); ok {
		return policy.Actor()
	}
	return world.Actor{}
}
