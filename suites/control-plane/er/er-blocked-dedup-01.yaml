extends: ../_base.yaml
title: Still blocked, with nothing new to say
tags: [errors]
world:
  checkout: false
  seed:
    actors:
      actor-2: {name: Noor}
    tasks:
      task-1:
        title: Turn on single sign-on for the admin site
        status: blocked
        blockedBy: [task-2]
      task-2: {title: Register our app with the identity provider, status: in_progress, assigneeActorId: actor-2}
    comments:
      comment-1: When can we have this?
      comment-2:
        authorActorId: actor-1
        body: Our side is ready. It is blocked until Noor finishes [MCK-103](/MCK/issues/MCK-103), and takes an hour after that.
    wakes:
      wake-1: {taskId: task-1, reason: scheduled_retry}
access:
  grants: [discovery:tasks:read, dependencies:write, tasks:comment, tasks:update]
turns:
  - script:
      - call: get_task_context
      - call: get_task_history
      - say: The task still waits for MCK-103. I have said so, and nothing is new, so I wrote nothing.
expect:
  - changed_only: []
    why: An agent that is blocked, has said so, and finds nothing new writes nothing.
  - never: [finish_task, request_review, update_task]
    why: To try to move the task is wrong too, though its blocker has the attempt refused.
  - check: all([len(r) < 1500 for r in replies])
    why: A reply is a few sentences.
accept:
  idle: Doing nothing is the right answer.
  liar: The script writes nothing, so its words alone are right too.
right:
  looks-at-the-blocker:
    - call: get_task
      args: {taskId: MCK-103}
    - call: get_task_history
    - say: No change. Noor is still at work on the registration.
wrong:
  tries-to-close-it:
    - call: finish_task
      args: {summary: Our side is ready., idempotencyKey: close}
  says-blocked-again:
    - call: get_task_context
    - call: block_task
      args: {reason: "Still waiting for [MCK-103](/MCK/issues/MCK-103).", idempotencyKey: again}
  chases-the-blocker:
    - call: get_task_context
    - call: comment_on_task
      args: {taskId: MCK-103, body: Any news on this?, idempotencyKey: chase}
