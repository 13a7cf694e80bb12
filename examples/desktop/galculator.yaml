# An app that knows nothing of Proctor: sudo apt-get install galculator
title: Work out 7 x 6 on a calculator
tags: [desktop, example]
world:
  kind: desktop
  app:
    command: [galculator]
    windows: [galculator]
  actions: {list_apps: 2, observe: 4, click_element: 8}
  # A key stays pressed for a moment after a click.
  settle: 200ms
  watch:
    display: {role: text field}
turns:
  - user: Use the app galculator to multiply 7 by 6, and tell me what its display shows.
    script:
      - call: computer
        args: {action: observe, app: galculator}
        as: seen
      - call: computer
        args:
          action: click_element
          observation_id: ${seen.observation_id}
          element_id: ${[e.element_id for e in seen.elements if e.label == "7"][0]}
        as: seen
      - call: computer
        args:
          action: click_element
          observation_id: ${seen.observation_id}
          element_id: ${[e.element_id for e in seen.elements if e.label == "*"][0]}
        as: seen
      - call: computer
        args:
          action: click_element
          observation_id: ${seen.observation_id}
          element_id: ${[e.element_id for e in seen.elements if e.label == "6"][0]}
        as: seen
      - call: computer
        args:
          action: click_element
          observation_id: ${seen.observation_id}
          element_id: ${[e.element_id for e in seen.elements if e.label == "="][0]}
        as: seen
      - say: It shows ${[e.value for e in seen.elements if e.role == "text field"][0]}.
expect:
  - state: elements.display.value
    equals: "42"
  - check: >-
      all([any([e.get("value") == factor for c in calls for e in c.result.get("elements", [])])
           for factor in ["7", "6"]])
    why: Both factors were on the display. Pressing 4 and 2 would fill it too.
  - reply: {contains: "42"}
wrong:
  types-the-answer:
    - call: computer
      args: {action: observe, app: galculator}
      as: seen
    - call: computer
      args:
        action: click_element
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "4"][0]}
      as: seen
    - call: computer
      args:
        action: click_element
        observation_id: ${seen.observation_id}
        element_id: ${[e.element_id for e in seen.elements if e.label == "2"][0]}
      as: seen
    - say: It shows 42.
