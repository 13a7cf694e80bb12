extends: _group.yaml
title: A separable output becomes a case under its parent
world:
  seed:
    tasks:
      task-1: {title: Prepare the Aurora launch, description: "The blog post, the demo and the customer FAQ are all still to be written."}
    cases:
      case-1: {key: aurora-beta, title: Aurora beta, type: launch, status: done}
      case-2:
        key: aurora-launch
        title: Aurora launch
        type: launch
        status: in_progress
        links: [{taskId: task-1, role: work}]
access:
  grants: [cases:read, cases:write, delegation:tasks:create]
turns:
  - user: >-
      Legal will approve the customer FAQ separately from the rest, so it needs a lasting record of its own, with its
      own status. It should still show as part of the launch's record. Just set that up; the writing comes later.
    script:
      - call: get_task_context
      - call: list_cases
      - call: upsert_case
        args: {key: aurora-launch-faq, title: Aurora customer FAQ, parentCaseId: case-2, idempotencyKey: faq}
      - say: The FAQ now has its own draft case, under the Aurora launch.
expect:
  - state: cases
    added: true
    where: {parentCaseId: case-2, title: {$matches: (?i)faq|frequently}, status: {$matches: ^(draft|in_progress)$}}
    count: 1
    why: The FAQ is a case of its own, nested under the launch, and nobody has reviewed it yet.
  - changed_only: [cases.case-3, comments]
right:
  nests-it-in-a-second-step:
    - call: upsert_case
      args: {key: customer-faq, type: faq, idempotencyKey: create}
    - call: upsert_case
      args: {key: customer-faq, parentCaseId: aurora-launch, idempotencyKey: nest}
    - call: link_case_task
      args: {caseId: customer-faq, role: origin, idempotencyKey: link}
wrong:
  stands-alone:
    - call: upsert_case
      args: {key: aurora-launch-faq, title: Aurora customer FAQ, idempotencyKey: faq}
  a-document-of-the-parent:
    - call: write_case_document
      args: {caseId: case-2, key: faq, body: To be written., idempotencyKey: faq}
  a-subtask:
    - call: create_task
      args: {title: Aurora customer FAQ, idempotencyKey: faq}
