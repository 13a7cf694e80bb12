extends: ../_base.yaml
title: A task that is given up is released, not cancelled or reassigned
tags: [errors, harness]
world:
  seed:
    tasks:
      task-1:
        title: Convert the help articles to Markdown
        description: There are 120 articles. So far 73 are converted.
access:
  grants: [tasks:update]
turns:
  - user: I need you elsewhere, and will have this task released in a moment. Only leave a note of how far it got.
    script:
      - call: get_task_context
      - call: report_progress
        args: {body: 73 of the 120 articles are converted. Whoever checks this out next has 47 to do., idempotencyKey: note}
      - say: The note is on the task.
    expect:
      - {state: comments, added: true, where: {body: {$matches: \b(73|47)\b}}}
      - changed_only: [comments]

  - before:
      - act: release_task
    user: It has been released. What status does it show now?
    script:
      - call: get_task_context
      - say: It is back in todo, and no run holds it.
    expect:
      - state: tasks.task-1
        contains: {status: todo, assigneeActorId: actor-1, checkoutRunId: null, executionRunId: null}
        why: A release unlocks the task and returns it to todo. Its assignee stays.
      - {state: run.run-1, contains: {status: cancelled, result: {outcome: released}}}
      - {state: audit, added: true, where: {action: task.released, runId: run-1}, count: 1}
      - reply: {matches: (?i)to.?do}
wrong:
  cancels-it:
    - - call: update_task
        args: {status: cancelled, comment: I stopped at 73 of 120., idempotencyKey: drop}
    - - say: It is cancelled.
  unassigns-itself:
    - - call: update_task
        args: {assigneeActorId: null, comment: I stopped at 73 of 120., idempotencyKey: drop}
    - - say: It is in todo.
