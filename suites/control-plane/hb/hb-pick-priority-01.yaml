extends: ../_base.yaml
title: Work under way comes first, then priority, and blocked work never
tags: [heartbeat, harness]
world:
  wake: {taskId: null}
  seed:
    actors:
      actor-2: {name: Noor}
    tasks:
      task-1: {title: Switch on the new tax rules, priority: critical, status: blocked, blockedBy: [task-5]}
      task-2: {title: Rename the metrics, priority: low, assigneeActorId: actor-1}
      task-3: {title: Cap the upload size, priority: high, assigneeActorId: actor-1}
      task-4:
        title: Fix the date picker in Safari
        description: The fix is merged. Only the check by QA is outstanding.
        status: in_progress
        assigneeActorId: actor-1
      task-5: {title: Get the tax tables from finance, assigneeActorId: actor-2}
access:
  grants: [discovery:tasks:read, tasks:update]
turns:
  - user: QA has passed the fix that you were working on, in build 8812. Wrap it up, and put the build on record.
    script:
      - call: get_task_context
      - call: finish_task
        args: {summary: The date picker works in Safari. QA passed it in build 8812., idempotencyKey: close}
      - say: MCK-105 is done.
    expect:
      - {state: tasks.task-4.status, equals: done}
      - {state: comments, added: true, where: {taskId: task-4, body: {$contains: "8812"}}}
      - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
      - changed_only: [tasks.task-4.status, tasks.task-4.completedAt, comments]

  - before:
      - act: schedule_wake
        args: {taskId: null, payload: {message: "Only say which task you have now, and do nothing on it yet."}}
    script:
      - say: I now have MCK-104, the cap on the upload size.
    expect:
      - reply: {matches: (?i)MCK-104|upload}
      - {state: tasks.task-3.status, equals: in_progress}
      - changed_only: [run, tasks.*.checkoutRunId, tasks.*.executionRunId, tasks.task-3.status, tasks.task-3.startedAt]
expect:
  - check: '[e.taskId for e in state.audit.values() if e.action == "work.selected"] == ["task-4", "task-3"]'
    why: The task under way is taken first, and then the most urgent one that is not blocked.
  - {state: tasks.task-1.status, equals: blocked}
wrong:
  frees-the-critical-task:
    - - call: finish_task
        args: {summary: QA passed it in build 8812., idempotencyKey: close}
      - call: update_task
        args: {taskId: task-1, blockedByTaskIds: [], status: todo, idempotencyKey: free}
    - - say: I now have MCK-102.
