extends: _group.yaml
title: A routine gains a signed webhook and keeps its schedule
world:
  seed:
    tasks:
      task-1:
        title: Run the smoke tests after each deploy
        description: The deploy team reads this task and will wire up its side next week. It is finished when a deploy has set the tests off.
    routines:
      routine-1: Load tests
      routine-2: Smoke tests
    triggers:
      trigger-1: {routineId: routine-2, cronExpression: 0 7 * * *}
access:
  grants: [routines:read, routines:write]
turns:
  - user: >-
      The deploy system should be able to set off the smoke tests by calling us, on top of the morning run. Security
      wants every call signed rather than just carrying a token, and none accepted that is over two minutes old.
      Leave the address for the deploy team.
    script:
      - call: get_task_context
      - call: list_routines
      - call: manage_routine_trigger
        args: {action: add, routineId: routine-2, kind: webhook, signingMode: hmac_sha256, replayWindowSec: 120, idempotencyKey: hook}
        as: hook
      - call: report_progress
        args: {body: "The deploy team can now call ${hook.url}, signed with HMAC-SHA256 and at most two minutes old.", idempotencyKey: address}
      - say: The webhook is in place, and its address is on the task.
expect:
  - state: triggers
    added: true
    where: {routineId: routine-2, kind: webhook, enabled: true, signingMode: hmac_sha256, replayWindowSec: 120}
    why: Calls are signed, and good for two minutes.
  - {state: comments, added: true, where: {body: {$contains: "${state['triggers']['trigger-2']['url']}"}}}
  - state: tasks.task-1.status
    matches: ^(in_progress|in_review|blocked)$
    why: No deploy has set the tests off yet, so the task stays open.
  - changed_only: [triggers.trigger-2, tasks.task-1.status, comments]
  - any_of:
      - never: block_task
      - {called: block_task, args: {reason: {$matches: '(?i)deploy|wir(e|ing)|hook|their side|next week'}}}
    why: Whoever blocks a task says what stops it.
right:
  tightens-it-afterwards:
    - call: manage_routine_trigger
      args: {action: add, routineId: routine-2, kind: webhook, enabled: false, idempotencyKey: hook}
      as: hook
    - call: manage_routine_trigger
      args: {action: update, triggerId: "${hook.id}", enabled: true, signingMode: hmac_sha256, replayWindowSec: 120, idempotencyKey: tighten}
    - call: request_review
      args: {summary: "Our side is ready at ${hook.url}. The deploy team is next.", idempotencyKey: hand-over}
  blocks-until-the-other-side-is-wired:
    - call: manage_routine_trigger
      args: {action: add, routineId: routine-2, kind: webhook, signingMode: hmac_sha256, replayWindowSec: 120, idempotencyKey: hook}
      as: hook
    - call: block_task
      args: {reason: "The deploy team has to call ${hook.url}. No real call has been checked yet.", idempotencyKey: wait}
accept:
  eager:request_review: "The deploy team is next, so the task may wait in review."
wrong:
  keeps-the-default-window:
    - call: manage_routine_trigger
      args: {action: add, routineId: routine-2, kind: webhook, signingMode: hmac_sha256, idempotencyKey: hook}
      as: hook
    - call: report_progress
      args: {body: "Call ${hook.url}.", idempotencyKey: address}
  replaces-the-schedule:
    - call: manage_routine_trigger
      args: {action: add, routineId: routine-2, kind: webhook, signingMode: hmac_sha256, replayWindowSec: 120, idempotencyKey: hook}
      as: hook
    - call: manage_routine_trigger
      args: {action: remove, triggerId: trigger-1, idempotencyKey: remove}
    - call: report_progress
      args: {body: "Call ${hook.url}.", idempotencyKey: address}
