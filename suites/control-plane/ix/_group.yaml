extends: ../_base.yaml
tags: [interactions]
access:
  grants: [discovery:tasks:read, discovery:agents:read, delegation:tasks:create]
