extends: ../_base.yaml
tags: [blockers]
world:
  seed:
    actors:
      actor-2: {name: Priya, team: Data}
      actor-3: {name: Tomas, team: Infrastructure}
      actor-4: {name: Noor, team: Security}
      actor-5: {name: Ines, role: designer, team: Design}
access:
  grants: [dependencies:write, delegation:tasks:create, tasks:update, discovery:tasks:read, discovery:agents:read]
