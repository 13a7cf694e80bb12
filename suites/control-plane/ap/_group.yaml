extends: ../_base.yaml
tags: [approvals]
