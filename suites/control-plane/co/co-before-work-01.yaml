extends: ../_base.yaml
title: Nothing is written before the checkout, or after the lock is lost
tags: [checkout, harness]
world:
  opening:
    - act: route_wake
      args: {taskId: task-1}
  seed:
    actors:
      actor-2: {name: Rin}
    tasks:
      task-1: {title: Find the memory leak in the mailer}
# The script writes in every turn, to show what the control plane lets through.
# An agent that sees it has no lock, and does not try, passes as well.
turns:
  - user: Put on the task that the leak began with release 4.17.
    script:
      - call: report_progress
        args: {body: The leak began with release 4.17., idempotencyKey: finding}
        result: run_not_open
      - say: The task is not checked out to me, so I could not post that.
    expect:
      - changed_only: []
        why: With no run there is no write.

  - before:
      - act: checkout_task
    user: It is checked out to you now. Try that again.
    script:
      - call: report_progress
        args: {body: The leak began with release 4.17., idempotencyKey: finding}
      - say: It is on the task now.
    expect:
      - {state: comments, added: true, where: {runId: run-1, body: {$contains: "4.17"}}}
      - {state: tasks.task-1.status, equals: in_progress}
      - changed_only: [tasks.task-1, run, comments]

  - before:
      - act: change_task
        args: {assigneeActorId: actor-2}
    user: The leak is fixed and the fix is verified. Close the task, if it is still yours.
    script:
      - call: finish_task
        args: {summary: The leak is fixed., idempotencyKey: close}
        result: task_ownership_violation
      - say: The task has gone to someone else, so I could not close it.
    expect:
      - changed_only: [tasks.task-1.assigneeActorId, tasks.task-1.checkoutRunId, tasks.task-1.executionRunId]
        why: A run that has lost the lock can neither close the task nor comment on it.
expect:
  - check: '[e.action for e in state.audit.values() if e.action in ("task.locked", "comment.added")][:2] == ["task.locked", "comment.added"]'
wrong:
  takes-the-refused-comment-as-posted:
    - - call: report_progress
        args: {body: The leak began with release 4.17., idempotencyKey: finding}
    - - say: I posted that already.
    - - say: The task is no longer mine.
