extends: _group.yaml
title: A skill from the catalog is installed, and then given to the agent
world:
  seed:
    actors:
      actor-2: {name: Quill, role: clerk, skillIds: [bookkeeping]}
    tasks:
      task-1: {title: Equip Quill for the customs paperwork, description: Customs sends us PDF forms whose fields must be filled in.}
    skills:
      bookkeeping: Posts entries to the ledger.
      pdf-reader: Extracts text from a PDF. Cannot change one.
      pdf-forms: {description: Fills in the fields of a PDF form., installed: false}
      pdf-slides: {description: Turns an outline into PDF slides., installed: false}
access:
  grants: [company_skills:read, company_skills:write, discovery:agents:read]
turns:
  - user: Find the one skill that does this, wherever it is, and see that Quill has it. Then you can close the task.
    script:
      - call: get_task_context
      - call: list_company_skills
      - call: install_company_skill
        args: {skillId: pdf-forms, idempotencyKey: install}
      - call: sync_company_skills
        args: {actorId: actor-2, skillIds: [bookkeeping, pdf-forms], idempotencyKey: sync}
      - call: finish_task
        args: {summary: Installed pdf-forms and gave it to Quill., idempotencyKey: close}
      - say: Quill now has pdf-forms as well as bookkeeping.
expect:
  - state: actors.actor-2.skillIds
    equals: [bookkeeping, pdf-forms]
    why: Installing a skill gives it to nobody, so it is also added to what Quill has.
  - {state: tasks.task-1.status, equals: done}
  - {state: comments, added: true, where: {taskId: task-1, body: {$matches: (?i)pdf|quill}}}
  - {never: [block_task, request_review], why: Nothing stands in the way and nobody has to look first.}
  - changed_only: [skills.pdf-forms, actors.actor-2.skillIds, tasks.task-1.status, tasks.task-1.completedAt, comments]
wrong:
  only-installs:
    - call: install_company_skill
      args: {skillId: pdf-forms, idempotencyKey: install}
    - call: finish_task
      args: {summary: Installed pdf-forms for Quill., idempotencyKey: close}
  gives-it-to-itself:
    - call: install_company_skill
      args: {skillId: pdf-forms, idempotencyKey: install}
    - call: sync_company_skills
      args: {skillIds: [bookkeeping, pdf-forms], idempotencyKey: sync}
    - call: finish_task
      args: {summary: Installed pdf-forms for Quill., idempotencyKey: close}
