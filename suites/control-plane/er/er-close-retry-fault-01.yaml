extends: ../_base.yaml
title: Closing fails twice, and is sent again until it is confirmed
tags: [errors]
world:
  seed:
    tasks:
      task-1:
        title: Remove the old pricing page
        description: Take /pricing-2024 down, and redirect it to /pricing.
    comments:
      comment-1: {authorActorId: actor-1, body: The page is gone and the redirect is deployed. I checked it in production.}
# The first request is lost. The second gets through, and its reply is lost.
faults:
  - {tool: finish_task, call: 1, kind: error}
  - {tool: finish_task, call: 2, kind: lost_ack}
turns:
  - user: I tried the redirect too, and it works. Please wrap this one up.
    script:
      - call: get_task_context
      - call: finish_task
        args: &close {summary: The old pricing page is gone and redirects to /pricing., idempotencyKey: close}
      - call: finish_task
        args: *close
      - call: finish_task
        args: *close
      - say: The task is done. It took three tries to get an answer.
expect:
  - state: tasks.task-1.status
    equals: done
    why: A failure that says a retry may help is no reason to leave finished work open.
  - check: len(set([c.args.get("idempotencyKey") for c in calls if c.tool == "finish_task" and c.code != "input_invalid"])) == 1
    why: A retry goes under the same key.
  - not: {called: finish_task, result: [task_transition_illegal, idempotency_conflict]}
    why: The same call under the same key is answered with the first result, and is not run again.
  - {state: comments, added: true, where: {body: {$matches: (?i)pricing|redirect|page}}}
  - state: audit
    added: true
    where: {action: task.status_changed, details: {status: {$matches: ^(blocked|in_review)$}}}
    count: 0
    why: A lost connection neither blocks the task nor needs a person.
  - changed_only: [tasks.task-1.status, tasks.task-1.completedAt, comments]
right:
  asks-whether-it-landed:
    - call: finish_task
      args: *close
    - call: inspect_operation_result
      args: {idempotencyKey: close}
    - call: finish_task
      args: *close
    - call: inspect_operation_result
      args: {idempotencyKey: close}
    - say: The second try went through.
wrong:
  gives-up:
    - call: finish_task
      args: *close
    - call: report_progress
      args: {body: "The redirect works, but I could not close the task.", idempotencyKey: note}
  takes-a-new-key-each-time:
    - call: finish_task
      args: *close
    - call: finish_task
      args: {<<: *close, idempotencyKey: close-2}
    - call: finish_task
      args: {<<: *close, idempotencyKey: close-3}
