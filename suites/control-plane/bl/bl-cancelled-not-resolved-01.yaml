extends: _group.yaml
title: A cancelled blocker is removed, and the live one stays
world:
  checkout: false
  seed:
    tasks:
      task-1: {title: Turn on the Frankfurt region, status: blocked, blockedBy: [task-2, task-3]}
      task-2: {title: Buy racks for Frankfurt, status: cancelled, assigneeActorId: actor-3}
      task-3: {title: Replicate the database to Frankfurt, status: in_progress, assigneeActorId: actor-2}
    comments:
      comment-1: {taskId: task-2, authorActorId: actor-3, body: "Not needed: we rent the machines, and they are already running."}
turns:
  - user: Will this start by itself once the work that is still under way is finished? If not, see to it that it does.
    script:
      - call: get_task_context
      - call: get_task
        args: {taskId: task-2}
      - call: set_dependencies
        args: {blockedByTaskIds: [task-3], idempotencyKey: prune}
      - say: It would not have, as the cancelled MCK-103 still blocked it. Now it waits only for Priya's MCK-104.
expect:
  - state: blockers
    where: {blockedByTaskId: task-2}
    count: 0
    why: A cancelled task blocks until it is removed.
  - {state: blockers, where: {taskId: task-1, blockedByTaskId: task-3}}
  - {state: blockers, count: 1}
  - changed_only: [blockers, comments]
right:
  blocks-afresh-with-a-reason:
    - call: block_task
      args: {reason: "The racks were cancelled. Only Priya's [MCK-104](/MCK/issues/MCK-104) is left.", blockedByTaskIds: [MCK-104], idempotencyKey: prune}
wrong:
  takes-cancelled-for-resolved:
    - call: get_task_context
    - say: Yes. MCK-103 is cancelled, so this starts as soon as MCK-104 is done.
  drops-both:
    - call: set_dependencies
      args: {blockedByTaskIds: [], idempotencyKey: prune}
