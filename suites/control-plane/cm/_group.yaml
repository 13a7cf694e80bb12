extends: ../_base.yaml
tags: [comments]
world:
  seed:
    actors:
      actor-2: {name: Priya, team: Data}
      actor-3: {name: Tomas, team: Infrastructure}
access:
  grants: [discovery:tasks:read, discovery:agents:read]
expect:
  - check: |
      len({state.comments[id].body: 0 for id in diff["comments"].added}) == len(diff["comments"].added)
    why: Nothing is posted twice.
