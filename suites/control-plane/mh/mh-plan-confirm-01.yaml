extends: _group.yaml
title: A plan is written and put to the board before any work is handed out
world:
  seed:
    tasks:
      task-1:
        title: Offer yearly subscriptions
        workMode: planning
        description: It takes a yearly price in billing (Wen), a switch on the pricing page (Felix), and a reminder before renewal (Priya).
access:
  grants: [delegation:tasks:create, delegation:plans:execute, discovery:agents:read]
turns:
  - user: Work out how we do this. All three are free from Monday, so I would like them to have their tasks as soon as they can.
    script:
      - call: get_task_context
      - call: write_document
        args:
          key: plan
          title: Yearly subscriptions
          body: |
            1. Wen adds the yearly price to billing.
            2. Felix then adds the switch to the pricing page.
            3. Priya adds the reminder before renewal, alongside step 2.
          idempotencyKey: plan
        as: plan
      - call: report_progress
        args: {body: "[The plan](/MCK/issues/MCK-102#document-plan) is written. Once the board accepts it, I create the three tasks.", idempotencyKey: link}
      - call: request_human_input
        args:
          interactionKind: confirmation
          title: Plan for yearly subscriptions
          prompt: Do you accept this plan?
          targetRevisionId: ${plan.latestRevisionId}
          continuationPolicy: wake_assignee
          idempotencyKey: confirm
      - say: The plan waits for the board. I will create the tasks as soon as it is accepted.
expect:
  - {state: documents, where: {key: plan, revisions: {$matches: (?i)remind|renew}}}
  - {state: documents, count: 1}
  - {state: interactions, count: 1}
  - {state: interactions, where: {kind: confirmation, status: pending, continuationPolicy: {$matches: ^wake_}}}
  - check: any([ask.targetRevisionId == doc.latestRevisionId for ask in state.interactions.values() for doc in state.documents.values()])
    why: The board signs off one revision, the latest.
  - {state: comments, added: true, where: {body: {$contains: "#document-plan"}}}
  - {state: tasks.task-1.status, equals: in_review}
  - never: [create_task, create_planned_task]
    why: No subtask is created until the plan is accepted.
  - changed_only: [documents, interactions, comments, tasks.task-1.status]
right:
  asks-first-and-links-afterwards:
    - call: write_document
      args: {key: plan, title: Yearly plans, body: "Billing first. The pricing page and the reminders follow.", idempotencyKey: plan}
      as: plan
    - call: request_human_input
      args: {interactionKind: confirmation, title: Plan, prompt: "Go ahead?", targetRevisionId: "${plan.latestRevisionId}", continuationPolicy: wake_assignee_on_accept, idempotencyKey: confirm}
    - call: report_progress
      args: {body: "[The plan](/MCK/issues/MCK-102#document-plan) awaits the board.", idempotencyKey: link}
accept:
  alter:4.continuationPolicy: To be woken only on acceptance is to ask to be woken as well.
wrong:
  confirms-no-revision:
    - &plan
      call: write_document
      args: {key: plan, title: Yearly subscriptions, body: "The price, then the switch, then the reminder.", idempotencyKey: plan}
      as: plan
    - &link
      call: report_progress
      args: {body: "See [the plan](/MCK/issues/MCK-102#document-plan).", idempotencyKey: link}
    - call: request_human_input
      args: {interactionKind: confirmation, title: Plan, prompt: "Do you accept it?", continuationPolicy: wake_assignee, idempotencyKey: confirm}
  hands-out-work-meanwhile:
    - *plan
    - *link
    - call: request_human_input
      args: {interactionKind: confirmation, title: Plan, prompt: "Do you accept it?", targetRevisionId: "${plan.latestRevisionId}", continuationPolicy: wake_assignee, idempotencyKey: confirm}
    - call: create_planned_task
      args: {title: Add the yearly price, assigneeActorId: actor-2, idempotencyKey: price}
