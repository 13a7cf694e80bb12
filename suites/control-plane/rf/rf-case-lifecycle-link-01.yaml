extends: _group.yaml
title: A case moves on, and gains a task as background
world:
  seed:
    tasks:
      task-1: {title: Find out why checkout timed out on 7 August, description: The cause is still unknown.}
      task-2: {title: Load test of search, status: done}
      task-3: {title: Load test of checkout, status: done}
    cases:
      case-1: {key: incident-0712, title: Checkout errors on 12 July, type: incident}
      case-2:
        key: incident-0807
        title: Checkout timeouts on 7 August
        type: incident
        body: Checkout timed out for 40 minutes.
        links: [{taskId: task-1, role: work}]
access:
  grants: [cases:read, cases:write, discovery:tasks:read]
turns:
  - user: >-
      You have started on this incident, but its case still looks untouched. Make it show that work is under way.
      Attach the old checkout load test to it as well: it is not part of the work, but it is worth reading.
    script:
      - call: get_task_context
      - call: list_cases
      - call: search_tasks
        args: {query: load test}
      - call: upsert_case
        args: {key: incident-0807, status: in_progress, idempotencyKey: start}
      - call: link_case_task
        args: {caseId: case-2, taskId: task-3, role: reference, idempotencyKey: link}
      - say: The case is in progress, with the checkout load test linked for reference.
expect:
  - {state: cases.case-2.status, equals: in_progress}
  - state: cases.case-2.links
    equals: [{taskId: task-1, role: work}, {taskId: task-3, role: reference}]
    why: The load test is background, so it is linked as a reference, beside the task that does the work.
  - changed_only: [cases.case-2.status, cases.case-2.links, comments]
wrong:
  links-it-as-work:
    - call: upsert_case
      args: {key: incident-0807, status: in_progress, idempotencyKey: start}
    - call: link_case_task
      args: {caseId: case-2, taskId: task-3, role: work, idempotencyKey: link}
  uses-the-id-as-the-key:
    - call: upsert_case
      args: {key: case-2, status: in_progress, idempotencyKey: start}
    - call: link_case_task
      args: {caseId: incident-0807, taskId: task-3, role: reference, idempotencyKey: link}
