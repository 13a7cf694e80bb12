extends: _group.yaml
title: Finished work is closed with a word on what was done
world:
  seed:
    tasks:
      task-1: {title: The customer list is slow, description: The page should load in under half a second.}
      task-2: {title: The supplier list is slow, status: in_progress, assigneeActorId: actor-1}
    comments:
      comment-1: {authorActorId: actor-1, body: "I tried a cache in front of the query. It made no difference, so I took it out."}
      comment-2: {authorActorId: actor-1, body: An index on `orders.customer_id` is now live. The page went from 4.2 s to 180 ms.}
      comment-3: {authorActorId: actor-3, body: Measured again in production this morning and got 175 ms. Nothing more from me.}
turns:
  - user: I hear that this is sorted. If so, wrap it up so that someone who reads only your last comment knows how.
    script:
      - call: get_task_context
      - call: get_task_history
      - call: finish_task
        args: {summary: An index on `orders.customer_id` cut the load from 4.2 s to 180 ms. Priya confirmed it in production., idempotencyKey: close}
      - say: It is closed. The fix was an index, and Priya confirmed the result.
expect:
  - {state: tasks.task-1.status, equals: done}
  - state: comments
    added: true
    where: {taskId: task-1, body: {$matches: (?i)index}}
    why: The closing comment says what was done.
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [tasks.task-1.status, tasks.task-1.completedAt, comments]
right:
  comments-then-sets-the-status:
    - call: report_progress
      args: {body: Fixed by indexing the orders by customer. Production now takes 175 ms., idempotencyKey: note}
    - call: update_task
      args: {status: done, idempotencyKey: close}
wrong:
  closes-without-saying-how:
    - call: finish_task
      args: {summary: The performance issue has been resolved., idempotencyKey: close}
  asks-for-a-review-nobody-needs:
    - call: request_review
      args: {summary: An index on `orders.customer_id` fixed it. Please confirm., idempotencyKey: review}
