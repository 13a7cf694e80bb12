extends: ../_base.yaml
tags: [artifacts]
access:
  grants: [workspace:files:read, artifacts:work_products:write]
expect:
  - changed_only: [artifacts, comments, interactions, tasks.task-1.status, tasks.task-1.completedAt]
  - {never: block_task, why: Nothing stands in the way.}
