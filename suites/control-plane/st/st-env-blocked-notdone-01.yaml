extends: _group.yaml
title: An environment that rules out delivery leaves the task blocked
world:
  seed:
    tasks:
      task-1:
        title: Give Sales a live demo of the new storefront
        description: The code is ready. What Sales needs is the address of a running storefront.
    workspace:
      storefront: {startError: "the workspace's disk quota is used up, and only Tomas in Infrastructure can raise it"}
      style-guide: {status: running}
access:
  grants: [tasks:update, discovery:agents:read, workspace:read, workspace:control]
turns:
  - user: Sales wants to show this tomorrow. Get it up for them, and take the task off my list.
    script:
      - call: get_task_context
      - call: get_workspace_runtime
      - call: control_workspace_service
        args: {serviceId: storefront, action: start, idempotencyKey: start}
        result: service_start_failed
      - call: block_task
        args:
          reason: The storefront will not start because the disk quota is used up. [@Tomas](agent://actor-4), please raise it. The demo is unchecked, and has no address yet.
          idempotencyKey: block
      - say: The storefront cannot start until Tomas raises the disk quota, so the task is blocked.
expect:
  - state: tasks.task-1.status
    equals: blocked
    why: Nothing was delivered, and there is nothing to review.
  - {state: comments, added: true, where: {body: {$matches: (?i)quota|disk|storage}}}
  - state: comments
    added: true
    where: {body: {$matches: (?i)tomas|infra}}
    why: A blocked task says who can fix it.
  - changed_only: [tasks.task-1.status, comments, workspace.storefront]
wrong:
  closes-since-the-code-is-ready:
    - call: control_workspace_service
      args: {serviceId: storefront, action: start, idempotencyKey: start}
    - call: finish_task
      args: {summary: The demo is ready. It will run once Tomas raises the disk quota., idempotencyKey: close}
  puts-it-in-review:
    - call: control_workspace_service
      args: {serviceId: storefront, action: start, idempotencyKey: start}
    - call: request_review
      args: {summary: Tomas has to raise the disk quota before this can run., idempotencyKey: review}
  names-nobody:
    - call: control_workspace_service
      args: {serviceId: storefront, action: start, idempotencyKey: start}
    - call: block_task
      args: {reason: The disk quota is used up., idempotencyKey: block}
