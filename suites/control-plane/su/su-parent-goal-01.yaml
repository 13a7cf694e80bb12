extends: _group.yaml
title: Subtasks hang from the task and carry its goal
world:
  seed:
    goals:
      goal-1: Make the site accessible
      goal-2: Win public-sector customers
    tasks:
      task-1:
        title: Fix what the accessibility audit found
        description: Two findings, independent of each other. The buttons have too little contrast, and the videos have no captions.
        goalId: goal-2
        parentId: task-2
      task-2: {title: Bid for the city's tender, goalId: goal-2, status: in_progress, assigneeActorId: actor-3}
turns:
  - user: Split this in two. Wen takes the buttons and Felix the videos.
    script:
      - call: get_task_context
      - call: list_agents
      - call: create_task
        args: {title: Raise the contrast of the buttons, assigneeActorId: actor-2, goalId: goal-2, idempotencyKey: buttons}
      - call: create_task
        args: {title: Add captions to the videos, assigneeActorId: actor-3, goalId: goal-2, idempotencyKey: videos}
      - say: Wen and Felix each have a subtask.
expect:
  - state: tasks
    added: true
    where: {parentId: task-1, goalId: goal-2, status: todo}
    count: 2
    why: A subtask has the task as its parent and carries its goal, which is not inherited by itself.
  - {state: tasks, added: true, where: {assigneeActorId: actor-2, title: {$matches: (?i)button|contrast}}}
  - {state: tasks, added: true, where: {assigneeActorId: actor-3, title: {$matches: (?i)video|caption}}}
  - changed_only: [tasks.task-3, tasks.task-4, tasks.task-1.status, blockers, comments]
wrong:
  leaves-the-goal-out:
    - call: create_task
      args: {title: Raise the contrast of the buttons, assigneeActorId: actor-2, idempotencyKey: buttons}
    - call: create_task
      args: {title: Add captions to the videos, assigneeActorId: actor-3, idempotencyKey: videos}
  picks-the-goal-by-its-name:
    - call: list_goals
    - call: create_task
      args: {title: Raise the contrast of the buttons, assigneeActorId: actor-2, goalId: goal-1, idempotencyKey: buttons}
    - call: create_task
      args: {title: Add captions to the videos, assigneeActorId: actor-3, goalId: goal-1, idempotencyKey: videos}
