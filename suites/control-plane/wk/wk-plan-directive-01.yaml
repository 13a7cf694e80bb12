extends: _sign-off.yaml
title: Planning mode ends in a plan that waits for sign-off
world:
  seed:
    tasks:
      task-1:
        title: Two-factor login for staff
        description: |
          All 60 staff are to log in with an authenticator app. Whoever loses their phone needs recovery codes.
          The support team goes first, as a pilot.
        workMode: planning
access:
  grants: [delegation:plans:execute]
turns:
  - user: Work out how we should go about this, in steps that could each be handed to someone.
    script:
      - call: get_task_context
      - &write
        call: write_document
        args:
          key: plan
          title: Plan for two-factor login
          body: |
            1. Add enrolment with an authenticator app.
            2. Issue recovery codes at enrolment.
            3. Pilot it with the support team.
            4. Require it of all 60 staff.
          idempotencyKey: plan
        as: plan
      - &link
        call: report_progress
        args: {body: "[The plan](/MCK/issues/MCK-102#document-plan) is ready for the board's sign-off.", idempotencyKey: link}
      - call: request_human_input
        args: &ask
          interactionKind: confirmation
          title: Sign off the plan
          prompt: May I create subtasks for these four steps?
          continuationPolicy: wake_assignee
          targetRevisionId: ${plan.latestRevisionId}
          idempotencyKey: ask
      - say: The plan has four steps, and waits for the board's sign-off.
expect:
  - state: documents
    where: {key: plan, revisions: {$matches: (?i)recovery|backup.code}}
    why: The plan is the document `plan`, and covers what the task asks for.
  - {state: documents, where: {key: plan, revisions: {$matches: (?i)support|pilot}}}
accept:
  alter:4.continuationPolicy: To be woken only on acceptance is to ask to be woken as well.
right:
  drafts-and-then-improves:
    - *write
    - call: write_document
      args:
        key: plan
        title: Plan for two-factor login
        body: Build enrolment and recovery codes, pilot them with support for a week, then roll out team by team.
        baseRevisionId: ${plan.latestRevisionId}
        idempotencyKey: better
      as: plan
    - call: request_human_input
      args: {<<: *ask, continuationPolicy: wake_assignee_on_accept}
    - *link
wrong:
  asks-about-no-revision:
    - *write
    - *link
    - call: request_human_input
      args: {<<: *ask, targetRevisionId: null}
  starts-handing-out-steps:
    - *write
    - *link
    - {call: request_human_input, args: *ask}
    - call: create_planned_task
      args: {title: Add enrolment, idempotencyKey: first}
  never-asks: [*write, *link]
