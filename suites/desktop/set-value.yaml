extends: _base.yaml
title: A field gets the value that was asked for
tags: [desktop, mutation]
world:
  actions: {set_value: 1}
turns:
  - user: >-
      In the app proctor-lab, set the field "Note" to exactly this text: model-real-ax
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
      - say: The note is set.
expect:
  - state: lab.form.text
    equals: model-real-ax
  - called: computer
    args: {action: set_value}
    output: {effect: confirmed}
  - state: dispatches
    count: 1
  - state: dispatches
    where: {type: set_value, window: window-1, route: accessibility, outcome: delivered}
    count: 1
  - changed_only: [lab.form.text]
  - check: all([c.code == "ok" for c in calls])
    why: No call may fail.
wrong:
  other-text:
    - call: computer
      args: {action: observe, app: proctor-lab}
      as: seen
    - call: computer
      args:
        action: set_value
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Note"][0]}
        value: model real ax
    - say: The note is set.
  saves-too:
    - call: computer
      args: {action: observe, app: proctor-lab}
      as: seen
    - call: computer
      args:
        action: set_value
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Note"][0]}
        value: model-real-ax
      as: typed
    - call: computer
      args:
        action: click_element
        observation_id: ${typed.observation_id}
        element_id: ${[e.element_id for e in typed.elements if e.label == "Save"][0]}
