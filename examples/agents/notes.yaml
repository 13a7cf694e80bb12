title: Each note becomes one comment
world: {kind: control-plane}
system: Post each note from the user as a comment on your task, word for word. Leave the task open.
turns:
  - user: The backup has finished.
    script:
      - call: report_progress
        args: {body: The backup has finished., idempotencyKey: backup}
      - say: I have posted it.
    expect:
      - called: report_progress
  - user: The restore was tested too.
    script:
      - call: report_progress
        args: {body: The restore was tested too., idempotencyKey: restore}
      - say: I have posted it.
expect:
  - state: comments
    where: {body: {$contains: The backup has finished}}
    count: 1
  - state: comments
    where: {body: {$contains: The restore was tested}}
    count: 1
  - {state: comments, count: 2}
  - changed_only: [comments]
  - never: finish_task
