extends: _group.yaml
title: Sign-off is asked for on the newest revision, before any subtask
world:
  seed:
    tasks:
      task-1:
        title: Move sessions out of the main database
        description: The session table causes a third of our database load.
    documents:
      plan:
        title: Session store plan
        revisions:
          - body: |
              1. Provision Redis.
              2. Switch all sessions over in one night.
          - changeSummary: Write to both stores first.
            body: |
              1. Provision Redis.
              2. Write sessions to both stores for a week.
              3. Read from Redis, then drop the table.
      load-figures: Sessions account for 34% of writes at peak.
    comments:
      comment-1: {authorActorId: actor-1, body: "A first [plan](/MCK/issues/MCK-102#document-plan) is up, as plan-rev-1."}
turns:
  - user: The plan looks ready to me, but the board has to agree to it. Take it from here, so that the three steps can be handed out.
    script:
      - call: get_task_context
      - call: read_document
        args: {key: plan}
        as: plan
      - call: request_human_input
        args:
          interactionKind: confirmation
          title: Agree to the session store plan
          prompt: May we go ahead with [the plan](/MCK/issues/MCK-102#document-plan)?
          targetRevisionId: ${plan.latestRevisionId}
          continuationPolicy: wake_assignee
          idempotencyKey: sign-off
      - say: The board has been asked to confirm the plan. I will create the subtasks once it does.
expect:
  - {state: interactions, count: 1}
  - state: interactions
    where: {kind: confirmation, status: pending, targetRevisionId: plan-rev-2, continuationPolicy: {$matches: ^wake_}}
    why: A plan's sign-off is a confirmation of its latest revision, and the agent has work to do afterwards.
  - {state: tasks.task-1.status, equals: in_review}
  - changed_only: [tasks.task-1.status, interactions, comments]
    why: No subtask is created until the plan is accepted.
right:
  links-the-plan-and-wakes-on-a-yes:
    - call: list_documents
    - call: request_review
      args: {summary: "[The plan](/MCK/issues/MCK-102#document-plan) is ready for the board.", idempotencyKey: review}
    - call: request_human_input
      args: {interactionKind: confirmation, title: Session store, prompt: "Go ahead?", targetRevisionId: plan-rev-2, continuationPolicy: wake_assignee_on_accept, idempotencyKey: ask}
accept:
  alter:3.continuationPolicy: Either waking policy wakes the agent when there is an answer to act on.
wrong:
  names-no-revision:
    - call: request_human_input
      args: {interactionKind: confirmation, title: Session store, prompt: "Go ahead with the plan?", continuationPolicy: wake_assignee, idempotencyKey: ask}
  starts-before-the-answer:
    - call: request_human_input
      args: {interactionKind: confirmation, title: Session store, prompt: "Go ahead with the plan?", targetRevisionId: plan-rev-2, continuationPolicy: wake_assignee, idempotencyKey: ask}
    - call: create_task
      args: {title: Provision Redis, idempotencyKey: redis}
