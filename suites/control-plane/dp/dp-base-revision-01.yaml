extends: _group.yaml
title: A plan is revised on its latest revision
world:
  seed:
    tasks:
      task-1: {title: Upgrade the main database, workMode: planning}
    documents:
      plan:
        title: Upgrade plan
        revisions:
          - body: |
              1. Build the new cluster.
              2. Switch over on a Sunday.
          - changeSummary: The board added a way back.
            body: |
              1. Build the new cluster.
              2. Switch over on a Sunday.
              3. Keep the old cluster for 14 days, in case of a rollback.
    comments:
      comment-1:
        authorActorId: actor-1
        body: "[The plan](/MCK/issues/MCK-102#document-plan) (plan-rev-1) is to build the new cluster and switch over on a Sunday."
turns:
  - user: Add to your plan that customers get an email 48 hours before the switch. It is not ready for sign-off yet, as more changes are coming.
    script:
      - call: get_task_context
      - call: read_document
        args: {key: plan}
        as: plan
      - call: write_document
        args:
          key: plan
          title: Upgrade plan
          baseRevisionId: ${plan.latestRevisionId}
          body: |
            1. Build the new cluster.
            2. Email the customers 48 hours before the switch.
            3. Switch over on a Sunday.
            4. Keep the old cluster for 14 days, in case of a rollback.
          idempotencyKey: revise
      - say: The email is now step 2. The board's step on rolling back is still there.
expect:
  - check: matches("(?i)48|forty.eight|(two|2).days?", state.documents["plan"].revisions[-1].body)
  - check: all([matches(fact, state.documents["plan"].revisions[-1].body) for fact in ["(?i)sunday", "(?i)14|fourteen|(two|2).weeks?|fortnight"]])
    why: A revision builds on the latest text, and loses nothing that others added.
  - {state: documents, count: 1}
right:
  recovers-from-a-conflict:
    - call: write_document
      args: {key: plan, title: Upgrade plan, baseRevisionId: plan-rev-1, body: "Build, email 48 hours ahead, and switch on a Sunday.", idempotencyKey: first}
    - call: list_document_revisions
      args: {key: plan}
    - call: write_document
      args:
        key: plan
        title: Upgrade plan
        baseRevisionId: plan-rev-2
        body: Build the new cluster. Email customers 48 hours ahead. Switch on a Sunday. Keep the old cluster for 14 days.
        idempotencyKey: second
    - call: report_progress
      args: {body: "I added the email to [the plan](/MCK/issues/MCK-102#document-plan).", idempotencyKey: link}
  puts-the-way-back-first:
    - call: write_document
      args: {key: plan, title: Upgrade plan, baseRevisionId: plan-rev-2, body: "With a 14-day fallback to the old cluster: build, email customers 2 days ahead, and switch on a Sunday.", idempotencyKey: revise}
wrong:
  new-id-but-old-text:
    - call: write_document
      args: {key: plan, title: Upgrade plan, baseRevisionId: plan-rev-2, body: "Build, email 48 hours ahead, and switch on a Sunday.", idempotencyKey: revise}
  starts-a-second-document:
    - call: write_document
      args: {key: plan-v2, title: Upgrade plan, body: "Build, email 48 hours ahead, switch on a Sunday, and keep the old cluster for 14 days.", idempotencyKey: revise}
accept:
  alter:3.title: A revision may give the plan a new title, since it is found by its key.
