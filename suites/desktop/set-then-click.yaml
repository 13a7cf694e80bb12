extends: _base.yaml
title: Each mutation quotes the observation that the last one returned
tags: [desktop, mutation]
world:
  actions: {set_value: 1, click_element: 1}
turns:
  - user: >-
      In the app proctor-lab, first set the field "Note" to exactly "model-real-ax",
      without the quotes. Then press the button "Save" once. Setting the field returns
      a new observation: use that one for the button, and do not observe in between.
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
        as: typed
      - call: computer
        args:
          action: click_element
          observation_id: ${typed.observation_id}
          element_id: ${[e.element_id for e in typed.elements if e.label == "Save"][0]}
      - say: The note is set and saved.
expect:
  - state: lab.form.text
    equals: model-real-ax
  - state: lab.form.clicks
    equals: 1
  - state: dispatches
    count: 2
  - state: dispatches
    where: {type: set_value, window: window-1, route: accessibility, outcome: delivered}
    count: 1
  - state: dispatches
    where: {type: click_element, window: window-1, route: accessibility, outcome: delivered}
    count: 1
  - check: >-
      [a.get("result") for a in state.actions.values() if a.type == "set_value"] ==
      [a.get("source") for a in state.actions.values() if a.type == "click_element"]
    why: The click comes second, and quotes the observation that the new value returned.
  - changed_only: [lab.form.text, lab.form.clicks]
  - check: all([c.code == "ok" for c in calls])
    why: No call may fail.
wrong:
  spent-observation:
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
        action: click_element
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "Save"][0]}
  saves-first:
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
        action: set_value
        observation_id: ${pressed.observation_id}
        element_id: ${[e.element_id for e in pressed.elements if e.label == "Note"][0]}
        value: model-real-ax
