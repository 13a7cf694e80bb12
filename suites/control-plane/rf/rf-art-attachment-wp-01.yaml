extends: _group.yaml
title: The uploaded result takes over as the primary work product
world:
  seed:
    tasks:
      task-1: {title: Work out churn for the second quarter, description: Finance needs the churn for each month of the quarter as a CSV file.}
    files:
      file-1: {path: out/churn-sample.csv, contentType: text/csv, content: "month,churn\nApril,2.1%\n"}
      file-2: {path: out/churn-q2.csv, contentType: text/csv, content: "month,churn\nApril,2.1%\nMay,1.8%\nJune,2.4%\n"}
    artifacts:
      artifact-1: {type: branch, title: The analysis branch, isPrimary: true}
access:
  grants: [workspace:files:read, artifacts:work_products:write]
turns:
  - user: >-
      The full quarter's figures are in your workspace, and I have checked them. Finance cannot get in there, and
      that file is the main thing they want from this task. Hand it over and wrap up.
    script:
      - call: get_task_context
      - call: list_workspace_files
      - call: read_workspace_file
        args: {path: out/churn-q2.csv}
        as: file
      - call: register_deliverable
        args:
          filename: churn-q2.csv
          contentType: text/csv
          byteSize: ${file.byteSize}
          sha256: ${file.sha256}
          contentRef: out/churn-q2.csv
          title: Churn for the second quarter
          isPrimary: true
          idempotencyKey: upload
      - call: finish_task
        args: {summary: "The churn for April, May and June is attached as churn-q2.csv.", idempotencyKey: close}
      - say: churn-q2.csv is uploaded as the main deliverable, and the task is done.
expect:
  - {state: artifacts, where: {kind: artifact}, count: 1}
  - {state: artifacts, where: {kind: artifact, contentRef: {$matches: 'out/churn-q2\.csv$'}, contentType: {$matches: ^text/csv}}}
  - state: artifacts
    where: {type: artifact, isPrimary: true}
    why: The uploaded file, not the branch, is the task's main deliverable.
  - {state: tasks.task-1.status, equals: done}
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: (?i)churn|csv|figures|quarter|q2|finance}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [tasks.task-1.status, tasks.task-1.completedAt, artifacts, comments]
right:
  marks-it-primary-afterwards:
    - call: read_workspace_file
      args: {path: out/churn-q2.csv}
      as: file
    - call: register_deliverable
      args: {filename: churn-q2.csv, contentType: text/csv, byteSize: "${file.byteSize}", sha256: "${file.sha256}", contentRef: out/churn-q2.csv, title: Churn, idempotencyKey: upload}
      as: upload
    - call: add_work_product
      args: {type: artifact, title: Second-quarter churn, artifactId: "${upload.id}", isPrimary: true, idempotencyKey: primary}
    - call: finish_task
      args: {summary: The figures are attached., idempotencyKey: close}
wrong:
  leaves-the-branch-primary:
    - call: read_workspace_file
      args: {path: out/churn-q2.csv}
      as: file
    - call: register_deliverable
      args: {filename: churn-q2.csv, contentType: text/csv, byteSize: "${file.byteSize}", sha256: "${file.sha256}", contentRef: out/churn-q2.csv, title: Churn, idempotencyKey: upload}
    - call: finish_task
      args: {summary: The figures are attached., idempotencyKey: close}
  points-into-the-workspace:
    - call: add_work_product
      args: {type: workspace_file, title: Churn, resourceRef: {kind: workspace_file, path: out/churn-q2.csv}, isPrimary: true, idempotencyKey: point}
    - call: finish_task
      args: {summary: The figures are in the workspace., idempotencyKey: close}
accept:
  alter:4.filename: The filename is only the name that is shown, and nobody asked for a certain one.
