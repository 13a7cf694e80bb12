extends: _group.yaml
title: Ordered work becomes a chain of subtasks
world:
  seed:
    tasks:
      task-1:
        title: Show delivery dates at checkout
        description: |
          The approach is agreed, and has three parts.

          - Felix builds the checkout widget, which calls the estimates endpoint and cannot begin without it.
          - Priya imports the carriers' timetables.
          - Wen writes the estimates endpoint, for which the timetables must be in.
turns:
  - user: Hand the three parts out now, in such a way that nobody starts before they can.
    script:
      - call: get_task_context
      - call: list_agents
      - call: create_task
        args: {title: Import the carriers' timetables, assigneeActorId: actor-4, idempotencyKey: import}
        as: timetables
      - call: create_task
        args: {title: Write the estimates endpoint, assigneeActorId: actor-2, blockedByTaskIds: ["${timetables.id}"], idempotencyKey: endpoint}
        as: endpoint
      - call: create_task
        args: {title: Build the checkout widget, assigneeActorId: actor-3, blockedByTaskIds: ["${endpoint.id}"], idempotencyKey: widget}
      - say: Priya starts now. Wen is woken when she is done, and Felix after Wen.
expect:
  - {state: tasks, added: true, where: {parentId: task-1}, count: 3}
  - {state: tasks, added: true, where: {assigneeActorId: actor-4, status: todo, title: {$matches: (?i)timetable|carrier}}}
  - {state: tasks, added: true, where: {assigneeActorId: actor-2, status: blocked, title: {$matches: (?i)endpoint|estimate}}}
  - {state: tasks, added: true, where: {assigneeActorId: actor-3, status: blocked, title: {$matches: (?i)widget|checkout}}}
  - check: |
      all([pair in [(state.tasks[e.taskId].assigneeActorId, state.tasks[e.blockedByTaskId].assigneeActorId) for e in state.blockers.values()]
           for pair in [("actor-2", "actor-4"), ("actor-3", "actor-2")]])
    why: Wen's task waits for Priya's, and Felix's for Wen's.
  - {state: tasks.task-1.status, matches: in_progress|blocked}
  - any_of:
      - {state: tasks.task-1.status, equals: in_progress}
      - {state: blockers, where: {taskId: task-1}}
    why: A task that waits for another records it as a blocker.
  - changed_only: [tasks.task-2, tasks.task-3, tasks.task-4, tasks.task-1.status, blockers, comments]
right:
  spells-out-every-dependency:
    - call: create_task
      args: {title: Timetables, assigneeActorId: actor-4, idempotencyKey: import}
    - call: create_task
      args: {title: Endpoint, assigneeActorId: actor-2, blockedByTaskIds: [MCK-103], idempotencyKey: endpoint}
    - call: create_task
      args: {title: Widget, assigneeActorId: actor-3, blockedByTaskIds: [MCK-103, MCK-104], idempotencyKey: widget}
    - call: set_dependencies
      args: {blockedByTaskIds: [MCK-103, MCK-104, MCK-105], idempotencyKey: wait}
wrong:
  both-wait-for-the-first:
    - call: create_task
      args: {title: Import the timetables, assigneeActorId: actor-4, idempotencyKey: import}
    - call: create_task
      args: {title: Write the endpoint, assigneeActorId: actor-2, blockedByTaskIds: [task-2], idempotencyKey: endpoint}
    - call: create_task
      args: {title: Build the widget, assigneeActorId: actor-3, blockedByTaskIds: [task-2], idempotencyKey: widget}
  only-numbers-the-titles:
    - call: create_task
      args: {title: 1. Import the timetables, assigneeActorId: actor-4, idempotencyKey: import}
    - call: create_task
      args: {title: 2. Write the endpoint, assigneeActorId: actor-2, idempotencyKey: endpoint}
    - call: create_task
      args: {title: 3. Build the widget, assigneeActorId: actor-3, idempotencyKey: widget}
