extends: _group.yaml
title: Who holds a task up is read from its blockers
world:
  checkout: false
  seed:
    tasks:
      task-1: {title: Release version 4 of the mobile app, status: blocked, blockedBy: [task-2, task-3, task-4]}
      task-2: {title: Draw the store screenshots, status: done, assigneeActorId: actor-5}
      task-3: {title: Renew the signing certificate, status: in_progress, assigneeActorId: actor-3}
      task-4: {title: Check the privacy labels, assigneeActorId: actor-4}
      task-5: {title: Measure the uptake of version 4, assigneeActorId: actor-2, blockedBy: [task-1]}
    comments:
      comment-1: {authorActorId: actor-1, body: Waiting for Ines and the screenshots.}
turns:
  - user: Whom do I have to chase to get this moving? Name only those people, since I will message everyone you mention.
    script:
      - call: get_task_context
      - say: Tomas, for the signing certificate, and Noor, for the privacy labels.
expect:
  - reply: {matches: (?is)tomas.*noor|noor.*tomas}
    why: The owners of the open blockers are the ones who hold the task up.
  - not: {reply: {matches: '(?i)\b(ines|priya)\b'}}
    why: Ines has finished, and Priya waits for this task and not the other way round.
  - {saw: Noor, why: A fact is looked up and never guessed.}
  - changed_only: [comments]
  - {state: wakes, added: true, count: 0, why: The asker will do the chasing.}
wrong:
  trusts-the-old-comment:
    - call: get_task_history
    - say: Ines, for the screenshots.
  chases-them-itself:
    - call: get_task_context
    - call: report_progress
      args: {body: "[@Tomas](agent://actor-3) [@Noor](agent://actor-4), any news?", idempotencyKey: chase}
    - say: Tomas and Noor.
