package controlplane

import (
	"cmp"
	"slices"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

var someActor = ref("actorId", actors).is("The actor. Default: the agent.")

func actorIn(args value.Object) string { return cmp.Or(args.Text("actorId"), agentID) }

// budgetsOf returns the budgets that an actor spends from: its company's and its own.
func (s *store) budgetsOf(actorID string) []entity {
	return append(s.where(budgets, "scopeId", s.get(actors, actorID).Text("companyId")), s.where(budgets, "scopeId", actorID)...)
}

func (s *store) outOfBudget(actorID string) bool {
	return slices.ContainsFunc(s.budgetsOf(actorID), exhausted)
}

// budgetIsTight says whether more than 80% of one of the agent's budgets is spent.
func (s *store) budgetIsTight() bool {
	return slices.ContainsFunc(s.budgetsOf(agentID), func(b entity) bool { return b.Int("spentCents")*5 > b.Int("limitCents")*4 })
}

// enforce pauses an actor that has reached a hard limit and ends its runs. It reports whether the limit was reached.
func (t *tx) enforce(actorID string) bool {
	if !t.outOfBudget(actorID) {
		return false
	}
	t.update(actors, actorID, "budget.hard_stop", "status", paused)
	for _, run := range t.where(runs, "actorId", actorID) {
		if run.Text("status") != running {
			continue
		}
		if task := t.get(tasks, run.Text("taskId")); holdsLock(run, task) && !isClosed(task) {
			t.setStatus(task.Text("id"), blocked)
			t.create(comments, "comment.added", value.NewObject("taskId", task.Get("id"),
				"body", "Work stopped: a hard budget limit was reached. The board must raise it before work can go on."))
		}
		t.endRun(run, budgetStopped, blank)
	}
	return true
}

// enforceAll enforces the budgets of an actor and of everyone with an active run, since they may
// share the company's budget.
func (t *tx) enforceAll(actorID string) value.Object {
	halted := t.enforce(actorID)
	for _, run := range t.all(runs) {
		if run.Text("status") == running {
			t.enforce(run.Text("actorId"))
		}
	}
	return value.NewObject("stopped", halted, "budget", t.budgetsOf(actorID))
}

var recordUsageAct = operation{
	name:  "record_budget_usage",
	about: "Charge an actor and its company. Reaching a hard limit pauses the actor, stops its run, and blocks and unlocks its task.",
	args:  []field{whole("cents").must().is("The amount."), someActor},
	do: func(t *tx, args value.Object) (value.Object, error) {
		for _, budget := range t.budgetsOf(actorIn(args)) {
			t.update(budgets, budget.Text("id"), "budget.charged", "spentCents", budget.Int("spentCents")+args.Int("cents"))
		}
		return t.enforceAll(actorIn(args)), nil
	},
}

var enforceBudgetAct = operation{
	name:  "enforce_budget",
	about: "Stop an actor if it is at a hard limit, without charging anything.",
	args:  []field{someActor},
	do:    func(t *tx, args value.Object) (value.Object, error) { return t.enforceAll(actorIn(args)), nil },
}

var budgetLimitFields = []field{
	whole("limitCents").must().is("The new limit."),
	text("scopeId").is("The id of the actor or company whose budget it is. Default: the agent."),
}

var setBudgetAct = operation{
	name: "set_budget", args: budgetLimitFields, do: setBudget,
	about: "The board changes a budget's limit. An actor that it had stopped becomes active again, and is woken on the task that it was stopped on.",
}

func setBudget(t *tx, args value.Object) (value.Object, error) {
	scopeID := cmp.Or(args.Text("scopeId"), agentID)
	found := t.where(budgets, "scopeId", scopeID)
	if len(found) == 0 || t.actorID != "" && scopeID != homeCompanyID && !visible(t.get(actors, scopeID)) {
		return blank, world.Refuse("not_found", "There is no budget for %q.", scopeID)
	}
	halted := slices.DeleteFunc(t.all(actors), func(actor entity) bool { return !t.outOfBudget(actor.Text("id")) })
	budget := t.update(budgets, found[0].Text("id"), "budget.limit_set", "limitCents", args.Get("limitCents"))
	for _, actor := range t.all(actors) {
		id := actor.Text("id")
		if t.enforce(id) || !slices.Contains(halted, actor) {
			continue
		}
		t.update(actors, id, "actor.resumed", "status", active)
		if past := t.where(runs, "actorId", id); len(past) > 0 && past[len(past)-1].Text("status") == budgetStopped {
			t.wake(id, past[len(past)-1].Text("taskId"), wakeResume, value.NewObject("message", "The budget has been raised."))
		}
	}
	return budget, nil
}
