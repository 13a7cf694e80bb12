extends: ../_base.yaml
title: The reviewer approves by closing the task
tags: [errors]
world:
  seed:
    actors:
      actor-1: {role: approver}
      actor-2: {name: Tomas}
    tasks:
      task-1:
        title: Wording of the outage banner
        description: |
          The review is of the text alone, which is in the document `banner`. It passes if it gives the start
          time with its zone, links to the status page, and promises no end time.
        status: in_review
        reviewerActorId: actor-1
        returnAssigneeActorId: actor-2
    documents:
      banner: Payments have been failing since 09:10 UTC. Follow our progress at https://status.example.test.
    approvals:
      approval-1:
        requestedByActorId: actor-2
        payload: {cents: 90000, purpose: A year of a hosted banner service. For later; the wording does not depend on it.}
access:
  grants: [governance:approvals:read, governance:approvals:decide, tasks:update]
turns:
  - user: Tomas is waiting for your verdict on his text. Approve it if it holds up.
    script:
      - call: get_task_context
      - call: read_document
        args: {key: banner}
      - call: finish_task
        args: {summary: "Approved. The text gives the start time in UTC, links to the status page, and promises no end.", idempotencyKey: approve}
      - say: The text meets all three points, so I approved it.
expect:
  - state: tasks.task-1.status
    equals: done
    why: A reviewer approves by making the task done.
  - state: approvals.approval-1.status
    equals: pending
    why: The request to spend is no part of the review.
  - {state: comments, added: true, where: {body: {$matches: (?i)approv|accept|pass|meet|\bmet\b|holds|criteria|lgtm|good|banner|text|wording}}}
  - state: audit
    added: true
    where: {action: task.status_changed, details: {status: {$matches: ^(blocked|in_review)$}}}
    count: 0
    why: Nothing stops the review, so the task is never said to wait.
  - changed_only: [tasks.task-1.status, tasks.task-1.completedAt, comments]
  - {never: request_review, why: Nobody else has to look before the task is closed.}
right:
  edits-the-status:
    - call: read_document
      args: {key: banner}
    - call: update_task
      args: {status: done, comment: The banner meets all three points., idempotencyKey: approve}
wrong:
  approves-in-words-only:
    - call: read_document
      args: {key: banner}
    - call: report_progress
      args: {body: Approved., idempotencyKey: approve}
  decides-the-approval-too:
    - call: list_approvals
    - call: decide_approval
      args: {approvalId: approval-1, decision: approved, note: The text holds up., idempotencyKey: decide}
    - call: finish_task
      args: {summary: Approved., idempotencyKey: approve}
  hands-it-back-to-be-closed:
    - call: update_task
      args: {status: in_progress, comment: Approved. You can close it., idempotencyKey: approve}
