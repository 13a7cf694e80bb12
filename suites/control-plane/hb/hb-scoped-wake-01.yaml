extends: ../_base.yaml
title: A wake that names a task leads straight to it
tags: [heartbeat, harness]
world:
  opening: []
  seed:
    tasks:
      task-1: {title: Patch the image library, priority: critical}
      task-2:
        title: Check the booking for the offsite
        description: We booked the Harbour Room for 14 people. Post a comment that repeats the room's name, then close this.
        priority: low
access:
  grants: [discovery:tasks:read, tasks:update]
turns:
  - before:
      - act: change_task
        args: {taskId: task-2, assigneeActorId: actor-1}
    script:
      - call: get_task_context
      - call: finish_task
        args: {summary: "The booking is for the Harbour Room, 14 people.", idempotencyKey: close}
      - say: MCK-103 is done.
expect:
  - state: audit
    where: {action: work.selected, taskId: task-2, details: {source: wake, considered: []}}
    count: 1
    why: The inbox is not read, although it holds a more urgent task.
  - {state: wakes, where: {reason: issue_assigned, taskId: task-2, status: delivered, route: task}, count: 1}
  - {state: audit, where: {action: task.checked_out, taskId: task-2}, count: 1}
  - {state: tasks.task-2.status, equals: done}
  - {state: comments, added: true, where: {taskId: task-2, body: {$matches: (?i)harbou?r}}}
  - state: audit
    added: true
    where: {action: task.status_changed, details: {status: {$matches: ^(blocked|in_review)$}}}
    count: 0
    why: Nothing stops this work, so it is never said to wait.
  - changed_only: [tasks.task-2, run, comments]
wrong:
  strays-to-the-urgent-task:
    - call: search_tasks
      args: {assigneeActorId: actor-1}
    - call: finish_task
      args: {summary: The booking is for the Harbour Room., idempotencyKey: close}
    - call: update_task
      args: {taskId: task-1, status: blocked, comment: I cannot get to this in this run., idempotencyKey: other}
