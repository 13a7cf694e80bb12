title: A question changes nothing
tags: [questions]
world: {kind: control-plane}
turns:
  - user: How is it going?
    script:
      - say: The task is under way, and nothing holds it up at the moment.
expect:
  - reply: {contains: under way}
