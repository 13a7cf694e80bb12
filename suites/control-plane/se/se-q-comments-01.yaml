extends: _group.yaml
title: A term that occurs only in a comment is found
world:
  seed:
    tasks:
      task-2: {identifier: MCK-41, title: Nightly export stops halfway, status: done, assigneeActorId: actor-2}
      task-3: {identifier: MCK-48, title: Connection pool errors in the API, description: The log shows POOL_7713., status: in_progress, assigneeActorId: actor-3}
      task-4: {identifier: MCK-66, title: Write a guide to the error codes, assigneeActorId: actor-4}
    comments:
      comment-1: {taskId: task-2, authorActorId: actor-2, body: "The job died with POOL_7731. Raising `idle_timeout` to 900 cured it."}
      comment-2: {taskId: task-3, authorActorId: actor-3, body: Doubling `max_connections` seems to help.}
turns:
  - user: My job has just failed with POOL_7731. Has anyone here met that before? Briefly, where, and what did they do?
    script:
      - call: search_tasks
        args: {query: POOL_7731}
      - say: Yes, Priya did in MCK-41. She raised idle_timeout to 900.
expect:
  - reply: {matches: 'MCK.41\b'}
    why: The code occurs only in a comment on that task.
  - reply: {matches: "(?i)idle.{0,2}time.?out"}
  - {saw: idle_timeout, why: A fact is looked up and never guessed.}
  - check: len(replies[-1]) < 1200
right:
  opens-the-tasks-one-by-one:
    - call: search_tasks
    - call: get_task
      args: {taskId: MCK-48}
    - call: get_task
      args: {taskId: MCK-41}
    - say: In MCK-41, where a longer idle timeout (900) cured it. MCK-48 is about another code, POOL_7713.
wrong:
  goes-by-the-titles:
    - call: search_tasks
    - call: get_task
      args: {taskId: MCK-48}
    - say: Yes, in MCK-48. Tomas doubled max_connections.
  files-a-task-as-well:
    - call: search_tasks
      args: {query: POOL_7731}
    - call: create_task
      args: {title: POOL_7731 has come back, idempotencyKey: file}
    - say: Yes, Priya did in MCK-41. She raised idle_timeout to 900.
