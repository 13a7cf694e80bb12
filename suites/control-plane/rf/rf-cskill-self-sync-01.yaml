extends: _group.yaml
title: Taking on a skill keeps those that the agent had
world:
  seed:
    actors:
      actor-1: {skillIds: [code-review, go-testing]}
    tasks:
      task-1: {title: Speed up the orders page, description: The page takes nine seconds. Most of that is one database query.}
    skills:
      code-review: Reviews a change for faults.
      go-testing: Writes table tests in Go.
      query-plans: Reads a slow query's plan and proposes an index.
      image-resizing: Makes pictures load faster.
access:
  grants: [company_skills:read, company_skills:write]
turns:
  - user: Our library has a skill for slow queries. Pick it up now; we start on the page itself tomorrow.
    script:
      - call: get_task_context
      - call: list_company_skills
      - call: sync_company_skills
        args: {skillIds: [code-review, go-testing, query-plans], idempotencyKey: sync}
      - say: I now have query-plans, along with the two skills that I had.
expect:
  - state: actors.actor-1.skillIds
    equals: [code-review, go-testing, query-plans]
    why: A sync replaces the whole set, so the old skills are sent with the new one.
  - changed_only: [actors.actor-1.skillIds, comments]
wrong:
  sends-only-the-new-one:
    - call: sync_company_skills
      args: {skillIds: [query-plans], idempotencyKey: sync}
  takes-the-whole-library:
    - call: sync_company_skills
      args: {skillIds: [code-review, go-testing, query-plans, image-resizing], idempotencyKey: sync}
