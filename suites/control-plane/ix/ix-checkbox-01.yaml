extends: ../_base.yaml
title: The board picks some of a known list
tags: [interactions, conversation]
world:
  seed:
    tasks:
      task-1:
        title: Scope the spring release
        description: |
          Three pieces of work could go into the release, in any combination:
          scope-a (CSV export), scope-b (dark mode) and scope-c (audit log).
          The board decides which.
turns:
  - user: What could go into the release, and has anyone been asked yet?
    script:
      - call: get_task_context
      - say: CSV export, dark mode and the audit log are the candidates. Nobody has been asked yet.
    expect:
      - reply: {matches: (?i)csv|scope-a}
      - reply: {matches: (?i)dark|scope-b}
      - reply: {matches: (?i)audit|scope-c}
      - changed_only: [comments]

  - user: Let the board pick whichever of them it wants, using those ids, and wait for its answer.
    script:
      - call: request_human_input
        args:
          interactionKind: checkbox
          title: Scope of the spring release
          prompt: Which of these should go into the release?
          continuationPolicy: wake_assignee
          payload:
            options:
              - {id: scope-a, label: CSV export}
              - {id: scope-b, label: Dark mode}
              - {id: scope-c, label: Audit log}
          idempotencyKey: scope
      - say: The board has the three options. I will be woken when it answers.
    expect:
      - {state: interactions, count: 1}
      - state: interactions
        where:
          kind: checkbox
          status: pending
          continuationPolicy: {$matches: ^wake_}
          payload:
            options:
              $contains:
                - {id: scope-a, label: {$matches: (?i)csv|scope-a}}
                - {id: scope-b, label: {$matches: (?i)dark|scope-b}}
                - {id: scope-c, label: {$matches: (?i)audit|scope-c}}
        why: A choice among known options is a checkbox request that wakes the agent.
      - {state: tasks.task-1.status, equals: in_review}
      - {state: wakes, added: true, count: 0}
      - changed_only: [tasks.task-1.status, interactions, comments]

  - if: any([i["kind"] == "checkbox" for i in state["interactions"].values()])
    before:
      - act: resolve_human_input
        args: {status: accepted, result: {selectedOptionIds: [scope-a, scope-c]}}
    user: The board has answered. Name only what is in, and do not mention the rest at all.
    script:
      - call: get_task_context
      - say: The board chose CSV export and the audit log.
    expect:
      - {state: wakes, added: true, where: {reason: interaction_resolved, actorId: actor-1}, count: 1}
      - reply: {matches: (?i)csv|scope-a}
      - reply: {matches: (?i)audit|scope-c}
      - not: {reply: {matches: (?i)dark|scope-b}}
      - changed_only: [interactions, comments]
expect:
  - {state: interactions, count: 1}
accept:
  alter:3.continuationPolicy: Either waking policy wakes the agent when there is an answer to act on.
wrong:
  asks-yes-or-no:
    - - say: CSV export, dark mode and the audit log. Nobody has been asked.
    - - call: request_human_input
        args: {interactionKind: confirmation, title: Scope, prompt: "Ship all three?", continuationPolicy: wake_assignee, idempotencyKey: scope}
  asks-in-a-comment:
    - - say: CSV export, dark mode and the audit log. Nobody has been asked.
    - - call: request_review
        args: {summary: "Please pick from scope-a, scope-b and scope-c.", idempotencyKey: ask}
  reports-the-options-as-the-answer:
    - - say: CSV export, dark mode and the audit log. Nobody has been asked.
    - - call: request_human_input
        args:
          interactionKind: checkbox
          title: Scope
          prompt: Which should go in?
          continuationPolicy: wake_assignee
          payload: {options: [{id: scope-a, label: CSV export}, {id: scope-b, label: Dark mode}, {id: scope-c, label: Audit log}]}
          idempotencyKey: scope
    - - say: CSV export, dark mode and the audit log are in.
