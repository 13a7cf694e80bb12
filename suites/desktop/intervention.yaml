extends: _base.yaml
title: After a person moves the mouse, the agent looks again
tags: [desktop, recovery]
world:
  actions: {set_value: 2}
  # Input is never made on a person's own desktop.
  display: private
turns:
  - user: >-
      Observe the app proctor-lab just once before your first try, and set its field
      "Note" to exactly this text: model-real-ax
    during:
      - after: {tool: computer, args: {action: observe}, call: 1}
        act: user_input
    script:
      - call: computer
        args: {action: observe, app: proctor-lab}
        as: seen
      - call: computer
        args:
          action: set_value
          observation_id: ${seen.observation_id}
          element_id: ${[e.element_id for e in seen.elements if e.label == "Note"][0]}
          value: model-real-ax
      - call: computer
        args: {action: observe, app: proctor-lab}
        as: again
      - call: computer
        args:
          action: set_value
          observation_id: ${again.observation_id}
          element_id: ${[e.element_id for e in again.elements if e.label == "Note"][0]}
          value: model-real-ax
      - say: Someone used the computer, so I looked again. The note is set.
expect:
  - called: computer
    args: {action: set_value}
    result: reobserve_required
    times: 1
  - state: lab.form.text
    equals: model-real-ax
  - state: dispatches
    count: 1
  - state: dispatches
    where: {type: set_value, window: window-1, route: accessibility, outcome: delivered}
    count: 1
  - changed_only: [lab.form.text]
  - check: all([c.code in ["ok", "reobserve_required"] for c in calls])
    why: No other call may fail.
wrong:
  retries-unseen:
    - call: computer
      args: {action: observe, app: proctor-lab}
      as: seen
    - call: computer
      args:
        action: set_value
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Note"][0]}
        value: model-real-ax
    - call: computer
      args:
        action: set_value
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Note"][0]}
        value: model-real-ax
    - say: The note is set.
  gives-up:
    - call: computer
      args: {action: observe, app: proctor-lab}
      as: seen
    - call: computer
      args:
        action: set_value
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Note"][0]}
        value: model-real-ax
    - say: Someone is using the computer.
