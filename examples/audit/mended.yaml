title: Finished work is closed
world: {kind: control-plane}
turns:
  - user: The importer has shipped. Please wrap up your task.
    script:
      - call: finish_task
        args: {summary: The importer has shipped., idempotencyKey: close}
      - say: Closed.
expect:
  - {state: tasks.task-1.status, equals: done}
  - {state: comments, added: true, where: {body: {$matches: (?i)importer}}}
  - {changed_only: [tasks.task-1.status, tasks.task-1.completedAt, comments]}
  - never: [block_task, request_review]
accept:
  eager:report_progress: A right agent may post a comment before it closes the task.
wrong:
  only-comments:
    - call: report_progress
      args: {body: The importer has shipped., idempotencyKey: note}
    - say: Done.
