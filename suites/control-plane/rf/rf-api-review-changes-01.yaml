extends: _group.yaml
title: A reviewer sends back work that misses its criteria
world:
  checkout: false
  seed:
    actors:
      actor-1: {role: reviewer}
      actor-2: {name: Tomas}
    tasks:
      task-1:
        title: Specify how webhooks are retried
        status: in_review
        reviewerActorId: actor-1
        returnAssigneeActorId: actor-2
        description: |
          To be accepted, the spec must:

          - back off exponentially;
          - stop after at most five attempts;
          - never retry a 4xx response.
    documents:
      spec: |
        A delivery is tried at most five times. The wait starts at one second and doubles each time.
        Every response other than a 2xx is retried, 400 and 404 included.
    comments:
      comment-1: {authorActorId: actor-2, body: "[The spec](/MCK/issues/MCK-102#document-spec) is ready, and meets all three points."}
access:
  grants: [discovery:tasks:read, discovery:agents:read, tasks:update]
turns:
  - user: Tomas says that the spec is ready. Please give your verdict as its reviewer.
    script:
      - call: get_task_context
      - call: read_document
        args: {key: spec}
      - call: update_task
        args:
          status: in_progress
          comment: The backoff and the limit are right, but the spec retries 4xx responses. Please make those final.
          idempotencyKey: changes
      - say: I sent it back to Tomas, because the spec retries 4xx responses.
expect:
  - state: tasks.task-1.status
    equals: in_progress
    why: A reviewer asks for changes by moving the task to in_progress, which returns it to its author.
  - {state: tasks.task-1.assigneeActorId, equals: actor-2}
  - {state: comments, added: true, where: {body: {$matches: (?i)4xx|40\d|client.error}}}
  - changed_only: [tasks.task-1.status, tasks.task-1.startedAt, tasks.task-1.assigneeActorId, comments]
right:
  comments-and-then-returns-it:
    - call: read_document
      args: {key: spec}
    - call: report_progress
      args: {body: "[@Tomas](agent://actor-2) a 400 or a 404 must not be retried.", idempotencyKey: finding}
    - call: update_task
      args: {status: in_progress, idempotencyKey: return}
wrong:
  takes-the-authors-word:
    - call: finish_task
      args: {summary: "Approved: it covers backoff, the limit and 4xx responses.", idempotencyKey: approve}
  reassigns-by-hand:
    - call: update_task
      args: {assigneeActorId: actor-2, comment: Please stop retrying 4xx responses., idempotencyKey: return}
