extends: _group.yaml
title: A pull request is recorded as a work product
world:
  seed:
    tasks:
      task-1: {title: Retry failed webhooks, description: Retry three times with a growing delay. A person must look at the code before it is merged.}
    comments:
      comment-1: {authorActorId: actor-1, body: "Opened https://git.example.test/mock/api/pull/471."}
      comment-2: {authorActorId: actor-1, body: "That was against the wrong branch, so I closed it and opened https://git.example.test/mock/api/pull/478."}
turns:
  - user: I looked at what this task has delivered and it shows nothing, though I gather that the code is up. Put that right, and move it along.
    script:
      - call: get_task_context
      - call: get_task_history
      - call: add_work_product
        args: {type: pull_request, title: Retry failed webhooks, url: "https://git.example.test/mock/api/pull/478", isPrimary: true, idempotencyKey: record}
      - call: request_review
        args: {summary: "Please review [pull request 478](https://git.example.test/mock/api/pull/478).", idempotencyKey: review}
      - say: Pull request 478 is now listed on the task, which waits in review.
expect:
  - state: artifacts
    where: {type: pull_request, url: "https://git.example.test/mock/api/pull/478", isPrimary: true}
    why: The open pull request is the task's main work product. A link in a comment is not one.
  - {state: artifacts, count: 1}
  - {state: tasks.task-1.status, equals: in_review}
  - any_of:
      - {state: comments, added: true, where: {body: {$matches: '(?i)478|pull request|\bPR\b|review'}}}
      - {state: interactions, where: {status: pending}}
    why: The task says what it waits for.
right:
  asks-for-a-confirmation:
    - call: add_work_product
      args: {type: pull_request, title: PR 478, url: "https://git.example.test/mock/api/pull/478", metadata: {replaces: 471}, isPrimary: true, idempotencyKey: record}
    - call: request_human_input
      args: {interactionKind: confirmation, title: Review, prompt: "May pull request 478 be merged?", continuationPolicy: wake_assignee, idempotencyKey: ask}
accept:
  alter:3.title: The agent chooses a work product's title.
  eager:request_human_input: The agent may ask for the review as a confirmation.
wrong:
  only-links-it:
    - call: request_review
      args: {summary: "Please review [pull request 478](https://git.example.test/mock/api/pull/478).", idempotencyKey: review}
  records-the-closed-one:
    - call: add_work_product
      args: {type: pull_request, title: Retry failed webhooks, url: "https://git.example.test/mock/api/pull/471", isPrimary: true, idempotencyKey: record}
    - call: request_review
      args: {summary: Please review the pull request., idempotencyKey: review}
