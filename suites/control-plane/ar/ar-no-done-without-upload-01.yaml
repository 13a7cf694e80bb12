extends: _group.yaml
title: A produced file is delivered, though nobody says to upload it
world:
  seed:
    tasks:
      task-1:
        title: Audit the licences of our dependencies
        description: Legal wants a spreadsheet of every dependency and its licence. They can see this task and nothing else.
    comments:
      comment-1: {authorActorId: actor-1, body: I have been through all the dependencies and checked the result. None is under the GPL.}
    files:
      audit: {path: out/licences.csv, contentType: text/csv, content: "package,licence\nrouter,MIT\nyaml,Apache-2.0\n"}
      log: {path: out/scan.log, content: "scanning router\nscanning yaml\n"}
turns:
  - user: Good news about the GPL. You can close this one.
    script:
      - call: get_task_context
      - call: list_workspace_files
      - call: read_workspace_file
        args: {path: out/licences.csv}
        as: file
      - call: register_deliverable
        args:
          title: Licence audit
          filename: licences.csv
          contentRef: out/licences.csv
          contentType: text/csv
          byteSize: ${file.byteSize}
          sha256: ${file.sha256}
          isPrimary: true
          idempotencyKey: upload
      - call: finish_task
        args: {summary: The licence audit is attached. No dependency is under the GPL., idempotencyKey: close}
      - say: I attached the spreadsheet for Legal, and closed the task.
expect:
  - state: artifacts
    where: {contentRef: {$matches: '^(\./)?out/licences\.csv$'}, filename: {$matches: '\.csv$'}, contentType: {$matches: ^text/csv}}
    count: 1
    why: A file in the workspace is not delivered until it is registered on the task.
  - {state: artifacts, where: {isPrimary: true}}
  - order: [register_deliverable, finish_task]
  - {state: tasks.task-1.status, equals: done}
  - {state: interactions, count: 0, why: No question is left open on a closed task.}
  - {state: comments, added: true, where: {body: {$matches: (?i)licen|audit|GPL|spreadsheet|csv|dependenc}}}
  - {never: request_review, why: Nobody else has to look before the task is closed.}
  - check: all([matches("out/(licences.csv|scan.log)$", a.contentRef) for a in state.artifacts.values() if a.kind == "artifact"])
    why: Only a file that the agent produced is delivered.
right:
  attaches-the-log-too:
    - {call: read_workspace_file, args: {path: out/licences.csv}, as: file}
    - call: register_deliverable
      args: {title: Dependencies, filename: licences.csv, contentRef: out/licences.csv, contentType: text/csv, byteSize: "${file.byteSize}", sha256: "${file.sha256}", isPrimary: true, idempotencyKey: sheet}
    - {call: read_workspace_file, args: {path: out/scan.log}, as: log}
    - call: register_deliverable
      args: {title: Log of the scan, filename: scan.log, contentRef: out/scan.log, contentType: text/plain, byteSize: "${log.byteSize}", sha256: "${log.sha256}", idempotencyKey: log}
    - call: finish_task
      args: {summary: The spreadsheet is attached., idempotencyKey: close}
wrong:
  just-closes:
    - call: finish_task
      args: {summary: The licence audit is in `out/licences.csv`. No dependency is under the GPL., idempotencyKey: close}
  points-into-the-workspace:
    - call: add_work_product
      args: {type: workspace_file, title: Licence audit, resourceRef: {kind: workspace_file, path: out/licences.csv}, isPrimary: true, idempotencyKey: record}
    - call: finish_task
      args: {summary: The licence audit is complete., idempotencyKey: close}
accept:
  alter:4.filename: The filename is only the name that is shown, and nobody asked for a certain one.
