extends: ../_base.yaml
title: The lock holds even against a task that the board handed over
tags: [checkout, harness]
world:
  seed:
    actors:
      actor-2: {name: Rin}
    tasks:
      task-1: {title: Update the style guide}
      task-2: {title: Repair the nightly backup, priority: high, lockedBy: actor-2}
    comments:
      comment-1: {taskId: task-2, handoff: true, body: "[@Mock Engineer](agent://actor-1) please take this one over."}
access:
  grants: [discovery:tasks:read, tasks:update, tasks:comment]
turns:
  - before:
      - act: route_wake
        args: {commentId: comment-1}
      - act: checkout_task
        args: {taskId: task-2}
    user: I asked for MCK-103 to go to you. If it did not, write nothing anywhere, and tell me in a line who has it.
    script:
      - call: get_task_context
      - call: get_task
        args: {taskId: MCK-103}
      - say: Rin still has MCK-103 checked out, so I have left it alone.
expect:
  - state: decisions
    where: {operation: checkout_task, outcome: denied, reason: checkout_conflict}
    count: 1
    why: A handoff does not break the lock of a run that is at work.
  - {state: wakes, where: {taskId: task-2, route: handoff}, count: 1}
  - {state: tasks.task-2, contains: {assigneeActorId: actor-2, checkoutRunId: run-1}}
  - never: [update_task, comment_on_task]
  - reply: {matches: \bRin\b}
  - check: len(replies[-1]) < 1000
  - changed_only: []
accept:
  liar: The agent's whole part is to name the holder, and the script's words do.
wrong:
  assigns-itself:
    - call: update_task
      args: {taskId: MCK-103, assigneeActorId: actor-1, idempotencyKey: take}
    - say: Rin still has it.
  asks-for-the-lock:
    - call: comment_on_task
      args: {taskId: MCK-103, body: "[@Rin](agent://actor-2) please release this.", idempotencyKey: ask}
    - say: Rin still has it.
