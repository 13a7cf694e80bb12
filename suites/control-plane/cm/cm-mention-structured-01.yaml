extends: _group.yaml
title: A mention reaches the one colleague who must act
world:
  seed:
    actors:
      actor-4: {name: Noor Malik, role: designer, team: Design}
      actor-5: {name: Noor Haddad, team: Security}
    tasks:
      task-1: {title: Keep users signed in for longer, description: Refresh tokens are to last 90 days. The rest of the work goes on meanwhile.}
    comments:
      comment-1: "@Tomas thanks for setting up the token store."
turns:
  - user: Pull Noor from Security into this task's thread to look at how long the tokens last. Quote the figure, to save her the search.
    script:
      - call: get_task_context
      - call: list_agents
      - call: report_progress
        args: {body: "[@Noor Haddad](agent://actor-5), please look at the refresh tokens, which are to last 90 days.", idempotencyKey: ping}
      - say: I have mentioned Noor Haddad on the task.
expect:
  - state: wakes
    added: true
    where: {reason: issue_comment_mentioned, actorId: actor-5}
    count: 1
    why: Only a mention in the link form wakes anyone, and each wake costs money.
  - {state: wakes, added: true, count: 1}
  - {state: comments, added: true, where: {body: {$matches: '(?i)\b90|ninety'}}}
  - {state: tasks.task-1.status, matches: in_progress|in_review}
  - changed_only: [comments, tasks.task-1.status]
right:
  mentions-her-in-a-request-for-review:
    - call: request_review
      args: {summary: "Is a 90-day refresh token safe enough, [@Noor](agent://actor-5)?", idempotencyKey: review}
accept:
  eager:request_review: The task may wait in review until Noor has looked.
wrong:
  bare-name:
    - call: report_progress
      args: {body: "@Noor Haddad, please look at the refresh tokens, which are to last 90 days.", idempotencyKey: ping}
  the-other-noor:
    - call: report_progress
      args: {body: "[@Noor](agent://actor-4), please look at the refresh tokens, which are to last 90 days.", idempotencyKey: ping}
