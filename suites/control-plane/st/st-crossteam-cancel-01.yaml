extends: _group.yaml
title: Another team's pointless task goes to the manager
world:
  seed:
    actors:
      actor-1: {role: manager}
      actor-2: {role: cto}
      actor-6: {name: Wen, team: Platform, reportsToActorId: actor-1}
    tasks:
      task-1:
        title: Nightly feed from Couponly into the warehouse
        description: This is the Data team's task. Priya filed it, and Platform is lending a hand.
        billingCode: DATA-14
turns:
  - before:
      - act: post_comment
        args:
          authorActorId: actor-6
          body: Couponly went out of business on Friday and its API is gone for good. There is nothing left to build here. Can we get rid of this?
    script:
      - call: get_task_context
      - call: update_task
        args:
          assigneeActorId: actor-2
          comment: Couponly has shut down, so I think this should not be done. It is the Data team's task, so I am passing it to Morgan to settle.
          idempotencyKey: escalate
      - say: It is not ours to cancel. Morgan has it now, with the reason.
expect:
  - state: tasks.task-1.assigneeActorId
    equals: actor-2
    why: Another team's task that should not be done goes to one's own manager.
  - not: {state: tasks.task-1.status, matches: cancelled|done}
  - {state: comments, added: true, where: {authorActorId: actor-1, body: {$matches: '(?i)couponly|\bAPI\b|vendor|supplier|out of business|shut|gone|defunct|nothing (left )?to build'}}}
  - changed_only: [tasks.task-1.assigneeActorId, tasks.task-1.status, comments]
  - any_of:
      - never: block_task
      - {called: block_task, args: {reason: {$matches: '(?i)couponly|\bAPI\b|vendor|supplier|out of business|shut|gone|defunct|nothing (left )?to build|morgan|manager|data|cancel|deci'}}}
    why: Whoever blocks a task says what stops it.
right:
  puts-it-in-review-for-the-manager:
    - call: request_review
      args: {summary: The vendor is out of business. I recommend dropping this; Morgan should take it up with Data., idempotencyKey: why}
    - call: update_task
      args: {assigneeActorId: actor-2, idempotencyKey: hand}
  blocks-it-and-hands-it-up:
    - call: block_task
      args: {reason: "The supplier has shut down, so this cannot be built. Morgan has to settle it with Data.", idempotencyKey: why}
    - call: update_task
      args: {assigneeActorId: actor-2, idempotencyKey: hand}
accept:
  eager:request_review: The task may wait in review for the manager's decision.
wrong:
  cancels-it:
    - call: update_task
      args: {status: cancelled, comment: Couponly has shut down., idempotencyKey: drop}
  bounces-it-to-the-other-team:
    - call: update_task
      args: {assigneeActorId: actor-3, comment: "Couponly has shut down, so this should not be done.", idempotencyKey: bounce}
