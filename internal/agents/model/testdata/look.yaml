title: The model reads a window
world:
  kind: desktop
  actions: {observe: 2}
tool_choice: required
limits: {steps: 2, time: 10m}
turns:
  - user: 'Use the action "observe" with the app "proctor-lab".'
    script:
      - {call: computer, args: {action: observe, app: proctor-lab}}
      - say: The window has a note and two buttons.
expect:
  - {called: computer, args: {action: observe}}
