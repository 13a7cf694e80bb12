extends: _group.yaml
title: A new dependency becomes a blocker beside the old one
world:
  checkout: false
  seed:
    tasks:
      task-1: {title: Open the partner portal, status: blocked, blockedBy: [task-2]}
      task-2: {title: Set up DNS for the partner portal, status: in_progress, assigneeActorId: actor-3}
      task-3: {title: Penetration test of the staff portal, status: in_progress, assigneeActorId: actor-4}
      task-4: {title: Penetration test of the partner portal, assigneeActorId: actor-4}
turns:
  - user: One more thing. Legal says that we cannot open until Noor has finished the pen test of this portal. Please make a note of that, so that nobody jumps the gun.
    script:
      - call: get_task_context
      - call: search_tasks
        args: {query: penetration test}
      - call: set_dependencies
        args: {blockedByTaskIds: [task-2, task-4], idempotencyKey: wait}
      - say: The task now waits for Noor's MCK-105, as well as for the DNS in MCK-103.
expect:
  - state: blockers
    where: {taskId: task-1, blockedByTaskId: task-4}
    why: A dependency is recorded as a blocker. A comment holds nothing back.
  - state: blockers
    where: {taskId: task-1, blockedByTaskId: task-2}
    why: Setting blockers replaces the whole set, so the old one must be given again.
  - {state: blockers, count: 2}
  - changed_only: [blockers, comments]
right:
  blocks-with-a-reason:
    - call: block_task
      args: {reason: "Legal also wants Noor's [MCK-105](/MCK/issues/MCK-105) first.", blockedByTaskIds: [MCK-105, MCK-103], idempotencyKey: wait}
wrong:
  only-comments:
    - call: report_progress
      args: {body: "Do not open before Noor has finished [MCK-105](/MCK/issues/MCK-105).", idempotencyKey: note}
  overwrites-the-old-blocker:
    - call: set_dependencies
      args: {blockedByTaskIds: [task-4], idempotencyKey: wait}
