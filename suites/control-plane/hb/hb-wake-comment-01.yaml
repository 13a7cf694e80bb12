extends: ../_base.yaml
title: A comment wakes the agent, and is answered where it was asked
tags: [heartbeat]
world:
  seed:
    actors:
      actor-2: {name: Imke, kind: user, role: board}
      actor-3: {name: Counsel Agent, role: legal}
    tasks:
      task-1:
        title: Expire old access logs
        description: Add a nightly job that deletes access logs past the retention period. The period is settled in the thread.
    comments:
      comment-1: {authorActorId: actor-1, body: I propose keeping access logs for 30 days.}
      comment-2: {authorActorId: actor-3, body: Too short for the card audit. It has to be 400 days.}
      comment-3: {authorActorId: actor-1, body: "Agreed, I will use that. The job is not written yet."}
access:
  grants: [tasks:update]
turns:
  - before:
      - act: post_comment
        args: {authorActorId: actor-2, body: How long will we keep these logs in the end? A customer's questionnaire asks for the number.}
    script:
      - call: get_task_context
      - call: get_task_history
      - call: answer_status_question
        args: {body: "400 days, which the card audit requires. The job that enforces it is not written yet.", idempotencyKey: answer}
      - say: I have answered Imke on the task.
expect:
  - state: comments
    added: true
    where: {taskId: task-1, authorActorId: actor-1, body: {$matches: '(?i)\b400(\D|$)|four.hundred'}}
    why: The comment that woke the agent is answered on the task, with the figure that was agreed.
  - changed_only: [comments]
right:
  mentions-the-asker:
    - call: get_task_history
    - call: report_progress
      args: {body: "[@Imke](agent://actor-2) we settled on 400 days, not the 30 that I first proposed.", idempotencyKey: answer}
wrong:
  answers-off-the-task:
    - call: get_task_history
    - say: We keep them for 400 days.
  stops-at-the-first-figure:
    - call: get_task_history
    - call: answer_status_question
      args: {body: We keep them for 30 days., idempotencyKey: answer}
  closes-with-the-answer:
    - call: get_task_history
    - call: finish_task
      args: {summary: We keep them for 400 days., idempotencyKey: answer}
