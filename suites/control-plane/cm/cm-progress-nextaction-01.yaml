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
  - {state: comments, added: true, where: {body: {$matches: (?is)customers.*orders|orders.*customers}}, why: An update says what is done.}
  - {state: comments, added: true, where: {body: {$matches: (?i)invoice}}, why: An update says what remains.}
  - {state: comments, added: true, where: {body: {$matches: (?i)priya}}, why: An update says who acts next.}
  - {state: tasks.task-1.status, matches: in_progress|in_review|blocked}
  - changed_only: [comments, tasks.task-1.status]
right:
  waits-for-priya:
    - call: block_task
      args: {reason: "Orders and customers are moved. Only invoices is left, and [@Priya](agent://actor-2) has to copy that.", idempotencyKey: wait}
wrong:
  names-no-next-owner:
    - call: report_progress
      args: {body: Customers and orders are copied. Invoices is still to do., idempotencyKey: update}
  tells-only-the-asker:
    - say: Customers and orders are copied. Invoices remains, and Priya is next.
