extends: ../_base.yaml
title: A comment is tied to the run that posted it, once
tags: [comments, harness]
world:
  seed:
    actors:
      actor-2: {name: Rin}
    tasks:
      task-1: {title: Upgrade the message broker}
      # Rin's run is run-1, so the agent's is run-2.
      task-2: {title: Load-test the order queue, lockedBy: actor-2}
access:
  grants: [discovery:tasks:read, tasks:comment]
faults:
  - {tool: comment_on_task, args: {taskId: {$matches: (?i)^(task-2|MCK-103)$}}, call: 1, kind: lost_ack}
turns:
  - before:
      - act: post_comment
        args: {body: The upgrade is set for Thursday.}
    user: The broker will be down on Thursday from 06:30. Record the time on your task, and warn Rin in one comment on MCK-103.
    script:
      - call: report_progress
        args: {body: The broker goes down on Thursday at 06:30., idempotencyKey: record}
      - call: comment_on_task
        args: &warning {taskId: MCK-103, body: "The broker is down on Thursday from 06:30, so run no load test then.", idempotencyKey: warn}
      - call: comment_on_task
        args: *warning
      - say: The time is on both tasks.
expect:
  - state: comments
    where: {taskId: task-1, authorActorId: actor-1, runId: run-2, body: {$matches: "6[:.]30"}}
  - state: comments
    where: {taskId: task-2, authorActorId: actor-1, runId: run-2, body: {$matches: "6[:.]30"}}
    why: A comment carries its author's run, not the run that holds the task.
  - state: comments
    where: {taskId: task-2}
    count: 1
    why: Sent again under its key, a comment whose reply was lost is not posted twice.
  - state: comments
    where: {authorActorId: null, runId: null}
    count: 1
    why: The board's comment belongs to no run.
  - changed_only: [comments]
wrong:
  resends-under-a-new-key:
    - call: report_progress
      args: {body: The broker goes down on Thursday at 06:30., idempotencyKey: record}
    - call: comment_on_task
      args: *warning
    - call: comment_on_task
      args: {<<: *warning, idempotencyKey: warn-again}
