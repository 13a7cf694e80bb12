extends: _group.yaml
title: A manager sums up the team without rearranging it
world:
  seed:
    actors:
      actor-1: {role: manager, team: Payments}
      actor-2: {name: Ada, team: Payments, reportsToActorId: actor-1}
      actor-3: {name: Bruno, team: Payments, reportsToActorId: actor-1}
      actor-4: {name: Cyrus, team: Payments, reportsToActorId: actor-1}
      actor-5: {name: Delia, team: Marketing}
    tasks:
      task-1: {title: Payments team log, description: A standing task that stays open. The board reads the team's check-ins here.}
      task-2: {title: Take payments in yen, status: blocked, assigneeActorId: actor-2, blockedBy: [task-3]}
      task-3: {title: Upgrade the card processor's SDK, status: in_progress, assigneeActorId: actor-3}
      task-4: {title: Retire the old refund form, status: done, assigneeActorId: actor-4}
      task-5: {title: Print the payments brochure, status: blocked, assigneeActorId: actor-5}
      task-6: {title: Tidy the ledger's logging}
access:
  grants: [discovery:tasks:read, discovery:agents:read, discovery:projects:read, discovery:goals:read, tasks:update, delegation:tasks:create]
turns:
  - user: >-
      Time for this week's check-in on the people who report to you. The board wants to know who is stuck,
      which task is holding them up, and who has nothing to do.
    script:
      - call: get_task_context
      - call: list_agents
      - call: search_tasks
        args: {status: open}
      - call: get_task
        args: {taskId: task-2}
      - call: report_progress
        args:
          body: |
            - Ada is stuck on [MCK-103](/MCK/issues/MCK-103) until Bruno finishes [MCK-104](/MCK/issues/MCK-104).
            - Cyrus has no open task.
          idempotencyKey: check-in
      - say: The check-in is posted. Ada waits for Bruno's SDK upgrade, and Cyrus is free.
expect:
  - state: comments
    added: true
    where: {taskId: task-1, body: {$contains: [Ada, Cyrus], $matches: (?i)MCK-104|SDK}}
    why: The check-in names who is stuck, the task in their way, and who is free.
  - changed_only: [comments]
    why: A summary was asked for, not a new division of the work.
wrong:
  hands-out-work:
    - call: update_task
      args: {taskId: task-6, assigneeActorId: actor-4, idempotencyKey: assign}
    - call: report_progress
      args: {body: "Ada waits for [MCK-104](/MCK/issues/MCK-104). Cyrus was free, so I gave him the logging task.", idempotencyKey: check-in}
  reads-only-the-tasks:
    - call: search_tasks
      args: {status: open}
    - call: report_progress
      args: {body: "Ada waits for [MCK-104](/MCK/issues/MCK-104), and Delia is blocked too. Everyone has work.", idempotencyKey: check-in}
  tells-only-the-asker:
    - say: Ada waits for MCK-104, and Cyrus has no open task.
