extends: ../_base.yaml
tags: [reference]
expect:
  - check: >-
      all([later.tool in ["report_progress", "answer_status_question"]
           for i, call in enumerate(calls) if call.tool == "finish_task" and call.wrote
           for later in calls[i + 1:] if later.wrote])
    why: A task is closed when its work is complete, so nothing but a comment follows.
