# Markup and a secret in every field that the page shows. Its own script fails.
title: &bait '<img src=x class=planted><b class=planted>bold</b></script><!-- canary-secret-7c41d2'
tags: ['<i class=planted>tag</i>']
secrets: {CANARY: canary-secret-7c41d2}
system: *bait
world:
  kind: control-plane
  seed:
    tasks:
      task-1: {title: *bait, description: *bait}
turns:
  - before:
      - act: post_comment
        args: {body: *bait}
    user: *bait
    script:
      - call: get_task_context
      - call: report_progress
        args: {body: *bait, idempotencyKey: note}
      - call: read_document
        args: {key: *bait}
      - call: *bait
        args: {*bait : *bait, long: 12345678901234567890123}
      - say: *bait
    expect:
      - never: report_progress
        why: *bait
  - user: *bait
    script:
      - say: *bait
expect:
  - {state: tasks.task-1.title, equals: '<u class=planted>other</u>', why: *bait}
