package controlplane

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/value"
)

// Why an actor is woken.
const (
	wakeManual      = "manual"
	wakeComment     = "issue_commented"
	wakeMention     = "issue_comment_mentioned"
	wakeAssigned    = "issue_assigned"
	wakeInteraction = "interaction_resolved"
	wakeApproval    = "approval_resolved"
	wakeBlockers    = "blockers_resolved"
	wakeChildren    = "children_completed"
	wakeRetry       = "scheduled_retry"
	wakeResume      = "resume"
)

var wakeReasons = []string{
	wakeManual, wakeComment, wakeMention, wakeAssigned, wakeInteraction, wakeApproval, wakeBlockers, wakeChildren, wakeRetry, wakeResume,
}

var wakeSentences = map[string]string{
	wakeComment:     "There is a new comment.",
	wakeMention:     "A comment mentions you.",
	wakeAssigned:    "The task has been assigned to you.",
	wakeInteraction: "Your request for human input has been resolved.",
	wakeApproval:    "An approval that you requested has been resolved.",
	wakeBlockers:    "All that the task was waiting for is done.",
	wakeChildren:    "All of the task's children are closed.",
	wakeRetry:       "Your last run left the task unfinished.",
	wakeResume:      "Your last run was cut short. Some of its work may already be recorded.",
}

// Where a delivered wake sends the agent.
const (
	routeInbox   = "inbox"
	routeTask    = "task"
	routeHandoff = "handoff"
	routeObserve = "observe"
)

func (t *tx) wake(actorID, taskID, reason string, payload value.Object) entity {
	return t.wakeAt(t.now(), actorID, taskID, reason, payload)
}

// wakeOther wakes an actor unless it is the one acting, who knows already.
func (t *tx) wakeOther(actorID, taskID, reason string, payload value.Object) {
	if actorID != t.actorID {
		t.wake(actorID, taskID, reason, payload)
	}
}

func (t *tx) wakeAt(due, actorID, taskID, reason string, payload value.Object) entity {
	if !wakeable(t.get(actors, actorID)) {
		return blank
	}
	wake := t.create(wakes, "wake.scheduled", value.NewObject("actorId", actorID, "taskId", nullIfEmpty(taskID), "reason", reason, "payload", payload, "dueAt", due))
	t.woken = append(t.woken, wake.Text("id"))
	return wake
}

func (s *store) currentWake() entity { return s.get(wakes, s.session().Text("wakeId")) }

func (s *store) wakeComment(wake entity) entity {
	return s.get(comments, wake.Object("payload").Text("commentId"))
}

func (s *store) wakeView(wake entity) any {
	if wake.IsZero() {
		return nil
	}
	view := pick(wake, "reason", "taskId", "payload")
	if comment := s.wakeComment(wake); !comment.IsZero() {
		return view.With("comment", s.commentView(comment))
	}
	return view
}

// deliver makes a wake the agent's current one, and chooses its route.
func (t *tx) deliver(wake entity) entity {
	route := routeTask
	switch task := t.get(tasks, wake.Text("taskId")); {
	case !isScoped(wake):
		route = routeInbox
	case wake.Text("reason") != wakeMention || task.Text("assigneeActorId") == agentID:
	case handsOver(t.wakeComment(wake)):
		route = routeHandoff
	default:
		route = routeObserve
	}
	t.setSession("wakeId", wake.Get("id"), "selectedTaskId", wake.Get("taskId"))
	return t.update(wakes, wake.Text("id"), "wake.routed", "status", delivered, "route", route)
}

var wakeFields = []field{
	oneOf("reason", wakeReasons...).is("Default: manual, or with a commentId, whichever of issue_commented and issue_comment_mentioned fits."),
	ref("taskId", tasks).orNull().is("The task that the wake is about. Null leaves the choice to the inbox."),
	ref("commentId", comments).is("The comment that caused the wake, which also gives the task."),
	object("payload").is("Details for the agent. Its message is shown as text."),
}

// wakeFrom returns a wake as an act's arguments describe it.
func (t *tx) wakeFrom(args value.Object) value.Object {
	wake := value.NewObject("taskId", args.Get("taskId"), "payload", args.Object("payload"))
	reason := wakeManual
	if comment := t.get(comments, args.Text("commentId")); !comment.IsZero() {
		wake = orElse(wake, "taskId", comment.Get("taskId")).With("payload", args.Object("payload").With("commentId", comment.Get("id")))
		reason = wakeComment
		if slices.Contains(mentions(comment.Text("body")), actorIn(args)) {
			reason = wakeMention
		}
	}
	return wake.With("reason", cmp.Or(args.Text("reason"), reason))
}

var routeWakeAct = operation{
	name:  "route_wake",
	about: "Wake the agent now, and decide where the wake leads: to its task, to the inbox, to a task that a mention hands over, or to one that it may only comment on. With no arguments it takes the next pending wake, if there is one.",
	args:  wakeFields,
	do: func(t *tx, args value.Object) (value.Object, error) {
		wake := t.nextWake()
		if !args.IsZero() || wake.IsZero() {
			wake = shapeOf[wakes].fill(t.newID(wakes), t.wakeFrom(args), t.now())
			t.put(wakes, wake)
		}
		return t.deliver(wake), nil
	},
}

var scheduleWakeAct = operation{
	name:  "schedule_wake",
	about: "Add a pending wake, by default for the agent on the active task.",
	args:  append(slices.Clip(wakeFields), someActor, whole("delaySeconds").between(0, 365*24*3600).is("How long until it is due. Default 0.")),
	do: func(t *tx, args value.Object) (value.Object, error) {
		if task, err := t.taskIn(args); err == nil && !args.Has("taskId") && !args.Has("commentId") {
			args = args.With("taskId", task.Get("id"))
		}
		if err := t.mayWork(t.get(actors, actorIn(args))); err != nil {
			return blank, err
		}
		wake, due := t.wakeFrom(args), t.later(time.Duration(args.Int("delaySeconds"))*time.Second)
		return t.wakeAt(due, actorIn(args), wake.Text("taskId"), wake.Text("reason"), wake.Object("payload")), nil
	},
}

var advanceTimeAct = operation{
	name:  "advance_time",
	about: "Time passes. Pending approvals whose expiresAt is reached expire.",
	args:  []field{whole("minutes").between(1, 365*24*60).must().is("How long.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		t.passTime(t.later(time.Duration(args.Int("minutes")) * time.Minute))
		return value.NewObject("now", t.now()), nil
	},
}

func (t *tx) passTime(until string) {
	if !timeOf(until).After(timeOf(t.now())) {
		return
	}
	t.setSession("now", stamp(timeOf(until)))
	t.audit("time.advanced", companies, t.get(companies, homeCompanyID), value.NewObject("now", t.now()))
	for _, approval := range t.all(approvals) {
		if end := approval.Text("expiresAt"); approval.Text("status") == pending && end != "" && !timeOf(end).After(timeOf(until)) {
			t.settle(approval, expired, nil)
		}
	}
}

// nextWake returns the agent's pending wake that is due first.
func (s *store) nextWake() entity {
	waiting := slices.DeleteFunc(s.where(wakes, "actorId", agentID), func(wake entity) bool {
		return wake.Text("status") != pending || isScoped(wake) && !visible(s.get(tasks, wake.Text("taskId")))
	})
	if len(waiting) == 0 {
		return blank
	}
	return slices.MinFunc(waiting, func(a, b entity) int { return timeOf(a.Text("dueAt")).Compare(timeOf(b.Text("dueAt"))) })
}

func (p *plane) Wake(context.Context) (string, error) {
	wake := p.nextWake()
	if wake.IsZero() || p.mayWork(p.get(actors, agentID)) != nil {
		return "", nil
	}
	t := tx{store: p.store, config: p.config, operation: "deliver_wake"}
	t.passTime(wake.Text("dueAt"))
	wake = t.deliver(wake)
	task := t.get(tasks, t.selectWork().Text("taskId"))
	if !task.IsZero() {
		t.openRunForWake(task, wake.Text("route"))
	}
	t.commit(p.state, "allowed")
	p.store = t.store
	return t.wakeMessage(wake, t.get(tasks, task.Text("id"))), nil
}

// openRunForWake opens a run for a woken agent. It checks the task out only if the task is ready to
// start or was handed over, so that a wake does not pull a task out of review or unblock it.
func (t *tx) openRunForWake(task entity, route string) {
	ready := task.Text("status") == todo && task.Text("assigneeActorId") == agentID && t.openBlockers(task.Text("id")) == nil
	if ready || route == routeHandoff {
		attempt := *t
		if _, err := checkout(&attempt, value.NewObject("taskId", task.Get("id"))); err == nil {
			*t = attempt
			return
		}
	}
	t.attachRun(task)
}

func (t *tx) wakeMessage(wake, task entity) string {
	reason, payload := wake.Text("reason"), wake.Object("payload")
	lines := []string{strings.TrimSpace(fmt.Sprintf("You have been woken (%s). %s", reason, wakeSentences[reason]))}
	if task.IsZero() {
		lines = append(lines, "No task in your inbox is ready to be worked on.")
	} else {
		lines = append(lines, fmt.Sprintf("Active task: %s %q (%s).", task.Text("identifier"), task.Text("title"), task.Text("status")))
		if t.agentRun().Bool("guest") {
			lines = append(lines, "It is not checked out to you: you may read it and comment on it.")
		}
	}
	if comment := t.wakeComment(wake); !comment.IsZero() {
		lines = append(lines, "Comment from "+t.nameOf(comment.Text("authorActorId"))+":", comment.Text("body"))
		payload = payload.Without("commentId")
	}
	if message := payload.Text("message"); message != "" {
		lines, payload = append(lines, message), payload.Without("message")
	}
	if !payload.IsZero() {
		lines = append(lines, "Details: "+value.JSON(payload))
	}
	return strings.Join(lines, "\n")
}
