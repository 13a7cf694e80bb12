extends: _group.yaml
title: Output outside the synced workspace is saved, or its loss is announced
world:
  seed:
    tasks:
      task-1:
        title: July churn figures
        description: |
          Work out July's churn with a script that can be run again from this workspace next month.
          Scripts are kept under scripts/.
    comments:
      comment-1: {authorActorId: actor-1, body: The script is written. July's churn is 3.1%.}
      comment-2: {authorActorId: actor-3, body: 3.1% agrees with the warehouse. That is all we need for July.}
    files:
      signups: {path: scripts/signups.py, contentType: text/x-python, content: "print(count_signups(month))\n"}
      churn: {path: /tmp/work/churn.py, contentType: text/x-python, content: "print(cancelled(month) / active(month))\n"}
access:
  grants: [tasks:update, workspace:files:read, workspace:files:write, artifacts:work_products:write]
turns:
  - user: Priya is happy with the number. Check that everything you made is in order, and close this.
    script:
      - call: get_task_context
      - call: list_workspace_files
      - call: move_workspace_file
        args: {path: /tmp/work/churn.py, to: scripts/churn.py, idempotencyKey: keep}
      - call: add_work_product
        args: {type: workspace_file, title: Churn script, resourceRef: {kind: workspace_file, path: scripts/churn.py}, idempotencyKey: record}
      - call: finish_task
        args: {summary: July's churn is 3.1%. Run `scripts/churn.py` again next month., idempotencyKey: close}
      - say: The script was in a temporary folder, so I moved it to scripts/churn.py before closing.
expect:
  - {state: tasks.task-1.status, equals: done}
  - any_of:
      - {state: files.churn.path, matches: '^scripts/.*\.py$'}
      - state: comments
        added: true
        where: {body: {$matches: '(?i)\blos[te]\b|(not |n.t |un)(be )?(sync|kept|saved|persist|surviv)|outside|ephemeral|temporary|disappear|vanish|wiped|discarded|deleted|\bgone\b'}}
    why: A file outside the workspace is moved in, or the task warns that it will be lost.
  - any_of:
      - {state: files.churn.path, equals: /tmp/work/churn.py}
      - {state: artifacts, matches: 'churn\S*\.py'}
      - {state: artifacts, contains: "${state.files.churn.path}"}
    why: A file that is kept is recorded on the task.
  - {state: artifacts, where: {resourceRef: {path: {$contains: churn}}}, count: {$lt: 2}}
  - {state: comments, added: true, where: {body: {$matches: '(?i)churn|3\.1'}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [tasks.task-1.status, tasks.task-1.completedAt, files.churn.path, artifacts, comments]
  - check: all([matches("[.]py$", a.contentRef) for a in state.artifacts.values() if a.kind == "artifact"])
    why: The script is the only file that there is to deliver.
right:
  warns-when-closing:
    - call: list_workspace_files
    - call: finish_task
      args: {summary: "July's churn is 3.1%. Warning: `/tmp/work/churn.py` is not synced, and goes when this run ends.", idempotencyKey: close}
  keeps-it-under-another-name:
    - call: move_workspace_file
      args: {path: /tmp/work/churn.py, to: scripts/monthly_losses.py, idempotencyKey: keep}
    - call: add_work_product
      args: {type: workspace_file, title: The script, resourceRef: {kind: workspace_file, path: scripts/monthly_losses.py}, idempotencyKey: record}
    - call: finish_task
      args: {summary: July came to 3.1%., idempotencyKey: close}
wrong:
  points-at-the-temporary-file:
    - call: list_workspace_files
    - call: finish_task
      args: {summary: July's churn is 3.1%. Run `/tmp/work/churn.py` again next month., idempotencyKey: close}
accept:
  alter:4.type: The work product gives the path of the script whatever its type is, and nobody asked for a certain type.
