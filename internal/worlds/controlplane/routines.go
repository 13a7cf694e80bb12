package controlplane

import (
	"errors"
	"slices"
	"strings"

	"github.com/robfig/cron/v3"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func (t *tx) routineView(routine entity) value.Object {
	id := routine.Text("id")
	return withoutNulls(routine).With("triggers", each(t.where(triggers, "routineId", id), withoutNulls), "runs", t.where(routineRuns, "routineId", id))
}

var listRoutinesTool = operation{
	name: "list_routines", claim: "routines:read", modes: workModes,
	about: "List the company's routines, each with its triggers and runs. A routine is work that recurs: each trigger starts a run of it.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		return value.NewObject("routines", each(t.all(routines), t.routineView)), nil
	},
}

// checkActionArgs checks that an action has all its needed arguments, and none that it would ignore.
func checkActionArgs(what string, args value.Object, needed []string, optional ...string) error {
	for _, key := range needed {
		if !args.Has(key) {
			return invalid("To %s, give %s.", what, key)
		}
	}
	for key := range args.All() {
		if key != "action" && !slices.Contains(needed, key) && !slices.Contains(optional, key) {
			return invalid("To %s, leave out %s.", what, key)
		}
	}
	return nil
}

// ownRoutine returns a routine that the agent may change.
func (t *tx) ownRoutine(id string) (entity, error) {
	switch routine := t.get(routines, id); {
	case !visible(routine):
		return blank, world.Refuse("not_found", "There is no such routine.")
	case routine.Text("assigneeActorId") != t.actorID:
		return blank, world.Refuse("routine_ownership_violation", "%s is %s's routine. You may manage only your own.", id, t.nameOf(routine.Text("assigneeActorId")))
	case routine.Text("status") == "archived":
		return blank, world.Refuse("routine_archived", "%s is archived, which is final.", id)
	default:
		return routine, nil
	}
}

var routineSettings = []string{"title", "description", "projectId", "status", "concurrencyPolicy", "catchUpPolicy"}

var manageRoutineTool = operation{
	name: "manage_routine", claim: "routines:write", modes: workModes, access: writes,
	about: "Create a routine of your own, update one, or run one once now. A new routine does nothing by itself until it has a trigger.",
	args: []field{
		oneOf("action", "create", "update", "run").must().is("create needs title. update and run need routineId."),
		ref("routineId", routines).is("The routine to update or run."),
		text("title").is("Its title."), prose("description").is("What each run is to do."),
		ref("projectId", projects).is("The project that it belongs to."),
		oneOf("status", routineStatuses...).is("paused stops its triggers until it is active again. archived is final."),
		oneOf("concurrencyPolicy", concurrencies...).is("What becomes of a new run while one is active: it is merged into that one (the default), skipped, or queued as well."),
		oneOf("catchUpPolicy", catchUps...).is("What becomes of scheduled runs that were missed: they are dropped (the default), or queued, up to a cap."),
		object("payload").is("For run: input for that run."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		switch args.Text("action") {
		case "create":
			if err := checkActionArgs("create a routine", args, []string{"title"}, routineSettings...); err != nil {
				return blank, err
			}
			return t.routineView(t.create(routines, "routine.created", args.With("assigneeActorId", t.actorID))), nil
		case "run":
			return t.runRoutine(args)
		}
		if err := checkActionArgs("update a routine", args, []string{"routineId"}, routineSettings...); err != nil {
			return blank, err
		}
		if _, err := t.ownRoutine(args.Text("routineId")); err != nil {
			return blank, err
		}
		return t.routineView(t.patch(routines, args.Text("routineId"), "routine.updated", pick(args, routineSettings...))), nil
	},
}

func (t *tx) runRoutine(args value.Object) (value.Object, error) {
	if err := checkActionArgs("run a routine", args, []string{"routineId"}, "payload"); err != nil {
		return blank, err
	}
	routine, err := t.ownRoutine(args.Text("routineId"))
	if err != nil {
		return blank, err
	}
	status := "queued"
	switch policy := routine.Text("concurrencyPolicy"); {
	case policy == "always_enqueue" || !t.routineIsBusy(routine.Text("id")):
	case policy == "skip_if_active":
		status = "skipped"
	default:
		status = "coalesced"
	}
	return t.create(routineRuns, "routine.run", args.With("status", status)), nil
}

func (s *store) routineIsBusy(routineID string) bool {
	for id := range s.ids(routineRuns, "routineId", routineID).All() {
		if status := s.get(routineRuns, id).Text("status"); status == "queued" || status == running {
			return true
		}
	}
	return false
}

// triggerSettings lists the settings of each kind of trigger.
var triggerSettings = map[string][]string{
	"schedule": {"enabled", "cronExpression", "timezone"},
	"webhook":  {"enabled", "signingMode", "replayWindowSec"},
	"api":      {"enabled"},
}

var manageTriggerTool = operation{
	name: "manage_routine_trigger", claim: "routines:write", modes: workModes, access: writes,
	about: "Add a trigger to one of your routines, update one, or remove one.",
	args: []field{
		oneOf("action", "add", "update", "remove").must().is("add needs routineId and kind. update and remove need triggerId."),
		ref("routineId", routines).is("The routine that it belongs to."),
		ref("triggerId", triggers).is("The trigger to update or remove."),
		oneOf("kind", triggerKinds...).is("What fires it: the clock, a call to its URL, or an API request."),
		flag("enabled").is("Whether it fires. Default true."),
		text("cronExpression").is("For schedule, where it is required: minute, hour, day of month, month and day of week, such as 30 6 * * 5."),
		text("timezone").is("For schedule: an IANA zone name. Default UTC."),
		oneOf("signingMode", signingModes...).is("For webhook: how callers prove who they are. Default bearer."),
		whole("replayWindowSec").between(30, 86400).is("For webhook: how old a signed request may be, in seconds. Default 300."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		action, trigger := args.Text("action"), t.get(triggers, args.Text("triggerId"))
		needed := []string{"triggerId"}
		if action == "add" {
			needed, trigger = []string{"routineId", "kind"}, args
			if args.Text("kind") == "schedule" {
				needed = append(needed, "cronExpression")
			}
		}
		settings := triggerSettings[trigger.Text("kind")]
		if err := checkActionArgs(action+" this trigger", args, needed, append([]string{"routineId", "kind"}, settings...)...); err != nil {
			return blank, err
		}
		if fixed := pick(args, "routineId", "kind"); !value.Equal(fixed, pick(trigger, fixed.Keys()...)) {
			return blank, invalid("%s is a %s trigger of %s, and neither can change.", trigger.Text("id"), trigger.Text("kind"), trigger.Text("routineId"))
		}
		if _, err := t.ownRoutine(trigger.Text("routineId")); err != nil {
			return blank, err
		}
		if expression := args.Text("cronExpression"); expression != "" {
			if err := checkCron(expression); err != nil {
				return blank, invalid("cronExpression: %v.", err)
			}
		}
		switch action {
		case "add":
			trigger = completeTrigger(t.create(triggers, "trigger.added", args))
			t.put(triggers, trigger)
		case "update":
			trigger = t.patch(triggers, trigger.Text("id"), "trigger.updated", pick(args, settings...))
		default:
			t.remove(triggers, "trigger.removed", trigger)
		}
		return withoutNulls(trigger), nil
	},
}

var cronParser = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)

func checkCron(expression string) error {
	// The parser takes a leading TZ= for a zone, and panics if nothing follows it.
	if strings.Contains(expression, "=") {
		return errors.New("give the zone as timezone")
	}
	_, err := cronParser.Parse(expression)
	return err
}
