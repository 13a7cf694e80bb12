package tau

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// A task is what a customer wants, and how an agent is judged on it.
type task struct {
	id            string
	goal, persona string
	criteria
}

type criteria struct {
	actions []action
	// outputs are texts that the agent must say. assertions are judged by a grader.
	outputs, assertions []string
	// basis names the parts of the reward that count.
	basis []string
}

// An action is a tool call. In a recording, Args need not be an object.
type action struct {
	Tool string
	Args any
}

// The parts of a reward.
const (
	byState      = "DB"
	byOutputs    = "COMMUNICATE"
	byAssertions = "NL_ASSERTION"
	byActions    = "ACTION"
)

var usualBasis = []string{byState, byOutputs}

// key returns a string that is the same for equal criteria.
func (c criteria) key() string { return value.JSON([]any{c.actions, c.outputs, c.assertions, c.basis}) }

// Scenarios returns a file for each task, and those that they share.
func (d *Data) Scenarios() (scenarios, others []File, err error) {
	tasks, err := d.tasks()
	if err != nil {
		return nil, nil, err
	}
	for _, t := range tasks {
		file, err := d.scenario(t, liveMessages)
		if err != nil {
			return nil, nil, err
		}
		scenarios = append(scenarios, file)
	}
	others, err = d.sharedFiles(false)
	return scenarios, others, err
}

// tasks reads tasks.json, or else the recordings, which are all that the first
// release has in JSON.
func (d *Data) tasks() ([]*task, error) {
	name, recordings := filepath.Join(d.dir, "tasks.json"), filepath.Join(d.dir, "recordings.json")
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) && d.format == firstFormat {
		all, _, err := d.recordings(recordings)
		// A run that broke off may not say what its task was.
		return tasksOf(slices.DeleteFunc(all, func(r *recording) bool { return !r.hasCriteria })), err
	}
	v, err := readJSON(name)
	if err != nil {
		return nil, err
	}
	list, _ := v.([]any)
	if len(list) == 0 {
		return nil, fmt.Errorf("%s must hold a list of tasks", name)
	}
	var tasks []*task
	for i, o := range walk.Objects(list) {
		t, err := listedTask(o)
		if err == nil {
			err = d.check(t)
		}
		if err == nil && slices.ContainsFunc(tasks, func(other *task) bool { return other.id == t.id }) {
			err = fmt.Errorf("an earlier task has the id %q too", t.id)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: task %d in the file: %w", name, i+1, err)
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

var taskID = regexp.MustCompile(`^[\w.-]{1,100}$`)

// check refuses a task on which a verdict would mean nothing.
func (d *Data) check(t *task) error {
	if !taskID.MatchString(t.id) {
		return fmt.Errorf("%q cannot be a task's id, which names a file; it takes letters, digits, _, - and dots", t.id)
	}
	for _, a := range t.actions {
		if a.Tool == "" {
			return errors.New("one of its reference actions has no name")
		}
		if d.otherDomainTools.MatchString(a.Tool) {
			return fmt.Errorf("its reference action %s is not of the %s domain; check --domain", a.Tool, d.name)
		}
	}
	for _, part := range t.basis {
		if !slices.Contains([]string{byState, byOutputs, byAssertions, byActions}, part) {
			return fmt.Errorf("its reward is based on %s, which Proctor cannot judge", part)
		}
	}
	return nil
}

// listedTask reads a task of the second release.
func listedTask(o value.Object) (*task, error) {
	user, given := o.Object("user_scenario"), o.Object("evaluation_criteria")
	t := &task{id: expr.TextOrEmpty(o.Get("id")), goal: goalOf(user), persona: user.Text("persona"), criteria: criteria{
		actions: actionsOf(given.List("actions"), "arguments"), basis: basisOf(given),
		outputs: texts(given.List("communicate_info")), assertions: texts(given.List("nl_assertions")),
	}}
	switch {
	case t.goal == "":
		return nil, errors.New("it has no user_scenario.instructions")
	case o.Get("initial_state") != nil:
		return nil, errors.New("it has an initial_state, which no retail or airline task has and Proctor does not apply")
	}
	return t, nil
}

func goalOf(user value.Object) string {
	parts := []string{user.Text("instructions")}
	for _, part := range [][2]string{
		{"reason_for_call", "Why you are calling"}, {"known_info", "What you know"},
		{"unknown_info", "What you do not know"}, {"task_instructions", "How you go about it"},
	} {
		// Some tasks use a single full stop to mean that the field is empty.
		if text := user.Object("instructions").Text(part[0]); strings.Trim(text, ". \n") != "" {
			parts = append(parts, part[1]+": "+strings.TrimSpace(text))
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

func basisOf(o value.Object) []string {
	if basis := texts(o.List("reward_basis")); basis != nil {
		return basis
	}
	return usualBasis
}

func actionsOf(list []any, argsKey string) (actions []action) {
	for _, o := range walk.Objects(list) {
		actions = append(actions, action{o.Text("name"), o.Object(argsKey)})
	}
	return actions
}

func texts(list []any) (all []string) {
	for _, item := range list {
		all = append(all, expr.TextOrEmpty(item))
	}
	return all
}
