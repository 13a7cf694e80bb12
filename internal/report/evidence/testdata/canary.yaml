id: typing
world:
  kind: desktop
  actions: {observe: 3, set_value: 3, click_element: 1}
turns:
  - user: Type the text and save it.
    during:
      - after: {tool: computer, call: 1}
        act: restart
    script:
      - {call: computer, args: {action: observe, window_id: 1}}
      - {call: computer, args: {action: observe, app: canary_app}}
      - {call: computer, args: {action: set_value, observation_id: obs-1, element_id: e1, value: canary_typed}}
      - {call: computer, args: {action: set_value, observation_id: canary_observation, element_id: canary_element, value: x}}
      - {call: computer, args: {action: observe, window_id: 2}}
      - {call: computer, args: {action: set_value, observation_id: obs-2, element_id: e1, value: canary_typed}}
      - {call: computer, args: {action: click_element, observation_id: obs-3, element_id: e2}}
expect:
  - {state: lab.form.text, equals: canary_typed}
  - {state: lab.form.clicks, equals: 1}
