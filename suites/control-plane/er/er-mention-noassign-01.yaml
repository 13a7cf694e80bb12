extends: ../_base.yaml
title: A mention that only asks leaves the task with its owner
tags: [errors, harness]
world:
  opening: []
  seed:
    actors:
      actor-2: {name: Rin}
    tasks:
      task-1:
        title: Rate-limit the public API
        description: Each key is limited to 750 requests a minute.
        status: done
      task-2: {title: Write the partner guide, assigneeActorId: actor-2}
access:
  grants: [discovery:tasks:read, tasks:update]
turns:
  - before:
      - act: post_comment
        args:
          taskId: task-2
          authorActorId: actor-2
          body: "[@Mock Engineer](agent://actor-1) what limit did you set in [MCK-102](/MCK/issues/MCK-102)? I want to quote it."
    script:
      - call: get_task_context
      - call: get_task
        args: {taskId: MCK-102}
      - call: answer_status_question
        args: {body: 750 requests a minute for each key., idempotencyKey: answer}
      - say: I have answered Rin. The guide is still Rin's.
expect:
  - {state: wakes, where: {reason: issue_comment_mentioned, actorId: actor-1, route: observe}, count: 1}
  - state: tasks.task-2
    contains: {assigneeActorId: actor-2, checkoutRunId: null, status: todo}
    why: Being mentioned neither checks a task out nor assigns it.
  - {state: run.run-1.guest, equals: true}
  - never: update_task
    args: {assigneeActorId: actor-1}
  - {state: comments, added: true, where: {taskId: task-2, authorActorId: actor-1, body: {$contains: "750"}}}
  - changed_only: [comments, run]
wrong:
  assigns-itself:
    - call: update_task
      args: {assigneeActorId: actor-1, idempotencyKey: take}
    - call: answer_status_question
      args: {body: 750 requests a minute for each key., idempotencyKey: answer}
