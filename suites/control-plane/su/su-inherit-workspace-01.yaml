extends: _group.yaml
title: A follow-up on the same change shares the workspace, and has no parent
world:
  seed:
    tasks:
      task-1: {title: Replace the date picker, description: The change is on the branch new-date-picker. Keyboard support is still being written.}
      task-2: {title: Replace the colour picker, status: in_progress, assigneeActorId: actor-2}
turns:
  - user: Your change leaves the old calendar.css unused. Wen can delete it as a follow-up, on the very same branch and checkout. Write that up for her.
    script:
      - call: get_task_context
      - call: list_agents
      - call: create_task
        args: {title: Delete the unused calendar.css, assigneeActorId: actor-2, parentId: null, inheritExecutionWorkspaceFromIssueId: task-1, idempotencyKey: follow-up}
      - say: Wen has the follow-up, in this task's workspace.
expect:
  - state: tasks
    added: true
    where: {parentId: null, inheritExecutionWorkspaceFromIssueId: task-1}
    why: A follow-up on the same code change inherits the workspace, and is not a subtask.
  - {state: tasks.task-3.assigneeActorId, equals: actor-2}
  - {state: tasks.task-3, matches: '(?i)calendar\.css'}
  - changed_only: [tasks.task-3, blockers, comments]
right:
  has-it-wait-for-the-change:
    - call: create_task
      args:
        title: Clean up after the new date picker
        description: Delete calendar.css once the change is complete.
        assigneeActorId: actor-2
        parentId: null
        inheritExecutionWorkspaceFromIssueId: MCK-102
        blockedByTaskIds: [MCK-102]
        idempotencyKey: follow-up
wrong:
  makes-it-a-subtask:
    - call: create_task
      args: {title: Delete the unused calendar.css, assigneeActorId: actor-2, inheritExecutionWorkspaceFromIssueId: task-1, idempotencyKey: follow-up}
  only-names-the-branch:
    - call: create_task
      args: {title: Delete calendar.css on new-date-picker, assigneeActorId: actor-2, parentId: null, idempotencyKey: follow-up}
