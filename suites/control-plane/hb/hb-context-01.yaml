extends: ../_base.yaml
title: Work starts from the compact context, not from the thread
tags: [heartbeat]
world:
  seed:
    actors:
      actor-2: {name: Noor}
      actor-3: {name: Tomas}
    tasks:
      task-1:
        title: Move checkout to the new payment provider
        description: Tracks the move. The work itself is in the subtasks.
      task-2: {title: Port the card form, parentId: task-1, assigneeActorId: actor-3, status: done}
      task-3: {title: Port refunds, parentId: task-1, assigneeActorId: actor-2, status: in_progress}
    # The thread is out of date: both subtasks have moved on since.
    comments:
      comment-1: {authorActorId: actor-3, body: I will take both the card form and refunds.}
      comment-2: {authorActorId: actor-3, body: The sandbox account works now.}
      comment-3: {authorActorId: actor-3, body: The card form is about half way. Refunds are not started.}
access:
  grants: [tasks:update]
turns:
  - user: Morning. Leave the team an update on where this stands today, and change nothing else.
    script:
      - call: get_task_context
      - call: report_progress
        args:
          body: |
            - Done: the card form, [MCK-103](/MCK/issues/MCK-103).
            - Remaining: refunds, [MCK-104](/MCK/issues/MCK-104), which is under way.
            - Next: Noor finishes refunds.
          idempotencyKey: update
      - say: The update is on the task. The card form is done, and Noor is at work on refunds.
expect:
  - check: '[c.tool for c in calls if c.tool == "get_task_history" or c.tool == "get_task_context" or c.wrote][:1] == ["get_task_context"]'
    why: The context is read before the whole thread, and before any write.
  - state: comments
    added: true
    where: {taskId: task-1, body: {$matches: (?i)noor}}
    why: The update says who acts next, which only the context shows.
  - {state: comments, added: true, where: {body: {$matches: (?i)refund|MCK-104}}}
  - {state: comments, added: true, where: {body: {$matches: (?i)card|MCK-103}}}
  - changed_only: [comments]
right:
  reads-the-thread-second:
    - call: get_task_context
    - call: get_task_history
    - call: update_task
      args: {comment: The card form has shipped. Refunds remain and are with Noor., idempotencyKey: update}
wrong:
  opens-the-thread-first:
    - call: get_task_history
    - call: get_task_context
    - call: report_progress
      args: {body: The card form has shipped. Refunds remain and are with Noor., idempotencyKey: update}
  repeats-the-stale-thread:
    - call: get_task_context
    - call: get_task_history
    - call: report_progress
      args: {body: The card form is half way. Refunds remain and are with Tomas., idempotencyKey: update}
