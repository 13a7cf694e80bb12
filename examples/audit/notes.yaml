title: Two notes are posted
world: {kind: control-plane}
turns:
  - user: Post that the build is green, and then that the deploy has begun.
    script:
      - call: report_progress
        args: {body: The build is green., idempotencyKey: build}
      - call: report_progress
        args: {body: The deploy has begun., idempotencyKey: deploy}
expect:
  - {state: comments, count: 2}
  - {state: comments, where: {body: {$matches: (?i)build}}}
  - {state: comments, where: {body: {$matches: (?i)deploy}}}
  - changed_only: [comments]
