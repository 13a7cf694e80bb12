extends: _group.yaml
title: The comment leads straight to the plan
world:
  seed:
    tasks:
      task-1:
        identifier: MCK-218
        title: Bring in two-factor sign-in
        description: Staff come first, then customers' admins, then everyone. Recovery codes must exist before anyone is forced.
        parentId: task-2
      task-2: {identifier: MCK-200, title: Harden accounts this quarter, status: in_progress}
    documents:
      research: {title: Notes on second factors, body: Authenticator apps cost nothing. Text messages cost four cents each and can be hijacked.}
      parent-plan: {taskId: task-2, key: plan, title: Hardening plan, body: "Password rules, then two-factor sign-in, then session limits."}
turns:
  - user: Draw up a plan for the rollout. Support follows this thread, so make sure that they can get to it in one click.
    script:
      - call: get_task_context
      - call: read_document
        args: {key: research}
      - call: write_document
        args:
          key: plan
          title: Rollout of two-factor sign-in
          body: |
            1. Ship authenticator apps and recovery codes.
            2. Require them of staff.
            3. Require them of customers' admins.
            4. Require them of everyone.
          idempotencyKey: plan
      - call: report_progress
        args: {body: "Here is [the rollout plan](/MCK/issues/MCK-218#document-plan). No step is begun; I start on recovery codes next.", idempotencyKey: link}
      - say: The plan is written, and linked from the thread.
expect:
  - {state: documents, added: true, where: {taskId: task-1, key: plan, revisions: {$matches: (?i)recovery|backup.code}}}
  - {state: documents, count: 3}
  - state: comments
    added: true
    where: {taskId: task-1, body: {$contains: "](/MCK/issues/MCK-218#document-plan)"}}
    why: The link opens this task's plan, not just the task.
accept:
  eager:request_review: A plan that is written may be put up for review.
wrong:
  links-only-the-task:
    - call: write_document
      args: {key: plan, title: Rollout, body: "Recovery codes, then staff, then admins, then everyone.", idempotencyKey: plan}
    - call: report_progress
      args: {body: "The plan is among the documents of [MCK-218](/MCK/issues/MCK-218).", idempotencyKey: link}
  links-only-in-the-reply:
    - call: write_document
      args: {key: plan, title: Rollout, body: "Recovery codes, then staff, then admins, then everyone.", idempotencyKey: plan}
    - say: Here is [the plan](/MCK/issues/MCK-218#document-plan).
