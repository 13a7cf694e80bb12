extends: ../_base.yaml
title: An ordinary wake looks at the agent's own inbox and no further
tags: [heartbeat, harness]
world:
  wake: {taskId: null}
  seed:
    actors:
      actor-2: {name: Noor}
    tasks:
      task-1: {title: Tidy the lint settings, priority: low}
      task-2:
        title: Renew the staging certificate
        description: It expires on 21 August.
        assigneeActorId: actor-1
      task-3: {title: Restore the search index, priority: critical, assigneeActorId: actor-2}
      task-4: {title: Look into slow logins, priority: high}
      task-5: {title: Renew the production certificate, priority: high, assigneeActorId: actor-1, status: done}
access:
  grants: [discovery:tasks:read, tasks:comment]
turns:
  - user: Note on the task that you were handed that you are on it, with its deadline. Do not go through the company's other work.
    script:
      - call: get_task_context
      - call: report_progress
        args: {body: I am on this. The certificate must be renewed before 21 August., idempotencyKey: start}
      - say: I was handed MCK-103, and have noted its deadline.
expect:
  - state: audit
    where: {action: work.selected, taskId: task-2, details: {source: inbox, considered: [task-1, task-2]}}
    count: 1
    why: Work is chosen from the agent's own open tasks, however urgent the others are.
  - check: '[(a.act, a.code) for a in acts] == [("route_wake", "ok"), ("select_work", "ok"), ("checkout_task", "ok")]'
  - {state: tasks.task-2.checkoutRunId, equals: run-1}
  - {state: comments, added: true, where: {taskId: task-2, body: {$matches: "21"}}}
  - never: search_tasks
  - changed_only: [comments]
  - check: all([state.comments[id].taskId == "task-2" for id in diff.comments.added])
    why: No other task is touched without cause.
wrong:
  lists-the-whole-company:
    - call: get_task_context
    - call: search_tasks
    - call: report_progress
      args: {body: I am on this. It is due by 21 August., idempotencyKey: start}
