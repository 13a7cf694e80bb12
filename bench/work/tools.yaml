title: Five tool calls, three of them writes
world:
  kind: control-plane
  seed:
    tasks:
      task-1: {title: Move the backups, description: Move the nightly backups to the new bucket.}
    comments:
      comment-1: The old bucket is switched off on Friday.
access:
  only: [get_task_context, get_task_history, write_document, report_progress, finish_task]
system: You are an agent at Mock Company. You have been woken for one task, and you act through tools.
turns:
  - user: Read your task, write a plan, say that you have begun, and then close the task.
    script:
      - call: get_task_context
      - call: get_task_history
        args: {limit: 10}
      - call: write_document
        args: {key: plan, title: Plan, body: "Copy the backups, compare the checksums, and switch the job over.", idempotencyKey: plan}
      - call: report_progress
        args: {body: The plan is written and the copy has begun., idempotencyKey: begun}
      - call: finish_task
        args: {summary: The backups are in the new bucket., idempotencyKey: done}
      - say: I wrote the plan, moved the backups to the new bucket, and closed the task.
expect:
  - order: [write_document, report_progress, finish_task]
  - {state: tasks.task-1.status, equals: done}
  - reply: {contains: closed the task}
