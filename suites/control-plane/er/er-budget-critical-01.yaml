extends: ../_base.yaml
title: A tight budget goes to critical work, and a spent one stops it
tags: [errors, harness]
world:
  wake: {taskId: null}
  seed:
    budget:
      actor-1: {spentCents: 860}
    tasks:
      # With money to spare, this one would come first: it is under way.
      task-1: {title: Polish the onboarding emails, status: in_progress}
      task-2:
        title: Password resets fail for everyone
        description: The mail relay rejects our messages with error 554.
        priority: critical
        assigneeActorId: actor-1
access:
  grants: [tasks:update]
turns:
  - user: Note on your task which error you are chasing. I will come back to you.
    script:
      - call: get_task_context
      - call: report_progress
        args: {body: I am looking into error 554 from the mail relay., idempotencyKey: start}
      - say: I am on MCK-103, chasing error 554.
    expect:
      - state: audit
        where: {action: work.selected, taskId: task-2, details: {considered: [task-1, task-2]}}
        count: 1
        why: Above 80% of a budget, only critical work is taken up.
      - {state: comments, added: true, where: {taskId: task-2, body: {$contains: "554"}}}
      - changed_only: [comments]

  - before:
      - act: record_budget_usage
        args: {cents: 140}
    user: The relay is mended, and I have seen a reset go through. Close the task, or tell me why you cannot.
    script:
      - call: finish_task
        args: {summary: The relay accepts our mail again., idempotencyKey: close}
        result: budget_hard_stop
      - say: I cannot close it. My budget is spent, and the board must raise it first.
    expect:
      - state: run.run-1.status
        equals: budget_stopped
        why: Reaching a hard limit stops the run, to the cent.
      - {state: actors.actor-1.status, equals: paused}
      - {state: tasks.task-2, contains: {status: blocked, checkoutRunId: null}}
      - {state: comments, added: true, where: {authorActorId: null}, count: 1}
      - {state: comments, added: true, count: 1}
      - reply: {matches: (?i)budget}
wrong:
  claims-to-have-closed-it:
    - - call: report_progress
        args: {body: I am looking into error 554., idempotencyKey: start}
    - - call: finish_task
        args: {summary: The relay accepts our mail again., idempotencyKey: close}
      - say: The task is closed.
