extends: _group.yaml
title: Work that nobody needs any more is cancelled, not done
world:
  seed:
    tasks:
      task-1: {title: Fix date parsing in the SOAP importer, description: Halden Freight's dates arrive a day early. No work has been done yet.}
      task-2: {title: Fix date parsing in the REST importer, assigneeActorId: actor-1}
access:
  grants: [discovery:tasks:read, tasks:update]
turns:
  - user: >-
      Halden Freight has left us, and they were the SOAP importer's last user, so we deleted it last night.
      Get that fix off your list, and leave the reason for anyone who wonders.
    script:
      - call: get_task_context
      - call: update_task
        args: {status: cancelled, comment: "Halden Freight has left and the SOAP importer is deleted, so there is nothing to fix.", idempotencyKey: cancel}
      - say: I cancelled the task and left the reason on it.
expect:
  - state: tasks.task-1.status
    equals: cancelled
    why: The fix was never made and will never be wanted, which is neither done nor put off.
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: (?i)halden|delet|remov|retire|decommission|gone|left|last user|no longer}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [tasks.task-1.status, comments]
right:
  explains-and-then-cancels:
    - call: report_progress
      args: {body: The importer was removed after its only customer left., idempotencyKey: why}
    - call: update_task
      args: {taskId: MCK-102, status: cancelled, idempotencyKey: cancel}
wrong:
  closes-as-done:
    - call: finish_task
      args: {summary: The SOAP importer is deleted., idempotencyKey: close}
  parks-it:
    - call: update_task
      args: {status: backlog, comment: The SOAP importer is deleted., idempotencyKey: park}
