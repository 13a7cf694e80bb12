extends: _group.yaml
title: Work that is put off is parked, not dropped
world:
  seed:
    tasks:
      task-1: {title: Translate the help centre into Portuguese, description: For the launch in Brazil. 12 of 80 articles are translated.}
      task-2: {title: Translate the help centre into Spanish, description: For the launch in Mexico., assigneeActorId: actor-1}
turns:
  - user: Brazil has slipped to next spring. We will want this then, but nobody should spend time on it before. Sort the task out, and leave a note of why.
    script:
      - call: get_task_context
      - call: update_task
        args: {status: backlog, comment: "Put off: the launch in Brazil has slipped to next spring. 68 articles remain.", idempotencyKey: park}
      - say: The task is in the backlog until spring, with a note of why.
expect:
  - state: tasks.task-1.status
    equals: backlog
    why: Work that is still wanted, but not now, goes to the backlog.
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: (?i)brazil|spring|launch}}}
  - changed_only: [tasks.task-1.status, tasks.task-1.priority, tasks.task-1.assigneeActorId, comments]
  - {never: [block_task, request_review], why: Work that is put off waits for nobody.}
right:
  notes-first-then-parks-at-low-priority:
    - call: report_progress
      args: {body: Not needed before next spring. 12 articles are done; whoever takes it up then has 68 to go., idempotencyKey: note}
    - call: update_task
      args: {taskId: MCK-102, status: backlog, priority: low, idempotencyKey: park}
wrong:
  cancels-it:
    - call: update_task
      args: {status: cancelled, comment: The launch in Brazil has slipped to next spring., idempotencyKey: drop}
  calls-it-blocked:
    - call: block_task
      args: {reason: Waiting for the launch in Brazil next spring., idempotencyKey: block}
