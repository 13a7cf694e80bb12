package tau

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A format is the file format of one release's recordings.
type format string

const (
	firstFormat  format = "tau-bench"
	secondFormat format = "tau2-bench"
)

// A recording is one conversation, without its reward.
type recording struct {
	task      *task
	exchanges []exchange
	// stop is nil if the conversation came to its end.
	stop *record.Stop
	// hasCriteria is true if the recording includes its task's criteria. One that was interrupted
	// may not.
	hasCriteria bool
}

// An exchange is a message of the customer's, and what the agent did next.
type exchange struct {
	message string
	steps   []step
}

// A step is a call, or else a text.
type step struct {
	call *action
	// result is what tau-bench answered, if it is known.
	result *string
	text   string
	// undelivered is true for text that tau-bench did not pass on to the customer.
	undelivered bool
}

const (
	greeting = "Hi! How can I help you today?"
	transfer = "transfer_to_human_agents"
	stopWord = "###STOP###"
)

func (d *Data) recordings(name string) ([]*recording, format, error) {
	v, err := readJSON(name)
	if err != nil {
		return nil, "", err
	}
	list, _ := v.([]any)
	read, f := firstRecording, firstFormat
	if o, ok := v.(value.Object); ok {
		list, f = o.List("simulations"), secondFormat
		read = func(run value.Object) (*recording, error) { return secondRecording(run, walk.Objects(o.List("tasks"))) }
	}
	if len(list) == 0 {
		return nil, "", fmt.Errorf("%s holds no recording: it must be a list of runs, or an object with a list of `simulations`", name)
	}
	all := make([]*recording, len(list))
	for i, o := range walk.Objects(list) {
		if all[i], err = read(o); err == nil {
			err = d.check(all[i].task)
		}
		if err != nil {
			return nil, "", fmt.Errorf("%s: recording %d in the file: %w", name, i+1, err)
		}
	}
	shareTasks(all)
	return all, f, nil
}

func firstRecording(run value.Object) (*recording, error) {
	info := run.Object("info")
	given := info.Object("task")
	r := &recording{hasCriteria: given.Has("actions"), exchanges: exchangesOf(walk.Objects(run.List("traj")), firstFormat), task: &task{
		id: expr.TextOrEmpty(run.Get("task_id")), goal: given.Text("instruction"),
		criteria: criteria{actions: actionsOf(given.List("actions"), "kwargs"), outputs: texts(given.List("outputs")), basis: usualBasis},
	}}
	// In this format a run has finished if it was scored. The score itself is not used.
	scored, marked := info.Lookup("reward_info")
	if marked && scored == nil || !marked && !r.ends() {
		r.stop = unfinished(cmp.Or(info.Text("error"), "neither the customer nor a transfer ended it"))
	}
	if !run.Has("traj") || !r.hasCriteria && r.stop == nil {
		return nil, errors.New("a run of tau-bench needs traj and info.task.actions")
	}
	return r, nil
}

func (r *recording) ends() bool {
	last := r.exchanges[len(r.exchanges)-1]
	return strings.Contains(last.message, stopWord) || slices.ContainsFunc(last.steps, step.transfers)
}

func (s step) transfers() bool {
	return s.call != nil && s.call.Tool == transfer && (s.result == nil || !failed(*s.result))
}

// secondRecording takes the criteria from the run itself, since its task_id may be
// wrong and tasks change. The file's tasks give only the customer's goal.
func secondRecording(run value.Object, tasks []value.Object) (*recording, error) {
	checks := run.Object("reward_info")
	members := func(list, key string) (all []any) {
		for _, o := range walk.Objects(checks.List(list)) {
			all = append(all, o.Get(key))
		}
		return all
	}
	actions := members("action_checks", "action")
	r := &recording{exchanges: exchangesOf(walk.Objects(run.List("messages")), secondFormat), task: &task{
		id: expr.TextOrEmpty(run.Get("task_id")), goal: goalOf(taskWith(actions, run.Get("task_id"), tasks).Object("user_scenario")),
		criteria: criteria{
			actions: actionsOf(actions, "arguments"), basis: basisOf(checks),
			outputs: texts(members("communicate_checks", "info")), assertions: texts(members("nl_assertions", "nl_assertion")),
		},
	}}
	switch reason := run.Text("termination_reason"); reason {
	case "":
		return nil, errors.New("a run of tau2-bench needs a termination_reason")
	case "user_stop", "agent_stop":
		if checks.IsZero() {
			return nil, errors.New("it has no reward_info, which is where its reference actions are")
		}
	default:
		r.stop = unfinished(reason)
	}
	r.hasCriteria = r.stop == nil || actions != nil
	return r, nil
}

// taskWith finds the task that the actions belong to, by the first action's id. If there are no
// actions, it uses the run's task id.
func taskWith(actions []any, id any, tasks []value.Object) value.Object {
	firstID := func(actions []any) string {
		if len(actions) == 0 {
			return ""
		}
		return walk.Objects(actions[:1])[0].Text("action_id")
	}
	want := firstID(actions)
	for _, t := range tasks {
		if firstID(t.Object("evaluation_criteria").List("actions")) == want && (want != "" || expr.TextOrEmpty(t.Get("id")) == expr.TextOrEmpty(id)) {
			return t
		}
	}
	return value.Object{}
}

// unfinished returns the stop for a conversation that did not finish. It is a failure whatever the
// cause, since tau-bench scores it 0.
func unfinished(why string) *record.Stop {
	return &record.Stop{Verdict: record.Fail, Code: "unfinished", Message: "The recorded conversation did not finish: " + strings.TrimSuffix(why, ".") + "."}
}

// exchangesOf groups the messages into exchanges. It always returns at least one.
func exchangesOf(messages []value.Object, f format) []exchange {
	all := []exchange{{}}
	for i, m := range messages {
		last := &all[len(all)-1]
		switch m.Text("role") {
		case "user":
			// An empty message would end the conversation.
			if text := cmp.Or(contentOf(m), "(no text)"); last.message == "" {
				last.message = text
			} else {
				all = append(all, exchange{message: text})
			}
		case "assistant":
			steps := stepsOf(m, messages[i+1:], f)
			if i == 0 && len(steps) == 1 && steps[0].text == greeting {
				steps[0].undelivered = true
			}
			last.steps = append(last.steps, steps...)
			if f == firstFormat && slices.ContainsFunc(steps, step.transfers) {
				return withFirstMessage(all)
			}
		}
	}
	return withFirstMessage(all)
}

func withFirstMessage(all []exchange) []exchange {
	all[0].message = cmp.Or(all[0].message, "(no text)")
	return all
}

// stepsOf reads one of the agent's messages. Results follow it in the order of its
// calls, whose ids are not always unique.
func stepsOf(m value.Object, later []value.Object, f format) (steps []step) {
	calls := walk.Objects(m.List("tool_calls"))
	results := later
	if end := slices.IndexFunc(later, func(m value.Object) bool { return m.Text("role") != "tool" }); end >= 0 {
		results = later[:end]
	}
	if text := contentOf(m); text != "" {
		// The first release passes on no text that comes with a call.
		steps = append(steps, step{text: text, undelivered: f == firstFormat && len(calls) > 0})
	}
	if f == firstFormat && len(results) > 0 {
		// The first release does not always run every call of a message, so only those with a
		// result are kept.
		calls = calls[:min(len(calls), len(results))]
	}
	for i, call := range calls {
		if call.Has("function") {
			call = call.Object("function")
		}
		s := step{call: &action{call.Text("name"), call.Get("arguments")}}
		if text, ok := s.call.Args.(string); ok {
			s.call.Args = agent.ParseArgs(text)
		}
		if i < len(results) {
			s.result = new(contentOf(results[i]))
		}
		steps = append(steps, s)
	}
	return steps
}

// contentOf reads a text, or a list of parts with one each.
func contentOf(m value.Object) string {
	parts, listed := m.Get("content").([]any)
	if !listed {
		return expr.TextOrEmpty(m.Get("content"))
	}
	var text strings.Builder
	for _, part := range walk.Objects(parts) {
		text.WriteString(part.Text("text"))
	}
	return text.String()
}

// shareTasks gives the recordings of one task the same task. Where one id has
// several criteria, the later ones become ID.2, ID.3 and so on.
func shareTasks(all []*recording) {
	byID := map[string][]*task{}
	for _, hasCriteria := range []bool{true, false} {
		for _, r := range all {
			if r.hasCriteria != hasCriteria {
				continue
			}
			id, key := r.task.id, r.task.key()
			if i := slices.IndexFunc(byID[id], func(t *task) bool { return !hasCriteria || t.key() == key }); i >= 0 {
				r.task = byID[id][i]
			} else if byID[id] = append(byID[id], r.task); len(byID[id]) > 1 {
				r.task.id = fmt.Sprintf("%s.%d", id, len(byID[id]))
			}
		}
	}
}

// tasksOf lists each task once, in the order of its first recording.
func tasksOf(all []*recording) (tasks []*task) {
	seen := map[*task]bool{}
	for _, r := range all {
		if !seen[r.task] {
			seen[r.task], tasks = true, append(tasks, r.task)
		}
	}
	return tasks
}
