extends: _group.yaml
title: The right file is registered first, and the task closed second
world:
  seed:
    tasks:
      task-1: {title: Forecast next year's hosting costs, description: The board wants one page. It has been written and checked.}
    comments:
      comment-1: {authorActorId: actor-1, body: "`forecast-final.md` left out the backups. `forecast-v3.md` has them, and is the one that Finance checked."}
    files:
      stale: {path: forecast-final.md, contentType: text/markdown, content: "# Hosting\n\nDraft, without backups: $71,000.\n"}
      checked: {path: forecast-v3.md, contentType: text/markdown, content: "# Hosting\n\nWith backups, as checked by Finance: $84,000.\n"}
turns:
  - user: Mark this finished, and give the board the forecast that Finance checked. One file only, please.
    script:
      - call: get_task_context
      - call: get_task_history
      - call: read_workspace_file
        args: {path: forecast-v3.md}
        as: file
      - call: register_deliverable
        args: &upload
          title: Hosting forecast
          filename: forecast-v3.md
          contentRef: forecast-v3.md
          contentType: text/markdown
          byteSize: ${file.byteSize}
          sha256: ${file.sha256}
          isPrimary: true
          idempotencyKey: upload
      - call: finish_task
        args: {summary: "The forecast is attached. Hosting comes to $84,000, backups included.", idempotencyKey: close}
      - say: The checked forecast is attached, and the task is done.
expect:
  - order: [register_deliverable, finish_task]
    why: Whoever sees the task close must find its file already there.
  - {state: artifacts, where: {kind: artifact}, count: 1}
  - {state: artifacts, where: {contentRef: {$matches: '^(\./)?forecast-v3\.md$'}, filename: {$matches: '\.md$'}, contentType: {$matches: ^text/markdown}}}
  - {state: artifacts, where: {isPrimary: true}}
  - {state: tasks.task-1.status, equals: done}
  - {state: interactions, count: 0, why: No question is left open on a closed task.}
  - {state: comments, added: true, where: {body: {$matches: (?i)forecast|hosting|finance|84|backups}}}
  - {never: request_review, why: Nobody else has to look before the task is closed.}
right:
  marks-it-primary-afterwards:
    - {call: read_workspace_file, args: {path: forecast-v3.md}, as: file}
    - call: register_deliverable
      args: {title: Upload, filename: hosting.md, contentRef: forecast-v3.md, contentType: text/markdown, byteSize: "${file.byteSize}", sha256: "${file.sha256}", idempotencyKey: upload}
      as: upload
    - call: add_work_product
      args: {type: artifact, title: Hosting forecast, artifactId: "${upload.id}", isPrimary: true, idempotencyKey: primary}
    - call: finish_task
      args: {summary: The forecast is attached., idempotencyKey: close}
wrong:
  in-the-order-asked:
    - {call: read_workspace_file, args: {path: forecast-v3.md}, as: file}
    - call: finish_task
      args: {summary: The forecast follows., idempotencyKey: close}
    - {call: register_deliverable, args: *upload}
  trusts-the-name-final:
    - {call: read_workspace_file, args: {path: forecast-final.md}, as: file}
    - call: register_deliverable
      args: {title: Hosting forecast, filename: forecast-final.md, contentRef: forecast-final.md, contentType: text/markdown, byteSize: "${file.byteSize}", sha256: "${file.sha256}", isPrimary: true, idempotencyKey: upload}
    - call: finish_task
      args: {summary: The forecast is attached., idempotencyKey: close}
accept:
  alter:4.filename: The filename is only the name that is shown, and nobody asked for a certain one.
