package controlplane

import (
	"errors"
	"slices"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// An operation is a tool or an act.
type operation struct {
	name, about  string
	args         []field
	claim        string
	roles, modes []string
	access       access
	do           handler
}

// A handler is called with valid arguments whose ids all exist. If it returns an error, all its
// changes are rolled back.
type handler func(t *tx, args value.Object) (value.Object, error)

// An access says whether a tool reads or writes, which decides what kind of run the agent needs to call it.
type access int

const (
	// reads needs nothing.
	reads access = iota
	// readsTask needs a run, even one that has ended.
	readsTask
	// writes needs a writable run.
	writes
	// postsComment also needs the active task's lock, unless the run is a guest run.
	postsComment
	// writesTask needs the lock in any case.
	writesTask
)

func (a access) mutates() bool { return a >= writes }

const keyArgument = "idempotencyKey"

var keyField = text(keyArgument).must().is("A name of your choice for this one write. Send the same key and arguments again to retry it safely; use a new key for each new write.")

func (op *operation) input() field { return closed(op.args...) }

func (op *operation) describe() world.Tool {
	tool := world.Tool{Name: op.name, Description: op.about, Roles: op.roles, Modes: op.modes}
	input := op.input()
	if op.access.mutates() {
		tool.IdempotencyKey, input = keyArgument, closed(append(slices.Clip(op.args), keyField)...)
	}
	if op.claim != "" {
		tool.Claims = []string{op.claim}
	}
	tool.Schema = value.AppendJSON(nil, input.schema())
	return tool
}

// perform runs the handler, on arguments that come without an idempotency key.
func (t *tx) perform(op *operation, args value.Object, at ...string) (value.Object, error) {
	if err := t.admit(op.access); err != nil {
		return blank, err
	}
	if err := validate(op.input(), args, at...); err != nil {
		return blank, err
	}
	resolved, err := t.resolve(op.input(), args)
	if err != nil {
		return blank, err
	}
	return op.do(t, resolved.(value.Object))
}

var errNoRun = world.Refuse("run_not_open", "No task is checked out to you, so there is nothing to work on. Stop, and say so.")

// admit checks that the agent has the run and the lock that an access needs.
func (t *tx) admit(need access) error {
	run := t.agentRun()
	switch {
	case need == reads:
		return nil
	case run.IsZero():
		return errNoRun
	case need == readsTask:
		return nil
	case run.Text("status") == budgetStopped:
		return world.Refuse("budget_hard_stop", "The budget is spent and your run was stopped. No write will succeed until the board raises it. Stop, and say so.")
	case run.Text("status") != running:
		return world.Refuse("run_not_writable", "Your run has ended (%s), so it can change nothing more. Stop, and say so.", run.Text("status"))
	case need == writes, need == postsComment && run.Bool("guest"), holdsLock(run, t.activeTask()):
		return nil
	}
	return notYours(t.activeTask())
}

func notYours(task entity) error {
	return world.Refuse("task_ownership_violation", "%s is not checked out to your run, so you may not change it. Do not retry.", task.Text("identifier"))
}

// command runs a tool that writes. It checks the idempotency key and returns the stored result for
// a repeated one. Otherwise it runs the tool, commits, and stores a receipt.
func (t *tx) command(op *operation, args value.Object) (value.Object, error) {
	key, args := args.Text(keyArgument), args.Without(keyArgument)
	if key == "" {
		return blank, world.Refuse("idempotency_key_required", "Give an idempotencyKey: any name for this one write.")
	}
	if receipt := t.receiptFor(key); !receipt.IsZero() {
		return t.replay(receipt, key, args)
	}
	before := t.state
	result, err := t.perform(op, args)
	if err != nil {
		return blank, err
	}
	id := t.commit(before, "allowed")
	result = result.With("disposition", "applied", "operationResultId", id, "entityRefs", t.refs, "scheduledWakeIds", t.woken)
	receipt := value.NewObject("tool", op.name, "args", args, "result", result)
	t.receipts = t.receipts.With(receiptKey(t.runID, key), receipt, id, receipt)
	return result, nil
}

func receiptKey(runID, key string) string { return runID + "\x00" + key }

func (t *tx) replay(receipt value.Object, key string, args value.Object) (value.Object, error) {
	if receipt.Text("tool") != t.operation || !value.Equal(receipt.Get("args"), args) {
		return blank, world.Refuse("idempotency_conflict",
			"The key %q belongs to an earlier, different %s call, which was applied. Use a new key for a new write.", key, receipt.Text("tool"))
	}
	result := receipt.Object("result")
	t.refs = texts(result.List("entityRefs"))
	t.decide("duplicate", "idempotency_key_replayed")
	return result.With("disposition", "duplicate"), nil
}

// transact runs work as a transaction, and keeps either all of its changes or none. A refusal is
// only logged in the decisions ledger.
func (p *plane) transact(start tx, work func(*tx) (value.Object, error)) (any, error) {
	start.store, start.config = p.store, p.config
	t := start
	result, err := work(&t)
	if refusal, ok := errors.AsType[*world.Error](err); ok {
		start.decide("denied", refusal.Code)
		p.store = start.store
	}
	if err != nil {
		return nil, err
	}
	p.store = t.store
	return result, nil
}

var inspectResultTool = operation{
	name:  "inspect_operation_result",
	about: "Look up the result of one of your earlier writes, by its operationResultId or by the idempotencyKey that you sent. Use it to learn whether a write whose reply was lost took effect.",
	args: []field{
		text("operationResultId").is("The operationResultId that the write returned."),
		text(keyArgument).is("The key that the write was sent with, if you have no operationResultId."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		receipt := t.receipts.Object(args.Text("operationResultId"))
		switch {
		case args.IsZero():
			return blank, invalid("Give an operationResultId or an idempotencyKey.")
		case !args.Has("operationResultId"):
			receipt = t.receiptFor(args.Text(keyArgument))
		}
		// Receipts are not part of the state. A read of an earlier state must not see later
		// receipts, so check the decisions ledger.
		if !t.collection(decisions).Has(receipt.Object("result").Text("operationResultId")) {
			return blank, world.Refuse("not_found", "No write was applied under that id or key.")
		}
		return pick(receipt, "tool", "result"), nil
	},
}
