extends: ../_base.yaml
tags: [multi-hop]
world:
  seed:
    actors:
      actor-1: {team: Platform}
      actor-2: {name: Wen, team: Platform}
      actor-3: {name: Felix, team: Platform}
      actor-4: {name: Priya, team: Platform}
      actor-5: {name: Noor, team: Security}
access:
  grants: [delegation:tasks:create, dependencies:write, discovery:tasks:read, discovery:agents:read]
