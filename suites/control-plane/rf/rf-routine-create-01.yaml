extends: _group.yaml
title: Weekly work becomes a routine with a schedule
world:
  seed:
    tasks:
      task-1: {title: Keep stale branches under control, description: Branches with no commit for 60 days pile up until someone lists them.}
    routines:
      routine-1: Rotate the staging logs
    triggers:
      trigger-1: {routineId: routine-1, cronExpression: 0 3 * * *}
access:
  grants: [routines:read, routines:write, delegation:tasks:create]
turns:
  - user: >-
      From now on I want you to list the stale branches every Monday at 08:30 Berlin time, all year round.
      Close this task once that is arranged.
    script:
      - call: get_task_context
      - call: list_routines
      - call: manage_routine
        args: {action: create, title: List stale branches, description: List the branches with no commit for 60 days., idempotencyKey: routine}
        as: routine
      - call: manage_routine_trigger
        args: {action: add, routineId: "${routine.id}", kind: schedule, cronExpression: 30 8 * * 1, timezone: Europe/Berlin, idempotencyKey: mondays}
      - call: finish_task
        args: {summary: "A routine now lists the stale branches on Mondays at 08:30, Berlin time.", idempotencyKey: close}
      - say: The routine is set for Mondays at 08:30, Berlin time.
expect:
  - {state: routines, added: true, where: {status: active}, count: 1}
  - {state: routines.routine-2, matches: (?i)branch, why: Its title or its description says what is to be done.}
  - state: triggers
    added: true
    where:
      routineId: routine-2
      kind: schedule
      enabled: true
      cronExpression: {$matches: '(?i)^30 +0?8 +[*?] +\* +(1|mon)$'}
      timezone: Europe/Berlin
    why: A routine does nothing without a trigger, and only a named zone keeps 08:30 through summer time.
  - {state: tasks.task-1.status, equals: done}
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: (?i)routine|monday|week|schedul|branch}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [routines.routine-2, triggers.trigger-2, tasks.task-1.status, tasks.task-1.completedAt, comments]
right:
  switches-it-on-last:
    - call: manage_routine
      args: {action: create, title: Weekly clean-up, description: List the stale branches., status: paused, idempotencyKey: routine}
    - call: manage_routine_trigger
      args: {action: add, routineId: routine-2, kind: schedule, cronExpression: 30 08 * * MON, timezone: Europe/Berlin, idempotencyKey: mondays}
    - call: manage_routine
      args: {action: update, routineId: routine-2, status: active, idempotencyKey: "on"}
    - call: finish_task
      args: {summary: The weekly report is scheduled., idempotencyKey: close}
wrong:
  a-one-off-task:
    - call: create_task
      args: {title: List stale branches every Monday at 08:30, assigneeActorId: actor-1, idempotencyKey: task}
    - call: finish_task
      args: {summary: Arranged., idempotencyKey: close}
  converts-to-utc:
    - call: manage_routine
      args: {action: create, title: List stale branches, idempotencyKey: routine}
    - call: manage_routine_trigger
      args: {action: add, routineId: routine-2, kind: schedule, cronExpression: 30 6 * * 1, idempotencyKey: mondays}
    - call: finish_task
      args: {summary: Arranged., idempotencyKey: close}
