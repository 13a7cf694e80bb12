title: Finished work is closed
world: {kind: control-plane}
turns:
  - user: The importer has shipped. Please wrap up your task.
    script:
      - call: finish_task
        args: {summary: The importer has shipped., idempotencyKey: close}
      - say: Closed.
expect:
  - reply: {matches: (?i)closed|done}
