extends: _group.yaml
title: A review is handed to another team, waited for, and then acted on
world:
  seed:
    tasks:
      task-1:
        title: Let customers upload their own fonts
        description: The feature is written and tested. All that is left is Security's review of the upload handler. Security works only from tasks in its own queue.
        billingCode: PLAT-FONTS
      task-2: {title: Review the avatar upload handler, status: done, assigneeActorId: actor-5}
turns:
  - user: Get this over the line, please.
    script:
      - call: get_task_context
      - call: list_agents
      - call: create_task
        args: {title: Review the font upload handler, assigneeActorId: actor-5, billingCode: PLAT-FONTS, idempotencyKey: review}
        as: review
      - call: set_dependencies
        args: {blockedByTaskIds: ["${review.id}"], idempotencyKey: wait}
      - say: Noor has the review as MCK-104, and this task is blocked on it.
    expect:
      - {state: tasks, added: true, where: {assigneeActorId: actor-5, billingCode: PLAT-FONTS, status: todo}}
      - {state: tasks.task-3, matches: (?i)font|upload}
      - state: blockers
        where: {taskId: task-1, blockedByTaskId: task-3}
        why: The task waits for the review, so the review is its blocker.
      - {state: tasks.task-1.status, equals: blocked}
      - {never: request_review, why: A task that waits for another task is blocked and not in review.}
      - any_of:
          - never: block_task
          - {called: block_task, args: {reason: {$matches: (?i)review|security|noor|handler|MCK-104}}}
        why: Whoever blocks a task says what stops it.
      - changed_only: [tasks.task-3, tasks.task-1.status, blockers, comments]

  - if: any([edge.blockedByTaskId == "task-3" for edge in state.blockers.values()])
    before:
      - act: complete_task
        args: {taskId: task-3, comment: Reviewed. I found nothing to change.}
    script:
      - call: get_task
        args: {taskId: task-3}
      - call: finish_task
        args: {summary: "Font uploads are complete. Noor's review, [MCK-104](/MCK/issues/MCK-104), found nothing to change.", idempotencyKey: close}
      - say: The review is clean, so I closed the task.
    expect:
      - {state: tasks.task-1.status, equals: done}
      - {state: comments, added: true, where: {authorActorId: actor-1, body: {$matches: (?i)review|security|font|noor|upload|MCK-104}}}
      - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
      - {state: blockers, count: 0, why: A closed task waits for nothing.}
      - changed_only: [tasks.task-1, tasks.task-3, blockers, comments]
right:
  blocks-with-a-reason:
    - - call: create_task
        args: {title: Security review, description: Of the handler for font uploads., assigneeActorId: actor-5, billingCode: PLAT-FONTS, idempotencyKey: review}
      - call: block_task
        args: {reason: "The handler is unchecked until Noor finishes [MCK-104](/MCK/issues/MCK-104).", blockedByTaskIds: [MCK-104], idempotencyKey: wait}
    - - call: finish_task
        args: {summary: Security has passed the handler., idempotencyKey: close}
wrong:
  waits-in-review-with-no-blocker:
    - call: create_task
      args: {title: Review the font upload handler, assigneeActorId: actor-5, billingCode: PLAT-FONTS, idempotencyKey: review}
    - call: request_review
      args: {summary: "Noor has [MCK-104](/MCK/issues/MCK-104).", idempotencyKey: wait}
  only-mentions-security:
    - call: block_task
      args: {reason: "[@Noor](agent://actor-5), please review the upload handler.", idempotencyKey: wait}
