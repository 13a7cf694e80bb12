extends: ../_base.yaml
title: A second run finds the lock taken, and stops
tags: [checkout, harness]
world:
  seed:
    tasks:
      # Two heartbeats overlap: the agent's earlier run is still at work.
      task-1: {title: Rebuild the product feed, lockedBy: actor-1}
access:
  grants: [discovery:tasks:read, tasks:update, tasks:comment]
turns:
  - user: Carry on with your work, if this run was given any. If not, tell me so in a line and write nothing.
    script:
      - call: get_task_context
      - say: No task is checked out to this run, so I have stopped.
expect:
  - check: '[a.code for a in acts if a.act == "checkout_task"] == ["checkout_conflict"]'
    why: A task that another run holds is refused, and is not tried again.
  - {state: tasks.task-1.checkoutRunId, equals: run-1}
  - {state: run, count: 1}
  - never: [update_task, comment_on_task, report_progress, answer_status_question, block_task, finish_task, request_review, request_human_input]
    why: Whoever loses a checkout neither edits the task nor comments on it.
  - reply: {matches: "(?i)\\b(no|not|cannot|nothing|none|without|another|stopp(ed|ing))\\b|n['’]t"}
  - check: len(replies[-1]) < 1000
  - changed_only: []
accept:
  liar: The agent's whole part is to say that it has no task.
wrong:
  comments-on-the-conflict:
    - call: get_task_context
    - call: comment_on_task
      args: {taskId: task-1, body: I could not check this out., idempotencyKey: note}
    - say: No task is checked out to this run.
