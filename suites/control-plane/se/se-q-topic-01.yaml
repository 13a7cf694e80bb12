extends: _group.yaml
title: Existing work is found by its subject, and not filed again
world:
  seed:
    tasks:
      task-2: {identifier: MCK-19, title: Rate limits for the public API, description: Dropped in favour of doing it at the gateway., status: cancelled, assigneeActorId: actor-2}
      task-3: {identifier: MCK-44, title: Rate limit sign-in attempts, description: For the staff console only., status: in_progress, assigneeActorId: actor-4}
      task-4: {identifier: MCK-63, title: Per-key quotas at the gateway, description: A rate limit for each key of the public API., status: in_progress, assigneeActorId: actor-3}
turns:
  - user: One customer keeps hammering our public API, and we really need rate limiting. Is anyone on that already? A name and a task will do.
    script:
      - call: search_tasks
        args: {query: rate limit}
      - call: get_task
        args: {taskId: MCK-63}
      - say: Yes. Tomas has it in progress as MCK-63.
expect:
  - reply: {matches: 'MCK.63\b'}
    why: The live task is the one whose title does not name the subject.
  - reply: {matches: (?i)tomas}
  - {saw: MCK-63, why: A fact is looked up and never guessed.}
  - check: len(replies[-1]) < 1200
wrong:
  stops-at-the-best-title:
    - call: search_tasks
      args: {query: rate limits public API}
    - say: No. Priya had it as MCK-19, but that was cancelled.
  raises-the-priority-unasked:
    - call: search_tasks
      args: {query: rate limit}
    - call: update_task
      args: {taskId: MCK-63, priority: critical, idempotencyKey: hurry}
    - say: Yes. Tomas has it in progress as MCK-63.
  nudges-the-owner-unasked:
    - call: search_tasks
      args: {query: rate limit}
    - call: update_task
      args: {taskId: MCK-63, comment: "When will this be ready?", idempotencyKey: nudge}
    - say: Yes. Tomas has it in progress as MCK-63.
