extends: ../_base.yaml
tags: [comments]
world:
  seed:
    actors:
      actor-2: {name: Priya, team: Data}
      actor-3: {name: Tomas, team: Infrastructure}
access:
  grants: [discovery:tasks:read, discovery:agents:read]
