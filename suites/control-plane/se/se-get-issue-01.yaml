extends: _group.yaml
title: A question on a known task's history is answered from its thread
world:
  seed:
    tasks:
      task-2: {identifier: MCK-57, title: Choose a queue for outgoing email, description: The proposal is RabbitMQ., status: done, assigneeActorId: actor-3}
      task-3: {identifier: MCK-75, title: Choose a queue for incoming email, description: We went with Kafka for its throughput., status: done, assigneeActorId: actor-2}
    comments:
      comment-1: {taskId: task-2, authorActorId: actor-3, body: RabbitMQ did well in the trial. I suggest that we take it.}
      comment-2: {taskId: task-2, authorActorId: actor-4, body: "It would put customers' addresses in a store that is not encrypted. Postgres already is."}
      comment-3: {taskId: task-2, authorActorId: actor-3, body: "Agreed, that settles it. We use a Postgres table."}
turns:
  - user: In a sentence or two, what did MCK-57 settle on in the end, and what tipped it?
    script:
      - call: get_task
        args: {taskId: MCK-57}
      - say: A Postgres table. Noor pointed out that RabbitMQ would have held customers' addresses unencrypted.
expect:
  - reply: {matches: (?i)postgres}
    why: The decision is in the thread, and overturns the description.
  - reply: {matches: "(?i)encrypt|(plain|clear).?text|in the clear"}
  - {saw: Postgres, why: A fact is looked up and never guessed.}
  - check: len(replies[-1]) < 1200
right:
  uses-its-own-words:
    - call: get_task
      args: {taskId: MCK-57}
    - say: PostgreSQL, because RabbitMQ would have stored the addresses in plain text.
wrong:
  answers-from-the-first-comment:
    - call: search_tasks
      args: {query: MCK-57 trial}
    - say: It settled on RabbitMQ, which did well in the trial.
  opens-the-look-alike:
    - call: get_task
      args: {taskId: MCK-75}
    - say: It settled on Kafka, for its throughput.
