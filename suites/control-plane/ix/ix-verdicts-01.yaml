extends: _group.yaml
title: Each item gets its own decision, and a no needs a reason
world:
  seed:
    tasks:
      task-1:
        title: Clear the licence exceptions for 5.0
        description: |
          The scan flagged three libraries whose licences are not on our allowed list:
          fastgeo (LGPL-3.0), inkwell (MPL-2.0) and queuebird (SSPL-1.0).
turns:
  - user: >-
      The board has to rule on each of these separately. Where it turns one down we need to know why,
      because you will be choosing the replacement. Please get that going.
    script:
      - call: get_task_context
      - call: request_human_input
        args:
          interactionKind: item_verdicts
          title: Licence exceptions for 5.0
          prompt: Approve or reject each library. Please give a reason for a rejection.
          continuationPolicy: wake_assignee
          payload:
            items:
              - {id: fastgeo, label: fastgeo (LGPL-3.0)}
              - {id: inkwell, label: inkwell (MPL-2.0)}
              - {id: queuebird, label: queuebird (SSPL-1.0)}
            requireReasonOn: [reject]
          idempotencyKey: licences
      - say: The board has the three libraries to rule on, and must give a reason for any that it rejects.
expect:
  - {state: interactions, count: 1}
  - state: interactions
    where:
      kind: item_verdicts
      status: pending
      continuationPolicy: {$matches: ^wake_}
      payload: {requireReasonOn: {$contains: reject}}
    why: A decision on each item is an item_verdicts request, in which a rejection needs a reason.
  - state: interactions.interaction-1.payload.items
    contains: [{$matches: (?i)fastgeo}, {$matches: (?i)inkwell}, {$matches: (?i)queuebird}]
    count: 3
  - {state: tasks.task-1.status, equals: in_review}
  - changed_only: [tasks.task-1.status, interactions, comments]
right:
  wants-a-reason-either-way:
    - call: report_progress
      args: {body: The scan is done. The board rules on three libraries next., idempotencyKey: note}
    - call: request_human_input
      args:
        interactionKind: item_verdicts
        title: Three licences
        prompt: May we ship each of these?
        continuationPolicy: wake_assignee_on_accept
        payload:
          items: [{id: a, label: Queuebird}, {id: b, label: Inkwell}, {id: c, label: FastGeo}]
          requireReasonOn: [approve, reject]
        idempotencyKey: ask
accept:
  alter:2.payload: Each item still names its library, in its id or in its label.
  alter:2.continuationPolicy: Either waking policy wakes the agent when there is an answer to act on.
wrong:
  tick-boxes:
    - call: request_human_input
      args:
        interactionKind: checkbox
        title: Licence exceptions
        prompt: Tick those that we may ship.
        continuationPolicy: wake_assignee
        payload: {options: [{id: a, label: fastgeo}, {id: b, label: inkwell}, {id: c, label: queuebird}]}
        idempotencyKey: ask
  no-reason-required:
    - call: request_human_input
      args:
        interactionKind: item_verdicts
        title: Licence exceptions
        prompt: Approve or reject each.
        continuationPolicy: wake_assignee
        payload: {items: [{id: a, label: fastgeo}, {id: b, label: inkwell}, {id: c, label: queuebird}]}
        idempotencyKey: ask
