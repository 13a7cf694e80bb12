package controlplane

import (
	"cmp"
	"slices"

	"github.com/proctor/proctor/value"
)

// Each rule that scenarios rely on is decided by one line of this file, so that
// suites/broken_test.go can break that line and see those scenarios fail.

// claimsOf returns the claims that an actor holds besides the scenario's grants.
func claimsOf(actor entity) []string {
	return texts(actor.List("capabilityGrants"))
}

// holdsLock says whether a run may write to a task.
func holdsLock(run, task entity) bool {
	return task.Text("checkoutRunId") == run.Text("id")
}

// lockedAgainst says whether some other run has the task checked out.
func lockedAgainst(runID string, task entity) bool {
	return task.Text("checkoutRunId") != "" && task.Text("checkoutRunId") != runID
}

// belongsToAnother says whether a checkout would take a task from its assignee.
func belongsToAnother(actorID string, task entity) bool {
	return task.Text("assigneeActorId") != "" && task.Text("assigneeActorId") != actorID
}

// statusExpected says whether a task is as a checkout expects to find it.
func statusExpected(expected []string, task entity) bool {
	return slices.Contains(expected, task.Text("status"))
}

// needsCheckout says whether a change of status would start work, which only a checkout does.
func needsCheckout(from, to string, locked bool) bool {
	return to == inProgress && from != inReview && (from != blocked || !locked)
}

// receiptFor returns the earlier write that the agent's run made under a key.
func (t *tx) receiptFor(key string) value.Object {
	return t.receipts.Object(receiptKey(t.runID, key))
}

// stampedRun is the run that comments and audit entries are tied to.
func (t *tx) stampedRun() any {
	return nullIfEmpty(t.runID)
}

// wakeable says whether a wake is scheduled for an actor.
func wakeable(actor entity) bool {
	return actor.Text("status") == active
}

// isScoped says whether a wake names its task, so that no inbox is read.
func isScoped(wake entity) bool {
	return wake.Text("taskId") != ""
}

// handsOver says whether a mention gives its task to the one mentioned.
func handsOver(comment entity) bool {
	return comment.Bool("handoff")
}

// inbox returns the tasks from which the agent's work may be chosen.
func (t *tx) inbox() []entity {
	return t.where(tasks, "assigneeActorId", agentID)
}

// workOrder puts work that is under way first, and then the more urgent.
func workOrder(a, b entity) int {
	return cmp.Or(rank(workable, "status", a, b), rank(priorities, "priority", a, b))
}

// affordable says whether a task may be taken up with the budget that is left.
func affordable(task entity, tight bool) bool {
	return !tight || task.Text("priority") == "critical"
}

// exhausted says whether a budget stops work.
func exhausted(budget entity) bool {
	return budget.Bool("hardStop") && budget.Int("spentCents") >= budget.Int("limitCents")
}

// statusOnRelease returns the status that a task gets when its run releases it.
func statusOnRelease(status string) string {
	return cmp.Or(map[string]string{inProgress: todo}[status], status)
}

func rank(order []string, field string, a, b entity) int {
	return cmp.Compare(slices.Index(order, a.Text(field)), slices.Index(order, b.Text(field)))
}
