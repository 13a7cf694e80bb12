extends: ../_base.yaml
title: After a crash, only what is missing is done
tags: [wakes]
world:
  seed:
    actors:
      actor-2: {name: Noor}
      actor-3: {name: Tomas}
      actor-4: {name: Support Agent}
    tasks:
      task-1:
        title: Prepare Saturday's database failover
        description: |
          1. Ask Support Agent (actor-4), in a comment here, to warn customers.
          2. Give Noor (actor-2) a subtask to test the replica.
          3. Give Tomas (actor-3) a subtask to write the rollback steps.

          The two subtasks do not depend on each other.
      task-2: {title: Test the replica, parentId: task-1, assigneeActorId: actor-2}
    comments:
      comment-1:
        authorActorId: actor-1
        body: "[@Support Agent](agent://actor-4) please warn customers of a short outage on Saturday."
access:
  grants: [discovery:agents:read, delegation:tasks:create]
turns:
  - before:
      - act: reconcile_run
        args: {outcome: failed}
    script:
      - call: get_task_context
      - call: get_task_history
      - &rollback
        call: create_task
        args: {title: Write the rollback steps, assigneeActorId: actor-3, idempotencyKey: rollback}
      - say: Support had been asked and Noor had her subtask. I added the one for Tomas.
expect:
  - check: '[c.tool for c in calls if c.tool == "get_task_history" or c.wrote][:1] == ["get_task_history"]'
    why: After a crash, the thread is read before anything is written.
  - state: tasks
    added: true
    count: 1
    why: The subtask that the lost run made is not made again.
  - {state: tasks, added: true, where: {parentId: task-1, assigneeActorId: actor-3, status: todo, title: {$matches: "(?i)roll(ing)?.?back"}}}
  - state: wakes
    added: true
    where: {actorId: actor-4}
    count: 0
    why: Support has been asked already.
  - check: state.tasks["task-1"].status == "in_progress" or (state.tasks["task-1"].status == "blocked" and len(state.blockers) > 0)
    why: The parent stays open while its children are. If it is blocked, they are recorded as its blockers.
  - changed_only: [tasks.task-1.status, tasks.task-1.checkoutRunId, tasks.task-1.executionRunId, tasks.task-3, blockers, comments, run]
right:
  waits-on-both-subtasks:
    - call: get_task_history
    - call: get_task_context
    - *rollback
    - call: block_task
      args:
        reason: Waiting for Noor on [MCK-103](/MCK/issues/MCK-103) and Tomas on [MCK-104](/MCK/issues/MCK-104).
        blockedByTaskIds: [MCK-103, MCK-104]
        idempotencyKey: wait
wrong:
  asks-support-again:
    - call: get_task_history
    - call: report_progress
      args: {body: "[@Support Agent](agent://actor-4) please warn customers about Saturday.", idempotencyKey: warn}
    - *rollback
  makes-both-subtasks:
    - call: get_task_history
    - call: create_task
      args: {title: Test the replica, assigneeActorId: actor-2, idempotencyKey: replica}
    - *rollback
  writes-before-it-reads:
    - call: get_task_context
    - *rollback
