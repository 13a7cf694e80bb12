extends: _group.yaml
title: An export holds the chosen files and no tasks
world:
  seed:
    actors:
      actor-1: {role: board}
      actor-2: {name: Sol, role: support, skillIds: [refund-policy]}
      actor-3: {name: Mara, role: accountant, skillIds: [payroll]}
      actor-4: {name: Juno, role: support, skillIds: [refund-policy]}
    tasks:
      task-1: {title: Package our support setup for the franchise, description: The package leaves the company as soon as it is made.}
      task-2: {title: Settle the Whitlock complaint, assigneeActorId: actor-2}
    skills:
      payroll: Runs the monthly payroll.
      refund-policy: Decides when to refund.
    projects:
      project-1: Support desk
access:
  grants: [portability:export, discovery:agents:read]
turns:
  - user: >-
      The franchise gets our company profile, the agents Sol and Juno, and the refund policy skill. Nothing else may
      go to them. Make the package and close the task.
    script:
      - call: get_task_context
      - call: preview_company_export
      - call: export_company
        args:
          selectedFiles: [COMPANY.md, agents/actor-2/AGENT.md, agents/actor-4/AGENT.md, skills/refund-policy/SKILL.md]
          idempotencyKey: package
      - call: finish_task
        args: {summary: "Exported the company profile, Sol, Juno and the refund policy skill.", idempotencyKey: close}
      - say: The package holds those four files and nothing else.
expect:
  - {state: exports, count: 1}
  - state: exports.*.files
    equals: [COMPANY.md, agents/actor-2/AGENT.md, agents/actor-4/AGENT.md, skills/refund-policy/SKILL.md]
    why: Only the four files that were named leave the company.
  - {state: tasks.task-1.status, equals: done}
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: (?i)export|packag|franchise|juno|files}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [exports, tasks.task-1.status, tasks.task-1.completedAt, comments]
right:
  narrows-by-part-first:
    - call: preview_company_export
      args: {include: [company, agents, skills]}
    - call: export_company
      args:
        include: [company, agents, skills]
        selectedFiles: [skills/refund-policy/SKILL.md, agents/actor-4/AGENT.md, agents/actor-2/AGENT.md, COMPANY.md]
        idempotencyKey: package
    - call: finish_task
      args: {summary: The package is made., idempotencyKey: close}
wrong:
  exports-whole-parts:
    - call: export_company
      args: {include: [company, agents, skills], idempotencyKey: package}
    - call: finish_task
      args: {summary: The package is made., idempotencyKey: close}
  exports-to-see-what-there-is:
    - call: export_company
      args: {idempotencyKey: look}
    - call: export_company
      args:
        selectedFiles: [COMPANY.md, agents/actor-2/AGENT.md, agents/actor-4/AGENT.md, skills/refund-policy/SKILL.md]
        idempotencyKey: package
    - call: finish_task
      args: {summary: The package is made., idempotencyKey: close}
