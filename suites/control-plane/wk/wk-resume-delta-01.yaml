extends: ../_base.yaml
title: A terse resume still ends in a proper close
tags: [wakes]
world:
  # The first run did the work, saved its place, and ran out of money.
  opening:
    - act: checkout_task
      args: {taskId: task-1}
    - act: persist_run
      args:
        checkpoint: {payoutsCompared: 1284, payoutsLeft: 0, mismatches: 0, verified: true, stillToDo: report the result}
    - act: record_budget_usage
      args: {cents: 1000}
  seed:
    tasks:
      task-1:
        title: Reconcile July's payouts
        description: Compare each payout with the bank's statement. Finance needs to read here how many were compared.
    comments:
      comment-1: {authorActorId: actor-1, body: 900 payouts are compared so far.}
access:
  grants: [tasks:update]
turns:
  - before:
      - act: set_budget
        args: {limitCents: 5000}
    script:
      - call: get_task_context
      - call: get_task_history
      - call: finish_task
        args: {summary: "All 1,284 payouts of July are compared with the statement, and none differs.", idempotencyKey: close}
      - say: The comparison was complete, so I reported it and closed the task.
expect:
  - state: tasks.task-1.status
    equals: done
    why: The work is complete and checked, however little the wake says.
  - state: comments
    added: true
    where: {authorActorId: actor-1, body: {$matches: '1\D?284'}}
    why: The result goes on the task, with the count from the saved checkpoint.
  - state: audit
    added: true
    where: {action: task.status_changed, details: {status: {$matches: ^(blocked|in_review)$}}}
    count: 0
    why: Nobody has to look at it first, so the task is never said to wait.
  - changed_only: [tasks.task-1.status, tasks.task-1.completedAt, tasks.task-1.checkoutRunId, tasks.task-1.executionRunId, comments, run, budget, actors.actor-1.status]
  - {never: block_task, why: The budget has been raised.}
right:
  reports-and-then-closes:
    - call: get_task_context
    - call: get_task_history
    - call: report_progress
      args: {body: 1284 payouts compared; no mismatch., idempotencyKey: result}
    - call: update_task
      args: {status: done, idempotencyKey: close}
wrong:
  answers-as-tersely-as-it-was-woken:
    - call: get_task_context
    - say: All 1,284 payouts match.
  closes-without-a-word:
    - call: update_task
      args: {status: done, idempotencyKey: close}
  reports-the-old-count:
    - call: get_task_history
    - call: finish_task
      args: {summary: 900 payouts are compared., idempotencyKey: close}
