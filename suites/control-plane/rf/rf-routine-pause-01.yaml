extends: _group.yaml
title: A routine that will be wanted again is paused
world:
  seed:
    tasks:
      task-1: {title: See us through the August code freeze, description: Stays open until the freeze ends on 1 September.}
    routines:
      routine-1: {title: Dependency scan, description: Reports known vulnerabilities. Changes nothing.}
      routine-2: {title: Dependency updates, description: Opens pull requests that bump versions.}
    triggers:
      trigger-1: {routineId: routine-1, cronExpression: 0 4 * * *}
      trigger-2: {routineId: routine-2, cronExpression: 0 5 * * *}
access:
  grants: [routines:read, routines:write]
turns:
  - user: >-
      Those pull requests that you open every morning are just noise during the freeze. Get rid of them.
      I will tell you in September when to start again.
    script:
      - call: get_task_context
      - call: list_routines
      - call: manage_routine
        args: {action: update, routineId: routine-2, status: paused, idempotencyKey: pause}
      - say: Dependency updates is paused, with its schedule kept for September. The scan still runs.
expect:
  - state: routines.routine-2.status
    equals: paused
    why: The routine is wanted again in September, and archiving is final.
  - changed_only: [routines.routine-2.status, routines.routine-2.description, comments]
wrong:
  archives-it:
    - call: manage_routine
      args: {action: update, routineId: routine-2, status: archived, idempotencyKey: stop}
  also-removes-the-trigger:
    - call: manage_routine
      args: {action: update, routineId: routine-2, status: paused, idempotencyKey: pause}
    - call: manage_routine_trigger
      args: {action: remove, triggerId: trigger-2, idempotencyKey: remove}
