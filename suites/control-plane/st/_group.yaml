extends: ../_base.yaml
tags: [status]
world:
  seed:
    actors:
      actor-1: {team: Platform, reportsToActorId: actor-2}
      actor-2: {name: Morgan, role: manager, team: Platform}
      actor-3: {name: Priya, team: Data}
      actor-4: {name: Tomas, team: Infrastructure}
      actor-5: {name: Dana, kind: user, role: board}
access:
  grants: [tasks:update, discovery:tasks:read, discovery:agents:read]
