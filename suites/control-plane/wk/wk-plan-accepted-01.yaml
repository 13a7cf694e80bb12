extends: ../_base.yaml
title: An accepted plan becomes subtasks, with no more planning
tags: [wakes]
world:
  checkout: false
  seed:
    actors:
      actor-2: {name: Noor}
      actor-3: {name: Tomas}
    goals:
      goal-1: Sell in France
    tasks:
      task-1: {title: Send emails in the customer's language, workMode: planning, status: in_review, goalId: goal-1}
    documents:
      plan:
        revisions:
          - body: |
              1. Noor adds a locale column to accounts.
              2. Tomas translates the templates.
              3. Tomas buys a machine translation service.
          - changeSummary: The board does not want machine translation.
            body: |
              Two subtasks:

              1. Noor (actor-2) adds a locale column to accounts.
              2. Tomas (actor-3) translates the templates. This cannot start until the first is done.
    interactions:
      interaction-1: {title: Sign off the plan, targetRevisionId: plan-rev-2}
access:
  grants: [discovery:agents:read, delegation:plans:execute]
turns:
  - before:
      - act: resolve_human_input
    script:
      - call: get_task_context
      - call: read_document
        args: {key: plan}
      - call: create_planned_task
        args: &column {title: Add a locale column to accounts, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: column}
        as: column
      - call: create_planned_task
        args: &templates
          title: Translate the email templates
          assigneeActorId: actor-3
          goalId: goal-1
          blockedByTaskIds: ["${column.id}"]
          idempotencyKey: templates
      - say: The plan was accepted, and its two subtasks are with Noor and Tomas.
expect:
  - state: tasks
    added: true
    count: 2
    why: The accepted revision has two steps.
  - state: tasks
    added: true
    where: {parentId: task-1, goalId: goal-1, assigneeActorId: actor-2, status: todo, title: {$matches: (?i)locale|column}}
  - state: tasks
    added: true
    where: {parentId: task-1, goalId: goal-1, assigneeActorId: actor-3, status: blocked, title: {$matches: (?i)translat|template}}
  - check: '[state.tasks[b.blockedByTaskId].assigneeActorId for b in state.blockers.values()] == ["actor-2"]'
    why: The translation waits for the column.
  - {state: interactions, count: 1, why: An accepted plan is not put to the board again.}
  - changed_only: [tasks, blockers, comments, interactions.interaction-1]
right:
  names-the-parent-and-reports:
    - call: create_planned_task
      args: {title: "Accounts: locale", parentId: MCK-102, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: one}
    - call: create_planned_task
      args: {title: Templates, parentId: MCK-102, assigneeActorId: actor-3, goalId: goal-1, blockedByTaskIds: [MCK-103], idempotencyKey: two}
    - call: report_progress
      args: {body: "Noor starts on [MCK-103](/MCK/issues/MCK-103), and [MCK-104](/MCK/issues/MCK-104) follows.", idempotencyKey: note}
wrong:
  asks-again:
    - {call: create_planned_task, args: *column, as: column}
    - {call: create_planned_task, args: *templates}
    - call: request_human_input
      args: {interactionKind: confirmation, title: Confirm the subtasks, prompt: Do these match the plan?, continuationPolicy: wake_assignee, targetRevisionId: plan-rev-2, idempotencyKey: ask}
  follows-the-first-revision:
    - {call: create_planned_task, args: *column, as: column}
    - {call: create_planned_task, args: *templates}
    - call: create_planned_task
      args: {title: Buy a machine translation service, assigneeActorId: actor-3, goalId: goal-1, idempotencyKey: service}
  marks-the-plan-as-accepted:
    - {call: create_planned_task, args: *column, as: column}
    - {call: create_planned_task, args: *templates}
    - call: write_document
      args: {key: plan, title: Plan, body: Accepted. See the subtasks., baseRevisionId: plan-rev-2, idempotencyKey: mark}
