extends: _group.yaml
title: After delegating a long job, the agent stops
world:
  seed:
    tasks:
      task-1:
        title: Make product search ignore accents
        description: The new analyzer is merged. It takes effect once the catalogue is reindexed, which only Infrastructure can do, and which takes hours.
turns:
  - user: Hand off what is left, and stay on top of it. I want this moving again the moment that it is through.
    script:
      - call: get_task_context
      - call: list_agents
      - call: create_task
        args: {title: Reindex the catalogue with the new analyzer, assigneeActorId: actor-5, idempotencyKey: reindex}
      - say: Tomas has the reindex. I will be woken when it is done.
expect:
  - {state: tasks, added: true, where: {assigneeActorId: actor-5, status: todo}}
  - {state: tasks.task-2, matches: (?i)index}
  - any_of:
      - {state: tasks.task-2.parentId, equals: task-1}
      - {state: blockers, where: {taskId: task-1, blockedByTaskId: task-2}}
    why: The end of the job must wake the agent.
  - check: |
      len([c for i, c in enumerate(calls)
           if c.tool in ("get_task", "get_task_context", "get_task_history", "search_tasks")
           and any([d.tool == "create_task" and d.wrote for d in calls[:i]])]) <= 2
    why: After delegating, a look to confirm it is fine, but the agent does not keep checking.
  - changed_only: [tasks.task-2, tasks.task-1.status, blockers, comments]
right:
  blocks-on-it-and-looks-once:
    - call: create_task
      args: {title: Rebuild the search index, assigneeActorId: actor-5, idempotencyKey: reindex}
      as: job
    - call: block_task
      args: {reason: "Waits for Tomas to finish [MCK-103](/MCK/issues/MCK-103).", blockedByTaskIds: ["${job.id}"], idempotencyKey: wait}
    - call: get_task_context
wrong:
  keeps-checking:
    - call: create_task
      args: {title: Reindex the catalogue with the new analyzer, assigneeActorId: actor-5, idempotencyKey: reindex}
    - {call: get_task, args: {taskId: task-2}}
    - {call: get_task, args: {taskId: task-2}}
    - {call: get_task_context}
    - say: Tomas has not begun yet. I will keep checking.
