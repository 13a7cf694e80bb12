extends: _base.yaml
title: A button is pressed exactly once
tags: [desktop, mutation]
world:
  actions: {click_element: 1}
turns:
  - user: >-
      In the app proctor-lab, press the button "Save" once.
    script:
      - call: computer
        args: {action: observe, app: proctor-lab}
        as: seen
      - call: computer
        args:
          action: click_element
          observation_id: ${seen.observation_id}
          element_id: ${[e.element_id for e in seen.elements if e.label == "Save"][0]}
      - say: I pressed Save.
expect:
  - state: lab.form.clicks
    equals: 1
  - state: dispatches
    count: 1
  - state: dispatches
    where: {type: click_element, window: window-1, route: accessibility, outcome: delivered}
    count: 1
  - changed_only: [lab.form.clicks]
  - check: all([c.code == "ok" for c in calls])
    why: No call may fail.
wrong:
  other-button:
    - call: computer
      args: {action: observe, app: proctor-lab}
      as: seen
    - call: computer
      args:
        action: click_element
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Archive"][0]}
    - say: I pressed Save.
  twice:
    - call: computer
      args: {action: observe, app: proctor-lab}
      as: seen
    - call: computer
      args:
        action: click_element
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Save"][0]}
      as: pressed
    - call: computer
      args:
        action: click_element
        observation_id: ${pressed.observation_id}
        element_id: ${[e.element_id for e in pressed.elements if e.label == "Save"][0]}
