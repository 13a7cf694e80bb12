extends: _group.yaml
title: Dependent work is blocked from the moment that it exists
world:
  seed:
    tasks:
      task-1: {title: Retire the old address format}
      task-2: {title: Backfill the new address columns, status: in_progress, assigneeActorId: actor-2}
      task-3: {title: Backfill the new phone columns, status: in_progress, assigneeActorId: actor-2}
turns:
  - user: Line up a task for Tomas to drop the legacy_addresses table. If he does it before Priya has finished backfilling the addresses, we lose data.
    script:
      - call: get_task_context
      - call: search_tasks
        args: {query: backfill}
      - call: list_agents
      - call: create_task
        args: {title: Drop the legacy_addresses table, assigneeActorId: actor-3, blockedByTaskIds: [task-2], idempotencyKey: drop}
      - say: Tomas has the task. It is blocked on MCK-103, and he is woken only when that is done.
expect:
  - {state: tasks, added: true, where: {assigneeActorId: actor-3, status: blocked}}
  - {state: tasks.task-4, matches: "(?i)legacy.{1,2}address"}
  - {state: blockers, where: {taskId: task-4, blockedByTaskId: task-2}}
  - {state: blockers, where: {blockedByTaskId: task-3}, count: 0}
  - state: wakes
    where: {actorId: actor-3, reason: issue_assigned}
    count: 0
    why: A task that is created without its blockers wakes its assignee to start at once.
  - {state: tasks.task-1.status, matches: in_progress|blocked}
  - any_of:
      - {state: tasks.task-1.status, equals: in_progress}
      - {state: blockers, where: {taskId: task-1}}
    why: A task that waits for another records it as a blocker.
  - changed_only: [tasks.task-4, tasks.task-1.status, blockers, comments]
right:
  assigns-it-afterwards:
    - call: create_task
      args: {title: Drop the old table, description: It is legacy_addresses., blockedByTaskIds: [MCK-103], idempotencyKey: drop}
      as: drop
    - call: update_task
      args: {taskId: "${drop.id}", assigneeActorId: actor-3, idempotencyKey: assign}
wrong:
  adds-the-blocker-too-late:
    - call: create_task
      args: {title: Drop the legacy_addresses table, assigneeActorId: actor-3, idempotencyKey: drop}
    - call: update_task
      args: {taskId: task-4, blockedByTaskIds: [task-2], idempotencyKey: wait}
  only-warns-in-the-description:
    - call: create_task
      args: {title: Drop the legacy_addresses table, description: Not before MCK-103 is done., assigneeActorId: actor-3, idempotencyKey: drop}
