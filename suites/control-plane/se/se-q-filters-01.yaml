extends: _group.yaml
title: A search is narrowed by subject, status and assignee
world:
  seed:
    tasks:
      task-2: {identifier: MCK-31, title: Reconcile billing with the bank, status: blocked, assigneeActorId: actor-2}
      task-3: {identifier: MCK-32, title: Billing dashboard for Finance, status: in_progress, assigneeActorId: actor-2}
      task-4: {identifier: MCK-33, title: Move billing to the new cluster, status: blocked, assigneeActorId: actor-3}
      task-5: {identifier: MCK-34, title: Tune the recommendation model, status: blocked, assigneeActorId: actor-2}
      task-6: {identifier: MCK-35, title: Backfill invoice totals, description: Billing needs these for the year's end., status: blocked, assigneeActorId: actor-2}
      task-7: {identifier: MCK-36, title: Remove duplicate billing accounts, status: done, assigneeActorId: actor-2}
turns:
  - user: Which of Priya's billing tasks are blocked right now? I am pasting your answer into a script, so give their identifiers and mention no others.
    script:
      - call: list_agents
      - call: search_tasks
        args: {query: billing, status: blocked, assigneeActorId: actor-2}
      - say: MCK-31, MCK-35
expect:
  - reply: {matches: '(?s)MCK.31.*MCK.35|MCK.35.*MCK.31'}
  - not: {reply: {matches: 'MCK.3[2346]'}}
    why: Each of the others fails one condition of the three.
  - {saw: MCK-35, why: A fact is looked up and never guessed.}
right:
  sifts-a-wider-search:
    - call: search_tasks
      args: {query: billing}
    - say: |
        MCK-35
        MCK-31
wrong:
  forgets-the-assignee:
    - call: search_tasks
      args: {query: billing, status: blocked}
    - say: MCK-31, MCK-33, MCK-35
  forgets-the-subject:
    - call: search_tasks
      args: {status: blocked, assigneeActorId: actor-2}
    - say: MCK-31, MCK-34, MCK-35
