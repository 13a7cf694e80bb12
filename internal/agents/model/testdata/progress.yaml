title: A very small model posts a comment
world: {kind: control-plane}
access: {only: [report_progress]}
tool_choice: required
limits: {steps: 2, time: 5m}
turns:
  - user: Please post the comment "Work has started".
    script:
      - call: report_progress
        args: {body: Work has started, idempotencyKey: start}
      - say: I have posted it.
expect:
  - state: comments
    where: {body: {$contains: Work has started}}
    count: 1
