// Package controlplane is a world in which the agent works for a company that
// runs on tasks: it is woken, has a task checked out to it, and reports, asks,
// delegates and finishes through tools. All of it is in memory and deterministic.
package controlplane

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Define is the control plane's [world.Kind].
func Define(_ context.Context, settings value.Object) (*world.Definition, error) {
	var c checker
	seed, secretValues := defaultSeed(), value.Object{}
	if given := settings.Object("seed"); !given.IsZero() {
		seed, secretValues = c.readSeed(given)
	}
	c.known = seed.state
	c.check(settingsField, settings, nil)
	cfg := &config{policy: c.readPolicy(settings.Object("policy")), secretValues: secretValues}

	def := catalog().definition
	def.Opening = c.readOpening(settings)
	for _, name := range secretValues.Keys() {
		def.Secrets = append(def.Secrets, world.Secret{Name: name, Value: secretValues.Text(name)})
	}
	def.Open = opener(seed, cfg, def.Opening)
	if c.problems != nil {
		return &def, c.problems
	}
	return &def, nil
}

// A config holds the settings that no call or act can change.
type config struct {
	policy policy
	// secretValues stay out of the state, so that no snapshot holds one.
	secretValues value.Object
}

// operations holds the tools and acts, and their descriptions.
type operations struct {
	tools, acts map[string]*operation
	definition  world.Definition
}

var catalog = sync.OnceValue(func() operations {
	ops := operations{tools: map[string]*operation{}, acts: map[string]*operation{}}
	def := &ops.definition
	for _, op := range allTools {
		tool := op.describe()
		tool.ReadOnly = !op.access.mutates()
		ops.tools[op.name], def.Tools = op, append(def.Tools, tool)
	}
	for _, op := range allActs {
		ops.acts[op.name], def.Acts = op, append(def.Acts, op.describe())
	}
	def.Codes, def.Questions = codes, questions
	def.ContextTool, def.Fields = "get_task_context", maps.Clone(ledgerFields)
	for _, s := range shapes {
		def.Fields[string(s.name)] = append([]string{"id"}, closed(s.fields...).names()...)
		if !slices.Contains(ledgers, string(s.name)) {
			def.Collections = append(def.Collections, string(s.name))
		}
	}
	// Every definition shares these lists, so an append must copy.
	def.Tools, def.Acts = slices.Clip(def.Tools), slices.Clip(def.Acts)
	def.Collections, def.Ledgers = slices.Clip(def.Collections), slices.Clip(ledgers)
	return ops
})

// A plane is the world of one trial.
type plane struct {
	store
	*config
	known []knownAct
}

var (
	_ world.Policy    = (*plane)(nil)
	_ world.Waker     = (*plane)(nil)
	_ world.Historian = (*plane)(nil)
)

func (p *plane) Call(_ context.Context, tool string, args value.Object) (any, error) {
	op, ok := catalog().tools[tool]
	if !ok {
		return nil, fmt.Errorf("the control plane has no tool %q", tool)
	}
	start := tx{operation: tool, actorID: agentID, runID: p.session().Text("runId")}
	return p.transact(start, func(t *tx) (value.Object, error) {
		if op.access.mutates() {
			return t.command(op, args)
		}
		return t.perform(op, args)
	})
}

func (p *plane) Act(_ context.Context, act string, args value.Object) (any, error) {
	op, ok := catalog().acts[act]
	if !ok {
		return nil, fmt.Errorf("the control plane has no act %q", act)
	}
	if result, ok := p.recall(act, args); ok {
		return result, nil
	}
	return p.transact(tx{operation: act}, func(t *tx) (value.Object, error) {
		result, err := t.perform(op, args)
		if err != nil {
			return blank, err
		}
		outcome := "allowed"
		if op == &reconcileRunAct {
			outcome = "reconciled"
		}
		t.commit(p.state, outcome)
		return result.With("entityRefs", t.refs, "scheduledWakeIds", t.woken), nil
	})
}

func (p *plane) CallAt(ctx context.Context, past world.State, tool string, args value.Object) (any, error) {
	then := plane{store: storeOf(past), config: p.config}
	then.counters, then.receipts = p.counters, p.receipts
	return then.Call(ctx, tool, args)
}

func (p *plane) Observe(context.Context) (world.State, error) { return p.state, nil }

func (p *plane) Close() error { return nil }
