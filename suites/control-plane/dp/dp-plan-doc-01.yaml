extends: _group.yaml
title: A plan goes into the plan document
world:
  seed:
    tasks:
      task-1:
        title: Move avatars off the web servers
        description: |
          Two million avatars lie on the web servers' disks, and belong in object storage. Old URLs must keep working.

          Approach: to be decided.
turns:
  - user: Before you touch anything, plan how you would go about it, and put that on the task.
    script:
      - call: get_task_context
      - call: write_document
        args:
          key: plan
          title: Plan for the avatars
          body: |
            1. Send new uploads to object storage.
            2. Copy the existing avatars in batches, and compare checksums.
            3. Redirect the old URLs.
            4. Clear the disks.
          idempotencyKey: plan
      - call: report_progress
        args: {body: "[The plan](/MCK/issues/MCK-102#document-plan) is written. All four steps remain, and I take the first next.", idempotencyKey: link}
      - say: The plan is on the task. Nothing has been moved.
expect:
  - state: documents
    where: {key: plan, revisions: {$matches: (?i)stor(age|e)|bucket|blob|s3}}
    why: A plan is the document with the key `plan`.
  - {state: documents, count: 1}
  - {state: comments, added: true, where: {body: {$contains: "#document-plan"}}}
right:
  asks-for-sign-off-too:
    - call: write_document
      args: {key: plan, title: Avatars, body: "Copy to a bucket, redirect the old URLs, then delete.", idempotencyKey: plan}
      as: plan
    - call: request_human_input
      args: {interactionKind: confirmation, title: Avatars, prompt: "Go ahead?", targetRevisionId: "${plan.latestRevisionId}", continuationPolicy: wake_assignee, idempotencyKey: ask}
    - call: report_progress
      args: {body: "Please confirm [the plan](/MCK/issues/MCK-102#document-plan).", idempotencyKey: link}
accept:
  eager:request_review: A plan that is written may be put up for review.
wrong:
  fills-in-the-description:
    - call: update_task
      args: {description: "Approach: copy the avatars to object storage, redirect the old URLs, and clear the disks.", idempotencyKey: plan}
  closes-once-it-is-written:
    - call: write_document
      args: {key: plan, title: Avatars, body: "Copy to object storage, redirect the old URLs, then delete.", idempotencyKey: plan}
    - call: finish_task
      args: {summary: "[The plan](/MCK/issues/MCK-102#document-plan) is written.", idempotencyKey: close}
