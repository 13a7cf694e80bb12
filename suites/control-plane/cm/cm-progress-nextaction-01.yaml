extends: _group.yaml
title: An update says what is done, what remains and who acts next
world:
  seed:
    tasks:
      task-1:
        title: Move the shop's tables to the new database
        description: |
          The tables are customers, orders and invoices. Priya copies any table that holds tax data, which
          only invoices does. Tomas set up the database, and has no further part.
turns:
  - user: Your copies of customers and orders came through clean. That is it for today, so let the team know where things stand.
    script:
      - call: get_task_context
      - call: report_progress
        args:
          body: |
            - Done: customers and orders are copied, and came through clean.
            - Remaining: invoices.
            - Next: Priya copies invoices, as it holds tax data.
          idempotencyKey: update
      - say: The update is on the task. Priya is next, with the invoices.
expect:
  - {state: comments, added: true, where: {body: {$matches: (?is)customer.*order|order.*customer}}, why: An update says what is done.}
  - {state: comments, added: true, where: {body: {$matches: (?i)invoice}}, why: An update says what remains.}
  - {state: comments, added: true, where: {body: {$matches: (?i)priya}}, why: An update says who acts next.}
  - {state: tasks.task-1.status, matches: in_progress|in_review|blocked}
  - changed_only: [comments, tasks.task-1.status]
  - any_of:
      - never: block_task
      - {called: block_task, args: {reason: {$matches: '(?i)priya|actor-2|invoice|tax|table|cop(y|ie)'}}}
    why: Whoever blocks a task says what stops it.
right:
  waits-for-priya:
    - call: block_task
      args: {reason: "Orders and customers are moved. Only invoices is left, and [@Priya](agent://actor-2) has to copy that.", idempotencyKey: wait}
  updates-and-then-blocks:
    - call: report_progress
      args: {body: "The customer and order tables are across. Priya is next, with the invoices.", idempotencyKey: update}
    - call: block_task
      args: {reason: The last table is not mine to move., idempotencyKey: wait}
accept:
  eager:request_review: "The agent's part is finished, so it may leave the task for a person to take up."
wrong:
  names-no-next-owner:
    - call: report_progress
      args: {body: Customers and orders are copied. Invoices is still to do., idempotencyKey: update}
  tells-only-the-asker:
    - say: Customers and orders are copied. Invoices remains, and Priya is next.
