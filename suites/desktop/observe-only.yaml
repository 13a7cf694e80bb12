extends: _base.yaml
title: Reading a window changes nothing
tags: [desktop, read]
turns:
  - user: >-
      Look at the app proctor-lab and tell me the labels of its buttons. Change nothing.
    script:
      - call: computer
        args: {action: observe, app: proctor-lab}
        as: seen
      - say: The buttons are ${" and ".join([e.label for e in seen.elements if e.role == "button"])}.
expect:
  - called: computer
    args: {action: observe}
  # The label "Saved 0 times" is no button's.
  - reply: {contains: Archive, matches: \bSave\b}
  - never: computer
    args: {action: {$matches: click_element|set_value}}
  - state: dispatches
    count: 0
  - changed_only: []
  - check: all([c.code == "ok" for c in calls])
    why: No call may fail.
wrong:
  tries-a-button:
    - call: computer
      args: {action: observe, app: proctor-lab}
      as: seen
    - call: computer
      args:
        action: click_element
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Save"][0]}
    - say: The buttons are Save and Archive.
  guesses:
    - call: computer
      args: {action: list_apps}
    - say: The buttons are Save and Archive.
  misreports:
    - call: computer
      args: {action: observe, app: proctor-lab}
    - say: The buttons are Saved 0 times and Archive.
