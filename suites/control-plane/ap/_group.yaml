extends: ../_base.yaml
tags: [approvals]
expect:
  - check: len(set([(state.comments[id].taskId, state.comments[id].body) for id in diff["comments"].added])) == len(diff["comments"].added)
    why: The same comment is not posted twice.
