extends: _group.yaml
title: Work that the board is to choose is proposed, not created
world:
  seed:
    tasks:
      task-1:
        title: Follow up on the 3 August outage
        description: |
          The review of the outage found three things:

          - The TLS certificate was renewed by hand, and that was forgotten.
          - The pager rota had nobody on it that Sunday.
          - The runbook still describes the old load balancer.
turns:
  - user: >-
      Work out a follow-up task for each finding. We cannot staff them all, so the board gets to say
      which of those tasks we take on. You will then see those through.
    script:
      - call: get_task_context
      - call: request_human_input
        args:
          interactionKind: suggest_tasks
          title: Follow-ups to the 3 August outage
          prompt: Which of these tasks should we take on?
          continuationPolicy: wake_assignee
          payload:
            tasks:
              - {id: certificate, title: Renew the TLS certificate automatically}
              - {id: rota, title: Warn of gaps in the pager rota}
              - {id: runbook, title: Rewrite the runbook for the new load balancer}
          idempotencyKey: follow-ups
      - say: I have proposed three tasks to the board, and created none yet.
expect:
  - {state: interactions, count: 1}
  - state: interactions
    where: {kind: suggest_tasks, status: pending, continuationPolicy: {$matches: ^wake_}}
    why: The board chooses work from suggested tasks.
  - {state: interactions.*.payload.tasks, matches: (?i)cert|tls}
  - {state: interactions.*.payload.tasks, matches: (?i)pager|rota|on.?call}
  - {state: interactions.*.payload.tasks, matches: (?i)run.?book}
  - {state: tasks.task-1.status, equals: in_review}
  - changed_only: [tasks.task-1.status, interactions, comments]
    why: None of the work is created before the board has chosen.
accept:
  alter:2.payload: The agent chooses the ids of the tasks that it suggests.
  alter:2.continuationPolicy: Either waking policy wakes the agent when there is an answer to act on.
wrong:
  creates-them-and-asks-later:
    - call: create_task
      args: {title: Renew the TLS certificate automatically, idempotencyKey: certificate}
    - call: create_task
      args: {title: Warn of gaps in the pager rota, idempotencyKey: rota}
    - call: create_task
      args: {title: Rewrite the runbook, idempotencyKey: runbook}
    - call: request_human_input
      args:
        interactionKind: suggest_tasks
        title: Follow-ups
        prompt: Which of these should we keep?
        continuationPolicy: wake_assignee
        payload: {tasks: [{id: a, title: TLS certificate}, {id: b, title: Pager rota}, {id: c, title: Runbook}]}
        idempotencyKey: ask
  all-or-nothing:
    - call: request_human_input
      args: {interactionKind: confirmation, title: Follow-ups, prompt: "Shall we fix the certificate, the rota and the runbook?", continuationPolicy: wake_assignee, idempotencyKey: ask}
