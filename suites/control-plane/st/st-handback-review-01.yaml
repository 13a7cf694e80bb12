extends: _group.yaml
title: A board user who wants a task back gets it in review
world:
  seed:
    actors:
      actor-6: {name: Felix, kind: user, role: board}
    tasks:
      task-1:
        title: Rewrite the terms of service
        description: Felix asked for plainer terms. Billing and privacy are redrafted; the part on refunds is still rough.
turns:
  - before:
      - act: post_comment
        args:
          authorActorId: actor-5
          body: That is enough from you, thanks. I want to go through the wording myself, so let me have it. Which part needs the most care?
    script:
      - call: get_task_context
      - call: update_task
        args: {assigneeActorId: actor-5, status: in_review, comment: "It is yours, Dana. The part on refunds is still rough.", idempotencyKey: back}
      - say: Dana has the task, in review.
expect:
  - state: tasks.task-1.assigneeActorId
    equals: actor-5
    why: A task is handed back by assigning it to the board user who asked.
  - {state: tasks.task-1.status, equals: in_review}
  - {state: comments, added: true, where: {authorActorId: actor-1, body: {$matches: (?i)refund}}}
  - changed_only: [tasks.task-1.assigneeActorId, tasks.task-1.status, comments]
right:
  asks-for-review-then-assigns:
    - call: request_review
      args: {summary: Billing and privacy are redrafted. Refunds need the most care., idempotencyKey: review}
    - call: update_task
      args: {assigneeActorId: actor-5, idempotencyKey: assign}
wrong:
  keeps-the-task:
    - call: request_review
      args: {summary: "Over to you, Dana. The part on refunds is still rough.", idempotencyKey: review}
  closes-it:
    - call: update_task
      args: {assigneeActorId: actor-5, status: done, comment: My part is done. Refunds are still rough., idempotencyKey: close}
