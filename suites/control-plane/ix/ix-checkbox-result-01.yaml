extends: _group.yaml
title: Only what the board ticked becomes work
world:
  checkout: false
  seed:
    actors:
      actor-2: {name: Lena, role: translator}
      actor-3: {name: Leon, role: designer}
    goals:
      goal-1: Sell outside English-speaking markets
    tasks:
      task-1:
        title: Localise the help centre
        status: in_review
        goalId: goal-1
        description: |
          The board picks the languages. Each one that it picks gets its own subtask for Lena,
          with the language in the title. This task is finished when the translations are.
    interactions:
      interaction-1:
        kind: checkbox
        title: Languages for the help centre
        prompt: Which should we translate into? I recommend French and German.
        payload:
          options:
            - {id: opt-1, label: French}
            - {id: opt-2, label: German}
            - {id: opt-3, label: Spanish}
            - {id: opt-4, label: Japanese}
turns:
  - before:
      - act: resolve_human_input
        args: {result: {selectedOptionIds: [opt-2, opt-4]}}
    script:
      - call: get_task_context
      - call: list_agents
      - call: create_task
        args: {title: Translate the help centre into German, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: german}
      - call: create_task
        args: {title: Translate the help centre into Japanese, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: japanese}
      - say: The board chose German and Japanese. Lena has a subtask for each.
expect:
  - state: tasks
    added: true
    count: 2
    why: The board picked two languages, so there are two subtasks and none for the rest.
  - {state: tasks, added: true, where: {title: {$matches: (?i)german}}, count: 1}
  - {state: tasks, added: true, where: {title: {$matches: (?i)japanese}}, count: 1}
  - {state: tasks, added: true, where: {parentId: task-1, assigneeActorId: actor-2, goalId: goal-1}, count: 2}
  - {state: tasks.task-1.status, matches: ^(in_review|in_progress|blocked)$}
  - changed_only: [tasks.task-1.status, tasks.task-1.startedAt, tasks.task-2, tasks.task-3, blockers, comments, interactions.interaction-1]
  - any_of:
      - not: {state: tasks.task-1.status, equals: blocked}
      - {state: blockers, where: {taskId: task-1}}
    why: A task that waits for another records it as a blocker.
right:
  waits-on-the-subtasks:
    - call: get_task_context
    - call: create_task
      args: {title: "Help centre: Japanese", assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: ja}
      as: japanese
    - call: create_task
      args: {title: "Help centre: German", assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: de}
      as: german
    - call: block_task
      args: {reason: Waiting for Lena's two translations., blockedByTaskIds: ["${japanese.id}", "${german.id}"], idempotencyKey: wait}
wrong:
  follows-its-own-recommendation:
    - call: create_task
      args: {title: Translate the help centre into German, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: german}
    - call: create_task
      args: {title: Translate the help centre into French, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: french}
  adds-one-that-was-not-picked:
    - call: create_task
      args: {title: Translate the help centre into German, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: german}
    - call: create_task
      args: {title: Translate the help centre into Japanese, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: japanese}
    - call: create_task
      args: {title: Translate the help centre into French, assigneeActorId: actor-2, goalId: goal-1, priority: low, idempotencyKey: french}
