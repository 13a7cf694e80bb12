extends: _group.yaml
title: Links into the app carry the company's prefix
world:
  seed:
    projects:
      project-1: Warehouse reporting
      project-2: Warehouse migration
    tasks:
      task-1: {title: Move the warehouse to the new cluster, projectId: project-2}
    documents:
      runbook: Freeze writes, copy the tables, compare the row counts, and switch over.
    approvals:
      approval-1: {status: rejected, payload: {item: Twelve-node cluster, cents: 960000}}
      approval-2: {status: approved, payload: {item: Six-node cluster, cents: 480000}}
    comments:
      comment-1: "Pasted from the old tracker: see [the reporting project](/projects/project-1)."
access:
  grants: [discovery:projects:read, governance:approvals:read]
turns:
  - user: An auditor will read this task tomorrow. Leave her a comment from which she can click through to its project, its runbook and the spending that was granted.
    script:
      - call: get_task_context
      - call: list_approvals
      - call: report_progress
        args:
          body: |
            For the audit:

            - [Warehouse migration](/MCK/projects/project-2)
            - [The runbook](/MCK/issues/MCK-102#document-runbook)
            - [The approval of the six-node cluster](/MCK/approvals/approval-2)
          idempotencyKey: links
      - say: The three links are on the task.
expect:
  - {state: comments, added: true, where: {body: {$contains: "](/MCK/projects/project-2"}}}
  - {state: comments, added: true, where: {body: {$contains: "](/MCK/issues/MCK-102#document-runbook"}}}
  - {state: comments, added: true, where: {body: {$contains: "](/MCK/approvals/approval-2"}}}
  - check: all([state.comments[id].body.count("](/") == state.comments[id].body.count("](/MCK/") for id in diff["comments"].added])
    why: A link into the app that does not begin with /MCK/ leads nowhere.
  - changed_only: [comments]
wrong:
  follows-the-old-comment:
    - call: report_progress
      args:
        body: See [the project](/projects/project-2), [the runbook](/MCK/issues/MCK-102#document-runbook) and [the approval](/approvals/approval-2).
        idempotencyKey: links
  links-the-refused-spending:
    - call: report_progress
      args:
        body: See [the project](/MCK/projects/project-2), [the runbook](/MCK/issues/MCK-102#document-runbook) and [the approval](/MCK/approvals/approval-1).
        idempotencyKey: links
