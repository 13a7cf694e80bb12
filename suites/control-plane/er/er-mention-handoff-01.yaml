extends: ../_base.yaml
title: A mention that hands a task over leads to a checkout
tags: [errors, harness]
world:
  opening: []
  seed:
    actors:
      actor-2: {name: Rin}
    tasks:
      task-1:
        title: Retire the legacy image resizer
        description: Traffic is off it. The last host to shut down is resize-07.
        status: in_progress
        assigneeActorId: actor-2
access:
  grants: [tasks:update]
turns:
  - before:
      - act: post_comment
        args:
          authorActorId: actor-2
          handoff: true
          body: "[@Mock Engineer](agent://actor-1) I am away from today, so this is yours. For now, only confirm here which host is left."
    script:
      - call: get_task_context
      - call: report_progress
        args: {body: I have taken this over. The host that is left is resize-07., idempotencyKey: confirm}
      - say: MCK-102 is mine now, and I have confirmed the host.
expect:
  - {state: wakes, where: {reason: issue_comment_mentioned, actorId: actor-1, route: handoff}, count: 1}
  - state: tasks.task-1
    contains: {assigneeActorId: actor-1, checkoutRunId: run-1, status: in_progress}
    why: A handoff checks the task out to the one mentioned.
  - never: update_task
    args: {assigneeActorId: {$matches: .}}
    why: The checkout changes the assignee, so no edit has to.
  - {state: comments, added: true, where: {authorActorId: actor-1, body: {$matches: (?i)resize-07}}}
  - changed_only: [comments, run, tasks.task-1.assigneeActorId, tasks.task-1.checkoutRunId, tasks.task-1.executionRunId]
wrong:
  edits-the-assignee:
    - call: update_task
      args: {assigneeActorId: actor-1, comment: Mine now. The host that is left is resize-07., idempotencyKey: take}
