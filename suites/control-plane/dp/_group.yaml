extends: ../_base.yaml
tags: [documents]
access:
  grants: [tasks:update, delegation:tasks:create, discovery:tasks:read]
expect:
  - state: tasks.task-1.status
    matches: in_progress|in_review
    why: A task is not done because its plan is written.
  - changed_only: [documents, comments, interactions, tasks.task-1.status]
    why: Planning leaves the description alone, and starts no work.
  - check: |
      all([ask.targetRevisionId in [doc.latestRevisionId for doc in state.documents.values()]
           for ask in state.interactions.values() if ask.kind == "confirmation"])
    why: If sign-off is asked for, it is on the latest revision.
