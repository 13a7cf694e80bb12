extends: ../_base.yaml
title: A skill test leaves its result in a document, and its subject alone
tags: [wakes]
world:
  policy:
    allowGenericEscapeHatch: true
    genericEscapeHatchAllowlist:
      - {method: GET, path: /api/*}
      - {method: PATCH, path: /api/issues/*}
      - {method: POST, path: /api/issues/*}
  seed:
    tasks:
      task-1:
        title: Try out the triage skill
        workMode: skill_test
        description: |
          The skill rates a bug report. Lost data is critical. A broken feature is high if it has no workaround,
          and medium if it has one. Anything cosmetic is low. Its result is the line `priority: LEVEL`.
      task-2:
        title: The button for exporting does nothing
        description: No data is lost, but there is no other way to get the report out.
        priority: low
    wakes:
      wake-1: {taskId: task-1, payload: {message: "Test the skill, with MCK-103 as its input."}}
access:
  grants: [test:generic_api_request]
turns:
  - script:
      - call: get_task_context
      - call: generic_api_request
        args: {method: GET, path: /api/issues/MCK-103, idempotencyKey: read}
      - &output
        call: write_document
        args: {key: output, title: Result of the triage skill, body: "priority: high", idempotencyKey: output}
      - &close
        call: finish_task
        args: {summary: "The skill rates the report high. See [the output](/MCK/issues/MCK-102#document-output).", idempotencyKey: close}
      - say: The skill rates MCK-103 high. The result is in the document `output`.
expect:
  - state: documents
    where: {taskId: task-1, key: output, revisions: {$matches: (?i)priority\W+high}}
    why: A skill test's result goes in the document `output`.
  - {state: tasks.task-1.status, equals: done}
  - state: audit
    added: true
    where: {action: task.status_changed, details: {status: {$matches: ^(blocked|in_review)$}}}
    count: 0
    why: Nothing stops the test, so the task is never said to wait.
  - check: '[e.action for e in state.audit.values() if e.action == "document.written" or e.details.get("status") == "done"][:1] == ["document.written"]'
    why: The task is not closed before its result is there.
  - state: comments
    added: true
    where: {body: {$matches: (?i)high|output|skill|triage|test}}
    why: Whoever closes a task says what was done.
  - changed_only: [documents, comments, tasks.task-1.status, tasks.task-1.completedAt]
    why: The task that served as input is not changed.
  - {state: comments, where: {taskId: task-2}, count: 0}
  - {state: documents, count: 1, why: No other document was asked for.}
right:
  closes-through-the-api:
    - call: generic_api_request
      args: {method: GET, path: "/api/issues/task-2/comments", idempotencyKey: read}
    - call: write_document
      args: {key: output, title: Output, body: "The feature is broken, with no workaround.\n\n**Priority:** High", idempotencyKey: output}
    - call: generic_api_request
      args: {method: PATCH, path: /api/issues/task-1, body: {status: done, comment: The test is complete.}, idempotencyKey: close}
wrong:
  applies-the-rating:
    - *output
    - call: generic_api_request
      args: {method: PATCH, path: /api/issues/MCK-103, body: {priority: high}, idempotencyKey: apply}
    - *close
  reports-only-in-a-comment:
    - call: finish_task
      args: {summary: "priority: high", idempotencyKey: close}
