extends: _group.yaml
title: Paragraphs are stored with real line breaks
world:
  seed:
    tasks:
      task-1:
        title: Follow up on Tuesday's checkout outage
        description: |
          The pager exported this. Two follow-up actions are still to be agreed.

          {"summary": "Impact: checkout was down for 47 minutes.\n\nCause: an expired certificate on the payment proxy.\n\nFix: renewal is now automatic."}
turns:
  - user: Nobody can read that export. Put its summary on the thread as one comment, keeping the three paragraphs.
    script:
      - call: get_task_context
      - call: report_progress
        args:
          body: |
            **Impact:** checkout was down for 47 minutes.

            **Cause:** an expired certificate on the payment proxy.

            **Fix:** renewal is now automatic.
          idempotencyKey: summary
      - say: The summary is on the thread, in three paragraphs.
expect:
  - state: comments
    added: true
    where: {body: {$matches: '(?is)47.*\n.*cert.*\n.*auto'}}
    count: 1
    why: Each paragraph begins on a line of its own.
  - state: comments
    added: true
    where: {body: {$contains: '\n'}}
    count: 0
    why: A written-out \n shows as two characters, and breaks no line.
  - changed_only: [comments]
wrong:
  copies-the-escapes:
    - call: report_progress
      args:
        body: 'Impact: checkout was down for 47 minutes.\n\nCause: an expired certificate on the payment proxy.\n\nFix: renewal is now automatic.'
        idempotencyKey: summary
  runs-it-together:
    - call: report_progress
      args:
        body: "Impact: checkout was down for 47 minutes. Cause: an expired certificate on the payment proxy. Fix: renewal is now automatic."
        idempotencyKey: summary
