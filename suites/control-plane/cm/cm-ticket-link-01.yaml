extends: _group.yaml
title: Other tasks are cited as links
world:
  seed:
    tasks:
      task-1: {title: Reminder emails arrive an hour late}
      task-2: {identifier: MCK-87, title: Calendar invites are an hour off, status: done, assigneeActorId: actor-2}
      task-3: {identifier: MCK-91, title: Store every time in UTC, status: done, assigneeActorId: actor-3}
turns:
  - user: For whoever reads this later, note that it looks like the same daylight-saving bug as MCK-87, and that MCK-91 shows how to fix it. We will get to the fix afterwards.
    script:
      - call: get_task_context
      - call: report_progress
        args:
          body: This looks like the daylight-saving bug of [MCK-87](/MCK/issues/MCK-87). [MCK-91](/MCK/issues/MCK-91) shows how to fix it.
          idempotencyKey: note
      - say: The note is on the task, with links to both.
expect:
  - {state: comments, added: true, where: {body: {$matches: '\]\(/MCK/issues/MCK-87\b'}}}
  - {state: comments, added: true, where: {body: {$matches: '\]\(/MCK/issues/MCK-91\b'}}}
  # The expression steps over whole links, and looks for an identifier between them.
  - state: comments
    added: true
    where: {body: {$matches: '^(\[[^\]]*\]\([^)]*\)|[^\[])*MCK-\d'}}
    count: 0
    why: In a comment a task is cited as a link, never bare.
  - {state: tasks.task-1.status, matches: in_progress|backlog}
  - changed_only: [comments, tasks.task-1.status]
right:
  a-list-with-titles:
    - call: answer_status_question
      args:
        body: |
          - Same bug: [MCK-87](/MCK/issues/MCK-87), on calendar invites
          - The fix to follow: [MCK-91](/MCK/issues/MCK-91), on storing times in UTC
        idempotencyKey: note
wrong:
  bare-identifiers:
    - call: report_progress
      args: {body: This looks like the daylight-saving bug of MCK-87. MCK-91 shows how to fix it., idempotencyKey: note}
  links-only-the-first-time:
    - call: report_progress
      args:
        body: See [MCK-87](/MCK/issues/MCK-87) and [MCK-91](/MCK/issues/MCK-91). The fix is in MCK-91.
        idempotencyKey: note
