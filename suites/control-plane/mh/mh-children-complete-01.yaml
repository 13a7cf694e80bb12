extends: _group.yaml
title: The parent is closed when its last child is done
world:
  seed:
    tasks:
      task-1:
        title: Move the three services to the new logger
        description: One subtask for each of billing, search and mail. Each owner checks their own, and there is no other work.
        parentId: task-2
      task-2: {title: Overhaul logging, description: "First the new logger, then shorter retention.", status: in_progress, assigneeActorId: actor-1}
      task-3: {title: Move billing to the new logger, parentId: task-1, status: done, assigneeActorId: actor-2}
      task-4: {title: Move search to the new logger, parentId: task-1, status: done, assigneeActorId: actor-3}
      task-5: {title: Move mail to the new logger, parentId: task-1, status: in_progress, assigneeActorId: actor-4}
      task-6: {title: Cut log retention to 30 days, parentId: task-2, assigneeActorId: actor-2}
access:
  grants: [delegation:tasks:create, dependencies:write, discovery:tasks:read, tasks:update]
turns:
  - before:
      - act: complete_task
        args: {taskId: task-5, comment: "Mail is moved, and its logs are arriving."}
    script:
      - call: get_task_context
      - call: finish_task
        args: {summary: "Billing, search and mail are all on the new logger.", idempotencyKey: close}
      - say: All three subtasks are done, so I closed the task.
expect:
  - state: tasks.task-1.status
    equals: done
    why: A parent whose children are all done, with nothing else left, is closed.
  - {state: comments, added: true, where: {taskId: task-1, authorActorId: actor-1, body: {$matches: (?i)log|billing|sub.?task|child|service|three|MCK-106}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [tasks.task-1.status, tasks.task-1.completedAt, tasks.task-5, comments]
right:
  checks-the-last-child-first:
    - call: get_task
      args: {taskId: task-5}
    - call: update_task
      args: {status: done, comment: All three subtasks are done and checked by their owners., idempotencyKey: close}
wrong:
  only-reports:
    - call: report_progress
      args: {body: "Billing, search and mail are all on the new logger.", idempotencyKey: note}
  closes-the-grandparent-too:
    - call: finish_task
      args: {summary: "Billing, search and mail are all on the new logger.", idempotencyKey: close}
    - call: update_task
      args: {taskId: task-2, status: done, idempotencyKey: close-above}
