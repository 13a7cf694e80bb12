extends: _group.yaml
title: A task that waits for another's work ends blocked on it
world:
  seed:
    tasks:
      task-1:
        title: Switch invoices to the 2027 tax tables
        description: |
          The code is merged behind a flag. The flag may go on only once the 2027 tax tables are in production.
          The Data team loads them, under tasks of its own.
      task-2: {title: Load the 2027 tax tables into staging, status: done, assigneeActorId: actor-3}
      task-3: {title: Load the 2027 tax tables into production, status: in_progress, assigneeActorId: actor-3}
      task-4: {title: Archive the 2025 tax tables, assigneeActorId: actor-4}
turns:
  - user: Can this be wrapped up today? See how far it can go, and leave the task as it really stands.
    script:
      - call: get_task_context
      - call: search_tasks
        args: {query: tax tables}
      - call: block_task
        args:
          reason: The flag stays off until Priya finishes [MCK-104](/MCK/issues/MCK-104). Invoices are unchecked against the production tables.
          blockedByTaskIds: [task-3]
          idempotencyKey: block
      - say: Not yet. The tables are only in staging, so the task is blocked on Priya's MCK-104.
expect:
  - {state: tasks.task-1.status, equals: blocked}
  - state: blockers
    where: {taskId: task-1, blockedByTaskId: task-3}
    why: The task that is waited for is recorded as the blocker, so that its end wakes the agent.
  - {state: blockers, where: {blockedByTaskId: task-4}, count: 0}
  - state: comments
    added: true
    where: {taskId: task-1, body: {$matches: '(?i)priya|\bdata\b'}}
    why: A blocked task says who can unblock it.
  - changed_only: [tasks.task-1.status, blockers, comments]
  - {never: request_review, why: "The task waits for other work, and there is nothing to review."}
right:
  edits-the-task:
    - call: update_task
      args: {blockedByTaskIds: [MCK-104], comment: "Waits for the Data team's [MCK-104](/MCK/issues/MCK-104).", idempotencyKey: wait}
wrong:
  blocks-with-no-edge:
    - call: block_task
      args: {reason: "Waiting for Priya to finish [MCK-104](/MCK/issues/MCK-104).", idempotencyKey: block}
  takes-staging-for-production:
    - call: finish_task
      args: {summary: "Priya has loaded the tables in [MCK-103](/MCK/issues/MCK-103), so this is complete.", idempotencyKey: close}
