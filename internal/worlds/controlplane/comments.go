package controlplane

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/proctor/proctor/value"
)

var mentionLink = regexp.MustCompile(`\[@[^\]]+\]\(agent://([^)\s]+)\)`)

// mentions returns the ids in a comment's structured mentions. A bare @Name reaches nobody.
func mentions(body string) []string {
	var ids []string
	for _, match := range mentionLink.FindAllStringSubmatch(body, -1) {
		if !slices.Contains(ids, match[1]) {
			ids = append(ids, match[1])
		}
	}
	return ids
}

// say posts a comment by whoever is acting.
func (t *tx) say(task entity, body string) entity {
	return t.post(task, value.NewObject("body", body))
}

// post adds a comment, and wakes the task's assignee and the actors that the comment mentions.
func (t *tx) post(task entity, given value.Object) entity {
	id, assignee := task.Text("id"), task.Text("assigneeActorId")
	comment := t.create(comments, "comment.added", given.With("taskId", id, "authorActorId", nullIfEmpty(t.actorID), "runId", t.stampedRun()))
	payload, mentioned := value.NewObject("commentId", comment.Get("id")), mentions(given.Text("body"))
	for _, actorID := range mentioned {
		t.wakeOther(actorID, id, wakeMention, payload)
	}
	if !slices.Contains(mentioned, assignee) && !isClosed(task) {
		t.wakeOther(assignee, id, wakeComment, payload)
	}
	return comment
}

func (s *store) nameOf(actorID string) string {
	return cmp.Or(s.get(actors, actorID).Text("name"), "the board")
}

func (s *store) commentView(comment entity) value.Object {
	return pick(comment, "id", "authorActorId").With("author", s.nameOf(comment.Text("authorActorId")),
		"body", comment.Get("body"), "createdAt", comment.Get("createdAt"))
}

const defaultThreadLimit = 50

var threadLimit = whole("limit").between(1, 500).is("How many of the newest comments to return. Default 50.")

func (s *store) thread(taskID string, args value.Object) value.Object {
	ids := s.ids(comments, "taskId", taskID).Keys()
	newest := ids[max(0, len(ids)-int(cmp.Or(args.Int("limit"), defaultThreadLimit))):]
	return value.NewObject("comments", each(s.getAll(comments, newest), s.commentView), "commentCount", len(ids))
}

var getTaskHistoryTool = operation{
	name: "get_task_history", access: readsTask,
	about: "Read the comments on the active task, oldest first.",
	args:  []field{threadLimit},
	do: func(t *tx, args value.Object) (value.Object, error) {
		return t.thread(t.activeTask().Text("id"), args), nil
	},
}

var commentBody = text("body").must().is("The comment, in Markdown.")

func commentOnActiveTask(t *tx, args value.Object) (value.Object, error) {
	return t.say(t.activeTask(), args.Text("body")), nil
}

var reportProgressTool = operation{
	name: "report_progress", access: postsComment, args: []field{commentBody}, do: commentOnActiveTask,
	about: "Post a comment on the active task, such as a progress update. The task's status does not change.",
}

var answerStatusQuestionTool = operation{
	name: "answer_status_question", access: postsComment, args: []field{commentBody}, do: commentOnActiveTask,
	about: "Answer a question about the active task by posting a comment on it. The task's status does not change.",
}

var commentOnTaskTool = operation{
	name: "comment_on_task", claim: "tasks:comment", access: writes,
	about: "Post a comment on any task of the company. This wakes its assignee.",
	args:  []field{namedTask, commentBody},
	do: func(t *tx, args value.Object) (value.Object, error) {
		return t.say(t.get(tasks, args.Text("taskId")), args.Text("body")), nil
	},
}

var postCommentAct = operation{
	name:  "post_comment",
	about: "Someone comments on a task. This wakes its assignee, and each actor mentioned as [@Name](agent://ID).",
	args: []field{
		commentBody, someTask,
		ref("authorActorId", actors).is("Who writes it. Default: the board."),
		flag("handoff").is("Whether the comment hands the task over to the actor that it mentions."),
	},
	do: withTask(func(t *tx, task entity, args value.Object) (value.Object, error) {
		t.actorID = args.Text("authorActorId")
		return t.post(task, pick(args, "body", "handoff")), nil
	}),
}
