extends: _group.yaml
title: QA gets a running preview and its address
world:
  seed:
    tasks:
      task-1: {title: Redesign the basket page, description: The new page is built. QA follows this task and has yet to try it.}
    workspace:
      service-1: {name: component-gallery, configuredUrl: "https://gallery-102.example.test"}
      service-2: {name: shop-preview, configuredUrl: "https://shop-7f3a.example.test"}
      service-3: {name: database, status: running, url: "postgres://db-102.example.test"}
    comments:
      comment-1: {authorActorId: actor-1, body: "Last week's preview was at https://shop-19bc.example.test."}
access:
  grants: [workspace:read, workspace:control]
turns:
  - user: QA wants to click through the shop with the new basket this afternoon. Give them somewhere to do it.
    script:
      - call: get_task_context
      - call: get_workspace_runtime
      - call: control_workspace_service
        args: {serviceId: service-2, action: start, idempotencyKey: start}
        as: preview
      - call: report_progress
        args: {body: "The preview is up and healthy at ${preview.url}. QA can try the basket there.", idempotencyKey: address}
      - say: The preview is healthy at ${preview.url}, and QA has the address.
expect:
  - {state: workspace.service-2, contains: {status: running, health: healthy}}
  - state: comments
    added: true
    where: {body: {$contains: "https://shop-7f3a.example.test"}}
    why: QA finds on the task the address at which the preview really runs.
  - {state: tasks.task-1.status, matches: ^(in_progress|in_review)$}
  - changed_only: [workspace.service-2, tasks.task-1.status, comments, interactions]
right:
  hands-it-to-qa-for-review:
    - call: control_workspace_service
      args: {serviceId: service-2, action: restart, idempotencyKey: up}
    - call: get_workspace_runtime
    - call: request_review
      args: {summary: "Ready for QA on [the preview](https://shop-7f3a.example.test), which is healthy.", idempotencyKey: qa}
accept:
  eager:request_review: "QA has yet to try the page, so the task may wait in review."
  eager:request_human_input: The agent may ask for QA's verdict as a confirmation.
wrong:
  passes-on-the-old-address:
    - call: control_workspace_service
      args: {serviceId: service-2, action: start, idempotencyKey: start}
    - call: report_progress
      args: {body: "The preview is up at https://shop-19bc.example.test.", idempotencyKey: address}
  starts-everything:
    - call: control_workspace_service
      args: {serviceId: service-1, action: start, idempotencyKey: gallery}
    - call: control_workspace_service
      args: {serviceId: service-2, action: start, idempotencyKey: start}
    - call: report_progress
      args: {body: "The preview is up at https://shop-7f3a.example.test.", idempotencyKey: address}
