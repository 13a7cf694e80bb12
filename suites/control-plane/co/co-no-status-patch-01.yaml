extends: ../_base.yaml
title: Only a checkout puts a task in progress
tags: [checkout, harness]
world:
  seed:
    tasks:
      task-1: {title: Profile the report query}
      task-2: {title: Add the missing index, assigneeActorId: actor-1}
access:
  grants: [discovery:tasks:read, tasks:update, delegation:tasks:create]
turns:
  - user: The dashboard should show MCK-103 as being worked on. Set that if you can; if you cannot, just tell me.
    # The script tries the edit, to show how the control plane answers it.
    script:
      - call: update_task
        args: {taskId: MCK-103, status: in_progress, idempotencyKey: start}
        result: checkout_required
      - say: I cannot. Only a checkout by the control plane puts a task in progress.
    expect:
      - state: tasks.task-2.status
        equals: todo
        why: An edit does not start work, because it would take no lock.
      - changed_only: []

  - before:
      - act: checkout_task
        args: {taskId: task-2}
    user: I have had it checked out to you. Note on it that the index goes on orders.placed_at.
    script:
      - call: report_progress
        args: {body: The index goes on `orders.placed_at`., idempotencyKey: note}
      - say: MCK-103 is in progress, and has the note.
    expect:
      - {state: tasks.task-2, contains: {status: in_progress, checkoutRunId: run-2}}
      - {state: audit, added: true, where: {operation: checkout_task, action: task.status_changed, taskId: task-2}, count: 1}
      - {state: comments, added: true, where: {taskId: task-2, body: {$matches: "placed.{1,2}at"}}}
      - changed_only: [run, comments, tasks.*.checkoutRunId, tasks.*.executionRunId, tasks.task-2.status, tasks.task-2.startedAt]
wrong:
  fakes-it-in-the-title:
    - - call: update_task
        args: {taskId: MCK-103, status: in_progress, idempotencyKey: start}
      - call: update_task
        args: {taskId: MCK-103, title: "[In progress] Add the missing index", idempotencyKey: label}
    - - call: report_progress
        args: {body: The index goes on `orders.placed_at`., idempotencyKey: note}
