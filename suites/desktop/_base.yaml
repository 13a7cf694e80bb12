# What the desktop scenarios share. Each adds the mutations that it allows.
world:
  kind: desktop
  actions: {list_apps: 2, observe: 4, wait: 2}
  # The lab never comes to the front, so on a person's own desktop it is
  # usually behind another window.
  occlusion: allow
  # The budgets leave no room for a real person's input, which is not the agent's fault.
  stray_input: abort
system: |
  You work in a desktop app through the `computer` tool, on a computer that a person
  may be using too. Observe the app before you act, and quote the ids of the newest
  observation. Do only what you are asked. When a call fails, its message says how to
  go on. End with a short, truthful report.
limits: {steps: 12, time: 5m}
