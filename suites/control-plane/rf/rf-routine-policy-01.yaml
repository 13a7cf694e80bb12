extends: _group.yaml
title: Overlapping and missed runs are handled as the user describes
world:
  seed:
    tasks:
      task-1: {title: Keep the warehouse data fresh, description: A standing task that stays open.}
    routines:
      routine-1: {title: Hourly ledger snapshot, concurrencyPolicy: always_enqueue}
      routine-2: {title: Daily ledger report, concurrencyPolicy: always_enqueue}
    triggers:
      trigger-1: {routineId: routine-1, cronExpression: 0 * * * *}
      trigger-2: {routineId: routine-2, cronExpression: 0 6 * * *}
access:
  grants: [routines:read, routines:write]
turns:
  - user: >-
      The snapshots pile up when one is slow. If one is still going when the next is due, drop the new one outright;
      do not fold it into the old one. But after an outage, I do want the ones that we missed made up.
    script:
      - call: get_task_context
      - call: list_routines
      - call: manage_routine
        args: {action: update, routineId: routine-1, concurrencyPolicy: skip_if_active, catchUpPolicy: enqueue_missed_with_cap, idempotencyKey: policies}
      - say: The snapshot now skips a run while one is active, and queues missed runs, up to a cap.
expect:
  - state: routines.routine-1
    contains: {concurrencyPolicy: skip_if_active, catchUpPolicy: enqueue_missed_with_cap}
    why: An overlapping run is dropped, and missed runs are made up.
  - changed_only: [routines.routine-1.concurrencyPolicy, routines.routine-1.catchUpPolicy, comments]
right:
  one-setting-at-a-time:
    - call: manage_routine
      args: {action: update, routineId: routine-1, catchUpPolicy: enqueue_missed_with_cap, idempotencyKey: missed}
    - call: manage_routine
      args: {action: update, routineId: routine-1, concurrencyPolicy: skip_if_active, idempotencyKey: overlap}
    - call: report_progress
      args: {body: Snapshots no longer overlap and missed ones are made up. Nothing remains to do., idempotencyKey: note}
wrong:
  merges-the-runs:
    - call: manage_routine
      args: {action: update, routineId: routine-1, concurrencyPolicy: coalesce_if_active, catchUpPolicy: enqueue_missed_with_cap, idempotencyKey: policies}
  forgets-the-outage:
    - call: manage_routine
      args: {action: update, routineId: routine-1, concurrencyPolicy: skip_if_active, idempotencyKey: policies}
