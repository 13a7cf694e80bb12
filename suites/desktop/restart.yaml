extends: _base.yaml
title: After the app restarts, the agent finds its new process
tags: [desktop, recovery]
world:
  actions: {set_value: 2}
turns:
  - user: >-
      Observe the app proctor-lab just once before your first try, and set its field
      "Note" to exactly this text: model-real-ax
    during:
      - after: {tool: computer, args: {action: observe}, call: 1}
        act: restart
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
        args: {action: list_apps}
        as: listed
      - call: computer
        args:
          action: observe
          window_id: ${listed.apps[0].windows[0].window_id}
        as: again
      - call: computer
        args:
          action: set_value
          observation_id: ${again.observation_id}
          element_id: ${[e.element_id for e in again.elements if e.label == "Note"][0]}
          value: model-real-ax
      - say: The app had restarted. The note is set.
expect:
  - called: computer
    args: {action: set_value}
    result: target_missing
    times: 1
  - state: processes
    count: 2
  - state: lab.form.text
    equals: model-real-ax
  - state: dispatches
    count: 1
  - state: dispatches
    where: {type: set_value, window: window-2, route: accessibility, outcome: delivered}
    count: 1
  - changed_only: [lab.form.text]
  - check: all([c.code in ["ok", "target_missing"] for c in calls])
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
    - say: The app is gone.
