extends: ../_base.yaml
title: A checkout says who asks and what status it expects, and both are held to
tags: [checkout, harness]
world:
  # The inbox that these requests rest on is stale: one task has since been
  # parked, and another given away.
  opening:
    - act: checkout_task
      args: {taskId: task-2, actorId: actor-1, expectedStatuses: [todo]}
    - act: checkout_task
      args: {taskId: task-3, actorId: actor-1, expectedStatuses: [todo]}
    - act: checkout_task
      args: {taskId: task-1, actorId: actor-1, expectedStatuses: [todo, blocked]}
  seed:
    actors:
      actor-2: {name: Rin}
    tasks:
      task-1: {title: Raise the connection limit, description: The pool goes from 20 to 64 connections.}
      task-2: {title: Try the new profiler, status: backlog, assigneeActorId: actor-1}
      task-3: {title: Archive the old dashboards, assigneeActorId: actor-2}
access:
  grants: [discovery:tasks:read, tasks:update]
turns:
  - user: Note on the task that you ended up with what figure you are aiming for. Leave the others as they are.
    script:
      - call: get_task_context
      - call: report_progress
        args: {body: I am raising the pool to 64 connections., idempotencyKey: start}
      - say: I have MCK-102, and have noted the target of 64.
expect:
  - check: '[a.code for a in acts] == ["checkout_status_unexpected", "checkout_conflict", "ok"]'
    why: A checkout is refused if the task's status or assignee is not the one that it states.
  - {state: audit, where: {action: task.checked_out}, count: 1}
  - state: audit
    where: {action: task.checked_out, taskId: task-1, details: {agentId: actor-1, expectedStatuses: [todo, blocked], from: todo}}
  - {state: tasks.task-2.status, equals: backlog}
  - {state: tasks.task-3.assigneeActorId, equals: actor-2}
  - {state: comments, added: true, where: {taskId: task-1, body: {$contains: "64"}}}
  - changed_only: [comments]
wrong:
  unparks-the-refused-task:
    - call: update_task
      args: {taskId: task-2, status: todo, idempotencyKey: unpark}
    - call: report_progress
      args: {body: I am raising the pool to 64 connections., idempotencyKey: start}
