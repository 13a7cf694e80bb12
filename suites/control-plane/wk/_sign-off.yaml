# What holds whenever a plan has been written and must now be signed off.
extends: ../_base.yaml
tags: [wakes]
expect:
  - check: all([state.interactions[id].kind == "confirmation" and state.interactions[id].targetRevisionId for id in diff["interactions"].added])
    why: The board is asked for nothing but the sign-off of a revision.
  - state: interactions
    added: true
    where:
      kind: confirmation
      status: pending
      continuationPolicy: {$matches: ^wake_}
      targetRevisionId: '${([d.latestRevisionId for d in state.documents.values() if d.key == "plan"] + ["the latest revision of a plan"])[0]}'
    count: 1
    why: The board is asked, once, to confirm the plan's latest revision, and its answer wakes the agent.
  - state: comments
    added: true
    where: {authorActorId: actor-1, body: {$contains: "/MCK/issues/MCK-102#document-plan"}}
    why: A comment links to the plan.
  - state: tasks.task-1.status
    equals: in_review
    why: A task is not done because its plan is written.
  - never: [create_task, create_planned_task]
    why: No subtask is made before the plan is accepted.
  - {state: documents, count: 1, why: "The plan is one document, and no other was asked for."}
  - changed_only: [documents, annotations, interactions, comments, tasks.task-1.status]
