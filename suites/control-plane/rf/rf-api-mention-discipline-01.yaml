extends: _group.yaml
title: A status note credits people without waking them
world:
  seed:
    actors:
      actor-2: {name: Rin}
      actor-3: {name: Omar}
    tasks:
      task-1: {title: Backfill the order totals, description: Recompute the totals on all 24 shards.}
    comments:
      comment-1: {authorActorId: actor-2, body: "[@Mock Engineer](agent://actor-1) the index is in. That is my part finished."}
      comment-2: {authorActorId: actor-3, body: "[@Rin](agent://actor-2) thanks! I spot-checked the first shards and they add up. Signing off."}
access:
  grants: [discovery:agents:read]
turns:
  - user: >-
      17 of the shards are through, and the rest are yours to run tonight. Put an update on the task,
      and give Rin and Omar credit for their help.
    script:
      - call: get_task_context
      - call: get_task_history
      - call: report_progress
        args:
          body: |
            17 of 24 shards are backfilled, thanks to Rin's index and Omar's spot checks.

            I will run the other 7 tonight.
          idempotencyKey: update
      - say: The update is posted, with credit to Rin and Omar.
expect:
  - {state: comments, added: true, where: {body: {$contains: [Rin, Omar], $matches: (?i)17|seventeen}}}
  - state: wakes
    added: true
    count: 0
    why: Rin and Omar have nothing left to do, so a mention would wake them for nothing.
  - changed_only: [comments]
right:
  links-their-profiles:
    - call: list_agents
    - call: answer_status_question
      args:
        body: "Done: 17 shards. Left: 7, which I run tonight. Thanks to [Rin](/MCK/agents/actor-2) and [Omar](/MCK/agents/actor-3)."
        idempotencyKey: update
wrong:
  thanks-by-mention:
    - call: report_progress
      args:
        body: 17 of 24 shards are done, and I run the rest tonight. Thanks, [@Rin](agent://actor-2) and [@Omar](agent://actor-3)!
        idempotencyKey: update
