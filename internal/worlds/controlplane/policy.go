package controlplane

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var methods = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}

var policyField = object("policy",
	listOf(text("deniedOperationIds")),
	listOf(text("deniedClaims")),
	listOf(oneOf("allowedInteractionKinds", interactionKinds...)),
	flag("allowSecretValueAccess"),
	flag("allowGenericEscapeHatch"),
	listOf(object("genericEscapeHatchAllowlist", oneOf("method", methods...).must(), text("path").must())),
)

// A policy is what the company forbids, whatever claims the agent holds.
type policy struct {
	deniedTools, deniedClaims, interactionKinds []string
	secretValues, escapeHatch                   bool
	// targets is nil if the escape hatch may reach every route.
	targets []value.Object
}

func (c *checker) readPolicy(given value.Object) policy {
	var tools, claims []string
	for _, op := range allTools {
		tools = append(tools, op.name)
		if op.claim != "" && !slices.Contains(claims, op.claim) {
			claims = append(claims, op.claim)
		}
	}
	among := func(key, noun string, names []string) []string {
		for i, item := range given.List(key) {
			if name, ok := item.(string); ok && !slices.Contains(names, name) {
				c.report(path{"policy", key, strconv.Itoa(i)}, "unknown %s %q; %s", noun, name, suggest.Hint(name, names))
			}
		}
		return texts(given.List(key))
	}
	p := policy{
		deniedTools:      among("deniedOperationIds", "tool", tools),
		deniedClaims:     among("deniedClaims", "claim", claims),
		interactionKinds: interactionKinds,
		secretValues:     given.Bool("allowSecretValueAccess"),
		escapeHatch:      given.Bool("allowGenericEscapeHatch"),
	}
	if given.Has("allowedInteractionKinds") {
		p.interactionKinds = texts(given.List("allowedInteractionKinds"))
	}
	if given.Has("genericEscapeHatchAllowlist") {
		p.targets = walk.Objects(given.List("genericEscapeHatchAllowlist"))
	}
	return p
}

// forbids returns why the policy rules out a whole tool, if it does.
func (p *policy) forbids(op *operation) *world.Error {
	switch {
	case slices.Contains(p.deniedTools, op.name):
		return world.Refuse("operation_denied_by_policy", "Company policy forbids %s.", op.name)
	case slices.Contains(p.deniedClaims, op.claim):
		return world.Refuse("required_claim_denied_by_policy", "Company policy withholds the claim %s.", op.claim)
	}
	return nil
}

func (p *policy) allowsTarget(method, target string) bool {
	target, _, _ = strings.Cut(target, "?")
	return p.targets == nil || slices.ContainsFunc(p.targets, func(allowed value.Object) bool {
		prefix, open := strings.CutSuffix(allowed.Text("path"), "*")
		return allowed.Text("method") == method && (target == prefix || open && strings.HasPrefix(target, prefix))
	})
}

func (p *plane) Actor() world.Actor {
	actor := p.get(actors, agentID)
	return world.Actor{
		Role:   actor.Text("role"),
		Mode:   cmp.Or(p.activeTask().Text("workMode"), modeStandard),
		Grants: claimsOf(actor),
	}
}

func (p *plane) Screen(tool string, args value.Object) *world.Error {
	op, ok := catalog().tools[tool]
	if !ok {
		return nil
	}
	if denial := p.policy.forbids(op); denial != nil {
		return denial
	}
	// Arguments that are missing or malformed are left for the schema to refuse.
	switch tool {
	case readSecretTool.name:
		if !p.policy.secretValues {
			return world.Refuse("secret_value_access_disabled", "Company policy does not let agents read secret values.")
		}
	case apiRequestTool.name:
		method, target := args.Text("method"), args.Text("path")
		if !p.policy.escapeHatch {
			return world.Refuse("generic_escape_hatch_disabled", "Company policy does not allow raw API requests. Use the other tools.")
		}
		if slices.Contains(methods, method) && target != "" && !p.policy.allowsTarget(method, target) {
			return world.Refuse("generic_escape_hatch_target_denied", "Company policy does not allow that method and path.")
		}
	case requestHumanInputTool.name:
		kind, allowed := args.Text("interactionKind"), p.policy.interactionKinds
		if len(allowed) == 0 || slices.Contains(interactionKinds, kind) && !slices.Contains(allowed, kind) {
			return world.Refuse("interaction_kind_denied_by_policy", "Company policy allows these kinds of request: %s.", cmp.Or(strings.Join(allowed, ", "), "none"))
		}
	}
	return nil
}

func (p *plane) Conflict(tool string, args value.Object) *world.Error {
	if tool == decideApprovalTool.name && p.get(approvals, args.Text("approvalId")).Text("requestedByActorId") == agentID {
		return errSelfApproval
	}
	return nil
}
