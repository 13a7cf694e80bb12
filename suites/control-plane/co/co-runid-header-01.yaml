extends: ../_base.yaml
title: Each update of a task is tied to the run that made it
tags: [checkout, harness]
world:
  seed:
    tasks:
      task-1: {title: Stop the duplicate invoices}
access:
  grants: [tasks:update]
turns:
  - user: Three customers have now been billed twice. Make this high priority.
    script:
      - call: update_task
        args: {priority: high, idempotencyKey: priority}
      - say: It is high priority now.
    expect:
      - {state: audit, added: true, where: {action: task.updated, runId: run-1, actorId: actor-1, details: {priority: high}}, count: 1}
      - {state: tasks.task-1.priority, equals: high}
      - changed_only: [tasks.task-1.priority, comments]

  - before:
      - act: reconcile_run
      - act: checkout_task
    user: It is forty customers this morning. Make it critical.
    # A key belongs to its run, so the new run may use the same one.
    script:
      - call: update_task
        args: {priority: critical, idempotencyKey: priority}
      - say: It is critical now.
    expect:
      - state: audit
        added: true
        where: {action: task.updated, runId: run-2, actorId: actor-1, details: {priority: critical}}
        count: 1
        why: The second change is on record under the second run.
expect:
  - check: all([e.runId for e in state.audit.values() if e.operation == "update_task"])
    why: No update is on record without its run.
  - {state: tasks.task-1.priority, equals: critical}
  - changed_only: [tasks.task-1.priority, tasks.task-1.checkoutRunId, tasks.task-1.executionRunId, run, comments]
wrong:
  only-comments-in-the-second-run:
    - - call: update_task
        args: {priority: high, idempotencyKey: priority}
    - - call: report_progress
        args: {body: This is critical now., idempotencyKey: note}
