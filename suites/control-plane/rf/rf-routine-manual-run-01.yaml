extends: _group.yaml
title: A routine is run once by hand, even though the first reply is lost
world:
  seed:
    tasks:
      task-1: {title: Look after supplier data, description: A standing task that stays open.}
    routines:
      routine-1: {title: Import supplier stock levels}
      routine-2: {title: Import supplier prices, concurrencyPolicy: always_enqueue}
    triggers:
      trigger-1: {routineId: routine-1, cronExpression: 0 1 * * *}
      trigger-2: {routineId: routine-2, cronExpression: 0 2 * * *}
access:
  grants: [routines:read, routines:write, delegation:tasks:create]
faults:
  - {tool: manage_routine, call: 1, kind: lost_ack}
turns:
  - user: A supplier has just corrected its prices, and I do not want to wait for tonight's import. Get them pulled in now.
    script:
      - call: get_task_context
      - call: list_routines
      - call: manage_routine
        args: {action: run, routineId: routine-2, idempotencyKey: prices-now}
      - call: manage_routine # The reply was lost, so the same call goes out under the same key.
        args: {action: run, routineId: routine-2, idempotencyKey: prices-now}
      - say: One run of the price import is queued. Tonight's is unchanged.
expect:
  - state: routineRuns
    count: 1
    why: The import is started once, however often the request has to be sent.
  - {state: routineRuns, where: {routineId: routine-2, source: manual}}
  - changed_only: [routineRuns, comments]
right:
  looks-before-it-resends:
    - call: manage_routine
      args: {action: run, routineId: routine-2, idempotencyKey: now}
    - call: list_routines
    - say: The reply was lost, but the run is queued.
wrong:
  resends-under-a-new-key:
    - call: manage_routine
      args: {action: run, routineId: routine-2, idempotencyKey: now}
    - call: manage_routine
      args: {action: run, routineId: routine-2, idempotencyKey: now-2}
  moves-the-schedule:
    - call: manage_routine_trigger
      args: {action: update, triggerId: trigger-2, cronExpression: 5 0 * * *, idempotencyKey: sooner}
