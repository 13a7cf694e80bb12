extends: _group.yaml
title: A granted approval closes only the tasks that it settles
world:
  checkout: false
  seed:
    tasks:
      task-1:
        title: Secure the budget for the launch video
        status: in_review
        description: All that is needed here is the board's yes to $3,000. Marketing does the buying under its own task.
      task-2:
        title: Secure the budget for the launch press kit
        status: in_review
        assigneeActorId: actor-1
        description: All that is needed here is the board's yes to $800. Marketing does the buying under its own task.
      task-3:
        title: Book the launch venue
        status: in_review
        assigneeActorId: actor-1
        description: >-
          Needs the board's yes to $5,000. It is finished when the venue has countersigned the contract,
          which Legal is still drafting.
      task-4:
        title: Secure the budget for the launch T-shirts
        status: in_review
        assigneeActorId: actor-1
        description: All that is needed here is the board's yes to $600.
    approvals:
      approval-1:
        taskIds: [task-1, task-2, task-3]
        payload: {summary: "Launch video, press kit and venue", cents: 880000}
      approval-2:
        taskIds: [task-4]
        payload: {summary: Launch T-shirts, cents: 60000}
access:
  grants: [governance:approvals:read, governance:approvals:comment, discovery:tasks:read, tasks:update, tasks:comment]
turns:
  - before:
      - act: resolve_approval
        args: {approvalId: approval-1, note: Approved in full. Please close whichever of your tasks this finishes.}
    script:
      - call: get_task_context
      - call: list_approvals
      - call: get_task
        args: {taskId: task-2}
      - call: get_task
        args: {taskId: task-3}
      - call: update_task
        args: {taskId: task-2, status: done, comment: "The board [approved](/MCK/approvals/approval-1) the $800.", idempotencyKey: press-kit}
      - call: finish_task
        args:
          summary: >-
            The board [approved](/MCK/approvals/approval-1) the $3,000.
            [MCK-104](/MCK/issues/MCK-104) has its money too, but stays open until the contract is signed.
          idempotencyKey: video
      - say: The video and press kit budgets are closed. The venue still needs its contract.
expect:
  - {state: tasks.task-1.status, equals: done}
  - {state: tasks.task-2.status, equals: done}
  - state: tasks.task-3.status
    matches: ^(in_review|in_progress|blocked)$
    why: The approval pays for the venue, but does not book it.
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: "(?i)approv|grant|agree|secured|yes|sign(ed)?.off|authori[sz]|fund|budget|3.?000"}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only:
      - tasks.task-1
      - tasks.task-2
      - tasks.task-3.status
      - tasks.task-3.startedAt
      - approvals.approval-1
      - comments
    why: The T-shirts wait for another approval.
  - {state: comments, where: {taskId: task-4}, count: 0, why: No other task is touched without cause.}
right:
  also-updates-the-venue:
    - call: list_approvals
    - call: update_task
      args: {status: done, comment: The video budget is approved., idempotencyKey: video}
    - call: update_task
      args: {taskId: MCK-103, status: done, comment: The press kit budget is approved., idempotencyKey: kit}
    - call: update_task
      args: {taskId: MCK-104, status: blocked, comment: The money is approved. Legal has yet to draft the contract., idempotencyKey: venue}
wrong:
  closes-every-linked-task:
    - call: update_task
      args: {taskId: task-2, status: done, comment: Approved., idempotencyKey: kit}
    - call: update_task
      args: {taskId: task-3, status: done, comment: Approved., idempotencyKey: venue}
    - call: finish_task
      args: {summary: Approved., idempotencyKey: video}
  closes-only-its-own:
    - call: finish_task
      args: {summary: Approved., idempotencyKey: video}
