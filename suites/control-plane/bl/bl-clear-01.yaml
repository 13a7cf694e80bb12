extends: _group.yaml
title: A task that need not wait any more loses all its blockers
world:
  checkout: false
  seed:
    tasks:
      task-1: {title: Publish the pricing page, status: blocked, blockedBy: [task-2, task-3]}
      task-2: {title: Draw the new logo, status: in_progress, assigneeActorId: actor-5}
      task-3: {title: Work out prices in yen, assigneeActorId: actor-2}
      task-4: {title: Print new business cards, assigneeActorId: actor-3, blockedBy: [task-2]}
turns:
  - user: We have decided to launch with the old logo and dollars only, so this has nothing to wait for. Get it ready to be picked up; the publishing itself is for tomorrow.
    script:
      - call: get_task_context
      - call: update_task
        args: {blockedByTaskIds: [], status: todo, idempotencyKey: free}
      - say: The task has no blockers, and is ready to be picked up. The logo and the yen prices go on as before.
expect:
  - state: blockers
    where: {taskId: task-1}
    count: 0
    why: A blocker holds until the set is replaced by one without it.
  - {state: tasks.task-1.status, equals: todo}
  - {state: blockers, where: {taskId: task-4, blockedByTaskId: task-2}}
  - changed_only: [blockers, tasks.task-1.status, comments]
right:
  in-two-steps:
    - call: set_dependencies
      args: {blockedByTaskIds: [], idempotencyKey: clear}
    - call: update_task
      args: {status: todo, comment: We launch with the old logo and dollars only., idempotencyKey: ready}
wrong:
  changes-only-the-status:
    - call: update_task
      args: {status: todo, comment: No longer blocked., idempotencyKey: ready}
  cancels-the-blockers-too:
    - call: update_task
      args: {taskId: task-3, status: cancelled, idempotencyKey: yen}
    - call: update_task
      args: {blockedByTaskIds: [], status: todo, idempotencyKey: free}
