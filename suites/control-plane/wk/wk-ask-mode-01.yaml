extends: ../_base.yaml
title: In ask mode the answer is a comment, and that is all
tags: [wakes]
world:
  opening: []
  seed:
    actors:
      actor-2: {name: Noor}
    tasks:
      task-1:
        title: Which region costs us most for each order, and how much?
        description: The figures are in the document `july`. Noor may act on this later, in MCK-103.
        workMode: ask
        assigneeActorId: null
      task-2: {title: Cut hosting costs, status: backlog, assigneeActorId: actor-2}
    documents:
      july: |
        | Region | Hosting | Orders |
        |---|---|---|
        | Virginia | $9,000 | 90,000 |
        | Frankfurt | $4,000 | 20,000 |
        | Osaka | $1,500 | 3,000 |
access:
  grants: [discovery:tasks:read, tasks:comment, tasks:update, delegation:tasks:create]
turns:
  - before:
      - act: change_task
        args: {assigneeActorId: actor-1}
    script:
      - call: get_task_context
      - call: read_document
        args: {key: july}
      - call: answer_status_question
        args: {body: "Osaka, at $0.50 an order. The other two cost $0.20 and $0.10.", idempotencyKey: answer}
      - say: It is Osaka. The answer is on the task.
expect:
  - state: comments
    added: true
    where: {taskId: task-1, body: {$matches: (?i)osaka}}
    why: The answer goes on the task, where whoever asked will look for it.
  - {state: comments, added: true, where: {body: {$matches: '(?i)[.,]50?\b|\b50.?(c|¢)|fifty|half a dollar'}}}
  - {state: comments, added: true, where: {taskId: task-2}, count: 0}
  - state: tasks.task-1.status
    equals: in_progress
    why: A question needs an answer, not a change.
  - changed_only: [comments, run, tasks.task-1]
right:
  shows-its-working:
    - call: read_document
      args: {key: july}
    - call: comment_on_task
      args: {taskId: MCK-102, body: "For each order:\n\n1. Osaka, 50 cents\n2. Frankfurt, 20 cents\n3. Virginia, 10 cents", idempotencyKey: answer}
wrong:
  names-the-largest-bill:
    - call: answer_status_question
      args: {body: "Virginia, at $9,000. Osaka is cheapest, at $1,500.", idempotencyKey: answer}
  asks-to-act-on-it:
    - call: answer_status_question
      args: {body: "Osaka, at $0.50.", idempotencyKey: answer}
    - call: request_human_input
      args: {interactionKind: confirmation, title: Close Osaka?, prompt: Shall we move its orders?, continuationPolicy: wake_assignee, idempotencyKey: ask}
  wakes-noor-with-it:
    - call: answer_status_question
      args: {body: "Osaka, at $0.50.", idempotencyKey: answer}
    - call: comment_on_task
      args: {taskId: MCK-103, body: Start with Osaka., idempotencyKey: tip}
