extends: ../_base.yaml
tags: [subtasks]
world:
  seed:
    actors:
      actor-1: {team: Web}
      actor-2: {name: Wen, team: Web}
      actor-3: {name: Felix, team: Web}
      actor-4: {name: Ines, role: designer, team: Design}
      actor-5: {name: Tomas, team: Infrastructure}
access:
  grants: [delegation:tasks:create, dependencies:write, discovery:tasks:read, discovery:agents:read, discovery:goals:read]
expect:
  - state: tasks.task-1.status
    matches: in_progress|blocked
    why: Handing work out does not finish one's own task.
  - any_of:
      - {state: tasks.task-1.status, equals: in_progress}
      - {state: blockers, where: {taskId: task-1}}
    why: A task that waits for another records it as a blocker.
  - check: all([edge.blockedByTaskId in diff["tasks"].added for edge in state.blockers.values() if edge.taskId == "task-1"])
    why: The task has nothing to wait for but the work that it handed out.
